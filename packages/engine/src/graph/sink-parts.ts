// What reaches each sink, in the form in which a source's own tables would.
import {
  nodeName,
  outputsOf,
  PenstockError,
  say,
  toProblem,
  type JobNode,
  type Problem,
  type SinkNode,
} from '@penstock/core'
import type { Table } from '@penstock/transforms'
import type { Endpoints } from '../plan/endpoints.ts'
import type { SourcePart } from '../plan/sources.ts'
import type { Counts } from './counts.ts'
import { isLeaf, tablesBehind, type Flow, type Made } from './flow.ts'
import type { Flows } from './flows.ts'
import { Streams } from './streams.ts'

export const settled = (flow: Flow): Promise<Made | Problem> => flow.make().catch(toProblem)

function partOf(
  { name, plainName, formerNames, shard, origin }: Flow,
  made: Made | Problem,
  streams: Streams,
): SourcePart {
  if ('code' in made) return { ...origin, name, plainName, shard, source: made }
  const { table, cursor, rowRecipe } = made
  const from = { ...origin.from, source: streams.sourceOf(table) }
  const part = { ...origin, name, plainName, formerNames, shard, from, trace: streams.traceOf(table) }
  if (isLeaf(table) && !streams.isShared(table)) return part
  const leaves = [...tablesBehind([table])].filter(isLeaf).map((leaf) => leaf.part)
  const stream = { origin, leaves, rowRecipe, isDerived: !isLeaf(table), release: () => streams.release(table) }
  if (isLeaf(table)) return { ...part, stream }
  return { ...part, stream, table: { ...origin.table, cursor }, source: { ...table.schema, name } }
}

export async function sinkParts(
  endpoints: Endpoints,
  flows: Flows,
  wanted: ReadonlyMap<SinkNode, readonly Flow[]>,
  counts: Counts,
): Promise<Map<SinkNode, SourcePart[]>> {
  const all = [...wanted.values()].flat()
  const made = new Map<Flow, Made | Problem>()
  for (const flow of all) made.set(flow, await settled(flow))
  const tables = all.map((flow) => made.get(flow)!).flatMap((each) => ('table' in each ? [each.table] : []))
  const streams = endpoints.closeLater(
    new Streams(tables, {
      transformer: flows.transformer,
      counts,
      signal: endpoints.signal,
      notice: endpoints.context.notice,
    }),
  )
  return new Map([...wanted].map(([sink, own]) => [sink, own.map((flow) => partOf(flow, made.get(flow)!, streams))]))
}

export async function flowsInto(flows: Flows, sink: SinkNode, mayBeEmpty: boolean): Promise<readonly Flow[]> {
  const { in: own = [] } = await flows.inputsOf(sink)
  const names = new Set(own.map(({ name }) => name))
  if (own.length > 0 || mayBeEmpty)
    return own.map((flow) => ({ ...flow, formerNames: flow.formerNames?.filter((name) => !names.has(name)) }))
  throw new PenstockError(
    'invalid',
    say(`No table reaches "${nodeName(sink)}".`, `没有表到达“${nodeName(sink)}”。`),
    say('Check the nodes before it that filter tables.', '请检查它上游的“过滤表”节点。'),
    { node: sink.id },
  )
}

/** Tells `counts` which tables leave each port. */
export async function listPorts(flows: Flows, nodes: readonly JobNode[], counts: Counts): Promise<void> {
  for (const node of nodes) {
    const ports = await flows.outputsOf(node)
    for (const port of outputsOf(node)) {
      const tables: Table[] = []
      for (const flow of ports[port] ?? []) {
        const made = await settled(flow)
        if ('table' in made) tables.push(made.table)
      }
      counts.addPort(node.id, port, tables)
    }
  }
}
