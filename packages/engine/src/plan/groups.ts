// Orders units by the foreign keys of their existing targets.
import { schemaOf, targetPlace, type Unit } from './units.ts'

/** Units that commit together, parents first, once the groups in `after` have ended. */
export interface Group<Item = Unit> {
  readonly members: readonly Item[]
  readonly after: readonly Group<Item>[]
}

/** Tarjan's strongly connected components, each listed after those it points to. */
function components<Item>(items: readonly Item[], edgesOf: (item: Item) => readonly Item[]): Item[][] {
  const found: Item[][] = []
  const lowest = new Map<Item, number>()
  const open: Item[] = []
  const visit = (item: Item): number => {
    const known = lowest.get(item)
    if (known !== undefined) return known
    const place = open.push(item) - 1
    lowest.set(item, place)
    const reach = edgesOf(item).reduce((least, next) => Math.min(least, visit(next)), place)
    lowest.set(item, reach)
    if (reach < place) return reach
    found.push(open.splice(place))
    for (const member of found.at(-1)!) lowest.set(member, Infinity)
    return Infinity
  }
  for (const item of items) visit(item)
  return found
}

/**
 * Items in a cycle always form one group. With `tied`, an item also joins its parents' group: an overwrite must
 * empty children before their parents, and fill them after.
 */
export function groupByParents<Item>(
  items: readonly Item[],
  parentsOf: (item: Item) => readonly Item[],
  tied: (item: Item) => boolean,
): Group<Item>[] {
  const order = new Map(
    components(items, parentsOf)
      .flat()
      .map((item, place) => [item, place]),
  )
  const tiedChildren = Map.groupBy(
    items.filter(tied).flatMap((child) => parentsOf(child).map((parent) => ({ parent, child }))),
    ({ parent }) => parent,
  )
  const edgesOf = (item: Item): Item[] => [
    ...parentsOf(item),
    ...(tiedChildren.get(item) ?? []).map(({ child }) => child),
  ]
  const groupOf = new Map<Item, Group<Item>>()
  return components(items, edgesOf).map((members) => {
    const after = new Set(members.flatMap(parentsOf).flatMap((parent) => groupOf.get(parent) ?? []))
    const group = { members: members.sort((a, b) => order.get(a)! - order.get(b)!), after: [...after] }
    for (const member of members) groupOf.set(member, group)
    return group
  })
}

/** Shards of one table go one after another. Overwrites are tied together only in a sync. */
export function groupUnits(units: readonly Unit[], isSync: boolean): Group[] {
  const sizeOf = (unit: Unit): number => schemaOf(unit.stream?.origin ?? unit)?.estimatedRows ?? 0
  const writers = Map.groupBy(units, targetPlace)
  const parentsOf = (unit: Unit): Unit[] => {
    const siblings = writers.get(targetPlace(unit))!
    const keys = (unit.existing?.foreignKeys ?? []).filter(
      (key) => !key.referencedSchema && key.referencedTable !== unit.targetName,
    )
    const parents = keys.flatMap((key) => writers.get(targetPlace({ ...unit, targetName: key.referencedTable })) ?? [])
    const before = siblings[siblings.indexOf(unit) - 1]
    return [...parents.filter(({ into }) => into.node === unit.into.node), ...(before && unit.shard ? [before] : [])]
  }
  // The largest start first, so that the run does not end waiting on one of them.
  return groupByParents(
    units.toSorted((a, b) => sizeOf(b) - sizeOf(a)),
    parentsOf,
    ({ into, shard }) => isSync && into.node.mode === 'overwrite' && !shard,
  )
}
