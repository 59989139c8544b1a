// What differs between two documents of a job. Positions never count, nor does a default that is spelt out.
import {
  jobDocumentSchema,
  optionFields,
  type Edge,
  type JobDocument,
  type JobNode,
  type ManifestOf,
  type OptionField,
} from '@penstock/core'
import { isRecord, optionsSchemaOf, sameValue } from '@penstock/core/job-file'
import { edgeKey, type GraphMarks, type Mark } from '../canvas/marks.ts'

/** A key, or an item of the list under the key before it. */
export type Step = string | { readonly item: string }

export interface Change {
  /** An `item` of a list may be on one side only. For `order`, the values are the items' names. */
  readonly kind: 'value' | 'item' | 'order'
  readonly path: readonly Step[]
  readonly before: unknown
  readonly after: unknown
}

export interface NodeDifference {
  readonly mark: Mark
  readonly before?: JobNode
  readonly after?: JobNode
  /** For a node on one side only, how it differs from a new one. */
  readonly changes: readonly Change[]
}

export interface JobDifference {
  readonly nodes: readonly NodeDifference[]
  readonly edges: readonly { readonly edge: Edge; readonly mark: Mark }[]
  /** Of settings, parameters and notes. */
  readonly changes: readonly Change[]
}

/** A short list of names reads best as a whole. */
const LONGEST_WHOLE_LIST = 8
/** The key that names each item of a list. */
const NAME_KEYS: Readonly<Record<string, string>> = {
  tables: 'name',
  fields: 'target',
  partitions: 'name',
  parameters: 'name',
  notes: 'id',
}

/** Pairs items of one name, in order. Each is given by its place. */
function pairUp(
  before: readonly string[],
  after: readonly string[],
): { pairs: [number, number][]; gone: number[]; come: number[] } {
  const waiting = Map.groupBy([...before.keys()].toReversed(), (place) => before[place])
  const pairs: [number, number][] = []
  const come: number[] = []
  for (const [place, name] of after.entries()) {
    const match = waiting.get(name)?.pop()
    if (match === undefined) come.push(place)
    else pairs.push([match, place])
  }
  return { pairs, come, gone: [...waiting.values()].flat().toSorted((one, other) => one - other) }
}

function orderChange(
  path: readonly Step[],
  pairs: readonly [number, number][],
  nameAt: (place: number) => unknown,
): Change[] {
  const after = pairs.map(([place]) => place)
  const before = after.toSorted((one, other) => one - other)
  return sameValue(before, after) ? [] : [{ kind: 'order', path, before: before.map(nameAt), after: after.map(nameAt) }]
}

function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isRecord(part)
      ? Object.fromEntries(Object.entries(part).toSorted(([one], [other]) => (one < other ? -1 : 1)))
      : part,
  )
}

/** Items that are on both sides are set aside, and the rest are paired in order. */
function unnamedChanges(before: readonly unknown[], after: readonly unknown[], path: readonly Step[]): Change[] {
  const { pairs, gone, come } = pairUp(before.map(canonical), after.map(canonical))
  const items = Array.from({ length: Math.max(gone.length, come.length) }, (_, index): Change => {
    const [old, now] = [gone[index], come[index]]
    const item = String((now ?? old!) + 1)
    return { kind: 'item', path: [...path, { item }], before: before[old ?? -1], after: after[now ?? -1] }
  })
  return [...items, ...orderChange(path, pairs, (place) => before[place])]
}

type Item = Readonly<Record<string, unknown>>

function namedChanges(before: readonly Item[], after: readonly Item[], path: readonly Step[], key: string): Change[] {
  const nameOf = (item: Item): string => String(item[key] ?? item.source)
  const { pairs, gone, come } = pairUp(before.map(nameOf), after.map(nameOf))
  function itemChanges(old: Item | undefined, now: Item | undefined): Change[] {
    if (sameValue(old, now)) return []
    const name = nameOf(now ?? old!)
    const change: Change = { kind: 'item', path: [...path, { item: name }], before: old, after: now }
    if (path.at(-1) !== 'tables') return [change]
    // A sink takes every table, listed or not.
    const isListed = key === 'name' && !(old && now)
    return [...(isListed ? [change] : []), ...changesOf(old ?? { [key]: name }, now ?? { [key]: name }, change.path)]
  }
  return [
    ...pairs.flatMap(([old, now]) => itemChanges(before[old], after[now])),
    ...come.flatMap((place) => itemChanges(undefined, after[place])),
    ...gone.flatMap((place) => itemChanges(before[place], undefined)),
    ...(key === 'source' || key === 'id' ? [] : orderChange(path, pairs, (place) => nameOf(before[place]!))),
  ]
}

function listChanges(before: unknown[] | undefined, after: unknown[] | undefined, path: readonly Step[]): Change[] {
  const whole: Change[] = [{ kind: 'value', path, before, after }]
  const [old, now, list] = [before ?? [], after ?? [], path.at(-1)]
  const items = [...old, ...now]
  if (!items.some(isRecord) && Math.max(old.length, now.length) <= LONGEST_WHOLE_LIST) return whole
  const isOfSink = list === 'tables' && items.every((item) => isRecord(item) && 'source' in item)
  const key = typeof list === 'string' && !path.includes('options') && (isOfSink ? 'source' : NAME_KEYS[list])
  const changes = key ? namedChanges(old as Item[], now as Item[], path, key) : unnamedChanges(old, now, path)
  // Fields that are not listed map by name, which is not the same as none.
  return list === 'fields' && !(before && after) ? [...whole, ...changes] : changes
}

