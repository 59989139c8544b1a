// Which tables come out of a transform, given those that go in.
import {
  listNames,
  needsAllRows,
  nodeName,
  outputsOf,
  PenstockError,
  repeatedNames,
  say,
  specOf,
  TRANSFORMS,
  type Localized,
  type TransformNode,
} from '@penstock/core'
import type { Derived, Input } from '@penstock/transforms'
import { isIncrementalPart, once, renamed, type Flow, type Made } from './flow.ts'
import { madeBy } from './lineage.ts'
import { filterTables, renameTables, tableMatcher } from './table-steps.ts'

export type Ports = Readonly<Record<string, readonly Flow[]>>

export type Apply = (node: TransformNode, inputs: readonly Input[]) => Promise<Readonly<Record<string, Derived>>>

function refusal(node: TransformNode, message: Localized, remedy: Localized): PenstockError {
  return new PenstockError('invalid', message, remedy, { node: node.id })
}

function refuseIncremental(node: TransformNode, port: string, flows: readonly Flow[]): void {
  const flow = flows.find(({ origin }) => isIncrementalPart(origin))
  const problem = flow && needsAllRows(node, port, flow.name)
  if (problem) throw PenstockError.from(problem)
}

/** A query need not use every table, so one that is broken counts only if the query then fails. */
async function applyTo(
  node: TransformNode,
  flows: readonly Flow[],
  apply: Apply,
): Promise<[Made, Awaited<ReturnType<Apply>>]> {
  const results = await Promise.allSettled(flows.map((flow) => flow.make()))
  const broken = results.find((result) => result.status === 'rejected')
  const made = results.flatMap((result, i) =>
    result.status === 'fulfilled' ? [{ ...result.value, name: flows[i]!.name }] : [],
  )
  if (broken && (node.transform !== 'sql' || made.length === 0)) throw broken.reason
  const outputs = await apply(
    node,
    made.map(({ name, table }) => ({ name, table })),
  ).catch((error: unknown) => Promise.reject(broken?.reason ?? error))
  return [made[0]!, outputs]
}

/** The flow at each output, made from the first of `flows` and any others. */
function step(node: TransformNode, flows: readonly Flow[], apply: Apply, check?: () => void): Record<string, Flow> {
  const [first] = flows as [Flow]
  const applied = once(async () => {
    check?.()
    return applyTo(node, flows, apply)
  })
  const flowAt = (port: string): Flow => {
    const suffix = port === 'out' ? '' : `_${port}`
    const make = once(async () => {
      const [input, outputs] = await applied()
      return madeBy(node, input, outputs[port]!)
    })
    return { ...first, name: first.name + suffix, plainName: first.plainName + suffix, make }
  }
  return Object.fromEntries(outputsOf(node).map((port) => [port, flowAt(port)]))
}

/** Each table's shards as one table, with the column that tells them apart. */
function mergeShards(node: TransformNode, flows: readonly Flow[], apply: Apply): Flow[] {
  const groups = Map.groupBy(flows, (flow) =>
    flow.shard ? JSON.stringify([flow.origin.from.node.id, flow.name]) : flow,
  )
  return [...groups.values()].map((shards) => {
    const [first] = shards as [Flow]
    if (!first.shard) return first
    const union: TransformNode = { ...node, transform: 'union', options: { originColumn: first.shard.column } }
    const named = shards.map((flow) => ({ ...flow, name: flow.shard!.value }))
    return { ...first, shard: undefined, make: step(union, named, apply)['out']!.make }
  })
}

function rightSide(node: TransformNode, flows: readonly Flow[], apply: Apply): Flow {
  const [right, ...others] = mergeShards(node, flows, apply)
  refuseIncremental(node, 'right', flows)
  if (right && others.length === 0) return right
  const [name, list] = [nodeName(node), listNames([...new Set(flows.map((flow) => flow.name))])]
  throw refusal(
    node,
    say(
      `The right side of "${name}" takes one table, and gets ${list || 'none'}.`,
      `“${name}”的右侧只能是一张表，实际为：${list || '无'}。`,
    ),
    say(
      'Choose one table in its source, or filter the tables before it.',
      '请在来源中只选择一张表，或先用“过滤表”筛选。',
    ),
  )
}