function changesOf(before: unknown, after: unknown, path: readonly Step[]): Change[] {
  if (sameValue(before, after)) return []
  const both = (test: (value: unknown) => boolean): boolean =>
    [before, after].every((value) => value === undefined || test(value))
  if (both(Array.isArray)) return listChanges(before as unknown[], after as unknown[], path)
  if (!both(isRecord)) return [{ kind: 'value', path, before, after }]
  const [old, now] = [before, after].map((value) => new Map(Object.entries(value ?? {})))
  const keys = [...new Set([...now!.keys(), ...old!.keys()])]
  return keys.flatMap((key) => changesOf(old!.get(key), now!.get(key), [...path, key]))
}

function withDefaults(options: Item | undefined, fields: readonly OptionField[]): Item {
  const filled = fields.map(({ name, defaultValue, fields: inner }) => {
    const value = options?.[name] ?? defaultValue
    const rows = inner && Array.isArray(value) && value.map((row) => (isRecord(row) ? withDefaults(row, inner) : row))
    return [name, rows || value]
  })
  return { ...options, ...Object.fromEntries(filled) }
}

export function optionFieldsOf(node: JobNode | undefined, manifestOf: ManifestOf): OptionField[] {
  return optionFields({ options: optionsSchemaOf(node, manifestOf) })
}

function nodeChanges(before: JobNode | undefined, after: JobNode | undefined, manifestOf: ManifestOf): Change[] {
  const { id, kind, transform }: { id: string; kind: string; transform?: string } = after ?? before!
  const blank = jobDocumentSchema.parse({ nodes: [{ id, kind, ...(transform && { transform }) }] }).nodes[0]!
  const [old, now] = [before, after].map((node) => ({
    ...(node ?? blank),
    options: withDefaults(node?.options, optionFieldsOf(node ?? after ?? before, manifestOf)),
  }))
  return changesOf(old, now, [])
}

/** A union takes its name and its columns' order from the first table that reaches it. */
function inputOrderChanges(before: readonly Edge[] = [], after: readonly Edge[] = []): Change[] {
  return [...Map.groupBy(before, ({ toPort }) => toPort).values()].flatMap((edges) =>
    orderChange(['inputs'], pairUp(edges.map(edgeKey), after.map(edgeKey)).pairs, (place) => edges[place]!.from),
  )
}

/** With `manifestOf`, it also knows the defaults of connectors' options. */
export function compareJobs(
  before: JobDocument,
  after: JobDocument,
  manifestOf: ManifestOf = () => undefined,
): JobDifference {
  const { pairs, gone, come } = pairUp(
    ...([before, after].map(({ nodes }) => nodes.map(({ id }) => id)) as [string[], string[]]),
  )
  const [oldInputs, newInputs] = [before, after].map(({ edges }) => Map.groupBy(edges, ({ to }) => to))
  const changed = pairs.flatMap(([oldPlace, newPlace]): NodeDifference[] => {
    const [old, now] = [before.nodes[oldPlace]!, after.nodes[newPlace]!]
    const changes = [
      ...(sameValue(old, now) ? [] : nodeChanges(old, now, manifestOf)),
      ...inputOrderChanges(oldInputs!.get(old.id), newInputs!.get(old.id)),
    ]
    return changes.length > 0 ? [{ mark: 'changed', before: old, after: now, changes }] : []
  })
  const alone = (mark: Mark, old?: JobNode, now?: JobNode): NodeDifference => ({
    mark,
    before: old,
    after: now,
    changes: nodeChanges(old, now, manifestOf),
  })
  const links = pairUp(before.edges.map(edgeKey), after.edges.map(edgeKey))
  const [oldRest, newRest] = [before, after].map(({ template, settings, parameters = [], notes = [] }) => ({
    template,
    settings,
    parameters,
    notes: notes.map(({ id, text }) => ({ id, text })),
  }))
  return {
    nodes: [
      ...changed,
      ...come.map((place) => alone('added', undefined, after.nodes[place])),
      ...gone.map((place) => alone('removed', before.nodes[place])),
    ],
    edges: [
      ...links.come.map((place) => ({ edge: after.edges[place]!, mark: 'added' as const })),
      ...links.gone.map((place) => ({ edge: before.edges[place]!, mark: 'removed' as const })),
    ],
    changes: changesOf(oldRest, newRest, []),
  }
}

export function idOf({ before, after }: NodeDifference): string {
  return (after ?? before!).id
}

/** The newer graph with what was removed put back, and the marks for it. */
export function markedGraph(
  after: JobDocument,
  { nodes, edges }: JobDifference,
): { document: JobDocument; marks: GraphMarks } {
  const ids = new Set(after.nodes.map(({ id }) => id))
  const removed = nodes.flatMap(({ mark, before }) => (mark === 'removed' && !ids.has(before!.id) ? before! : []))
  return {
    document: {
      ...after,
      nodes: [...after.nodes, ...removed],
      edges: [...after.edges, ...edges.flatMap(({ edge, mark }) => (mark === 'removed' ? edge : []))],
      // A new node often stands just where the one that it replaced did.
      layout: removed.length > 0 ? undefined : after.layout,
      notes: undefined,
    },
    marks: {
      nodes: Object.fromEntries(nodes.map((node) => [idOf(node), node.mark])),
      edges: Object.fromEntries(edges.map(({ edge, mark }) => [edgeKey(edge), mark])),
    },
  }
}