function allIntoOne(node: TransformNode, given: readonly Flow[], apply: Apply): Flow {
  const flows = mergeShards(node, given, apply)
  const check = (): void => {
    refuseIncremental(node, 'in', flows)
    const [twice] = node.transform === 'sql' ? repeatedNames(flows.map(({ name }) => name)) : []
    if (twice === undefined) return
    throw refusal(
      node,
      say(
        `Two tables that reach "${nodeName(node)}" are called "${twice}".`,
        `到达“${nodeName(node)}”的两张表都叫“${twice}”。`,
      ),
      say('Rename one before it.', '请先重命名其中一张。'),
    )
  }
  const flow = step(node, flows, apply, check)['out']!
  const name = node.options?.['name']
  return typeof name === 'string' ? renamed(flow, name) : flow
}

/** A folder that is listed for new files shows a table only while it has some. */
const mayComeAndGo = ({ origin: { from } }: Flow): boolean => from.node.onlyNewFiles === true && from.node.allTables

/** The tables that the patterns name, and the others. */
function chosen(
  node: TransformNode,
  flows: readonly Flow[],
  patterns: readonly string[] | undefined,
): [readonly Flow[], readonly Flow[]] {
  if (!patterns) return [flows, []]
  const matches = tableMatcher(patterns)
  const [taken, others] = [flows.filter(matches), flows.filter((flow) => !matches(flow))]
  const names = new Set(taken.flatMap(({ name, plainName }) => [name, plainName]))
  const unmet = patterns.filter((pattern) => !names.has(pattern) && !taken.some(tableMatcher([pattern])))
  // A mistyped name must not let through, say, the rows that were to be masked.
  if (others.length === 0 || (taken.length > 0 && (unmet.length === 0 || flows.some(mayComeAndGo))))
    return [taken, others]
  const [name, wanted, there] = [nodeName(node), listNames(unmet), listNames(flows.map((flow) => flow.name))]
  throw refusal(
    node,
    say(
      `"${name}" applies to ${wanted || 'no table'}, and no such table reaches it.`,
      `“${name}”只作用于 ${wanted || '空列表'}，但没有这样的表到达。`,
    ),
    say(`Choose among: ${there}.`, `可选的表：${there}。`),
  )
}

/** The node's options are valid. */
export function routeStep(node: TransformNode, inputs: Ports, apply: Apply): Ports {
  const spec = specOf(node.transform)
  const [taken, passed] = chosen(node, inputs['in'] ?? inputs['left'] ?? [], node.only)
  const options = node.options ?? {}
  if (node.transform === 'table-filter')
    return { out: [...filterTables(taken, TRANSFORMS['table-filter'].options.parse(options)), ...passed] }
  if (node.transform === 'table-rename')
    return { out: [...renameTables(taken, TRANSFORMS['table-rename'].options.parse(options)), ...passed] }
  if (spec.takes === 'all') {
    const patterns =
      node.transform === 'table-merge' ? TRANSFORMS['table-merge'].options.parse(options).include : undefined
    const [merged, others] = chosen(node, taken, patterns)
    return { out: [...(merged.length > 0 ? [allIntoOne(node, merged, apply)] : []), ...others, ...passed] }
  }
  const right = inputs['right'] ? [rightSide(node, inputs['right'], apply)] : []
  const made = (spec.needsAllRows ? mergeShards(node, taken, apply) : taken).map((flow) =>
    step(node, [flow, ...right], apply, () => refuseIncremental(node, 'in', [flow])),
  )
  return Object.fromEntries(
    outputsOf(node).map((port) => [port, [...made.map((ports) => ports[port]!), ...(port === 'out' ? passed : [])]]),
  )
}
