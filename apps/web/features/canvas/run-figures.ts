// What a run did at each node and port.
import { upstreamOf, type Graph, type JobDocument, type Problem, type SinkNode, type TableReport } from '@penstock/core'
import { isActive, type PortFlow, type RunProgress } from '@penstock/studio/contract'
import { hashKey } from '@tanstack/react-query'
import { edgeKey } from './marks.ts'

export interface NodeFigures {
  readonly status: 'waiting' | 'running' | 'done' | 'failed' | 'stopped'
  /** Those that left by its first port, or reached a sink. Absent where none has come. */
  readonly rows?: number
  /** The rows are committed in the target. */
  readonly written?: boolean
  readonly rejected: number
  /** Rows a second, while some are passing. */
  readonly rate?: number
  /** By output port. */
  readonly ports: ReadonlyMap<string, PortFlow>
  readonly failure?: Problem
}

export type RunFigures = ReadonlyMap<string, NodeFigures>

const sum = <Item>(items: readonly Item[], count: (item: Item) => number): number =>
  items.reduce((total, item) => total + count(item), 0)

/** The state of the work that passes through a node, failures aside. */
function statusOf(tables: readonly TableReport[], run: RunProgress): NodeFigures['status'] {
  const settled = tables.every(({ status }) => status === 'done' || status === 'skipped')
  if (tables.length > 0 ? settled : run.status === 'succeeded') return 'done'
  if (tables.some(({ status }) => status === 'running' || status === 'committing')) return 'running'
  return run.status === 'stopped' ? 'stopped' : 'waiting'
}

/** `document` is the one that the run was pinned to. */
export function runFigures(document: JobDocument, run: RunProgress): RunFigures {
  const sinks = document.nodes.filter((node) => node.kind === 'sink')
  const sinkOf = (table: TableReport): string | undefined => table.sink ?? sinks[0]?.id
  const bySink = Map.groupBy(run.tables, sinkOf)
  const feeders = sinks.map(({ id }) => ({ tables: bySink.get(id) ?? [], nodes: upstreamOf(document, id) }))
  const flows = Map.groupBy(run.flow, ({ node }) => node)
  const failures = new Map<string | undefined, Problem>()
  for (const table of run.tables.toReversed())
    if (table.status === 'failed' && table.error) failures.set(table.error.at?.node ?? sinkOf(table), table.error)
  if (run.error?.at) failures.set(run.error.at.node, run.error)

  function arrivals({ id }: SinkNode, tables: readonly TableReport[]): Partial<NodeFigures> {
    const written = run.action.kind !== 'verify' && (!isActive(run.status) || statusOf(tables, run) === 'done')
    const incoming = document.edges
      .filter(({ to }) => to === id)
      .flatMap(({ from, fromPort }) => flows.get(from)?.filter(({ port }) => port === fromPort) ?? [])
    return {
      rows: tables.length > 0 ? sum(tables, (table) => (written ? table.written : table.read)) : undefined,
      written,
      rejected: sum(tables, ({ rejected }) => rejected),
      rate: sum(incoming, ({ rate }) => rate),
    }
  }

  const chosen = run.action.kind === 'verify' ? run.action.sinks?.map((id) => upstreamOf(document, id)) : undefined
  const involved = document.nodes.filter(({ id }) => chosen?.some((nodes) => nodes.has(id)) ?? true)
  return new Map(
    involved.map((node) => {
      const tables = feeders.filter(({ nodes }) => nodes.has(node.id)).flatMap((feeder) => feeder.tables)
      const ports = new Map(flows.get(node.id)?.map((flow) => [flow.port, flow]))
      const failure = failures.get(node.id)
      const status = failure ? 'failed' : statusOf(tables, run)
      const {
        rows,
        rate,
        rejected = 0,
        written,
      } = node.kind === 'sink' ? arrivals(node, tables) : { written: false, ...ports.get('out') }
      const live = status === 'running' && isActive(run.status)
      return [node.id, { status, rows, written, rejected, rate: (live && rate) || undefined, ports, failure }]
    }),
  )
}

/** The nodes of `now` that would be given the same rows, and do the same with them, as in `ran`. */
export function unchangedNodes(ran: Graph, now: Graph): Set<string> {
  const meanings = ({ nodes, edges }: Graph): Map<string, string> => {
    const into = Map.groupBy(edges, ({ to }) => to)
    return new Map(nodes.map(({ label: _, ...node }) => [node.id, hashKey([node, into.get(node.id)?.map(edgeKey)])]))
  }
  const before = meanings(ran)
  const same = new Set([...meanings(now)].filter(([id, meaning]) => before.get(id) === meaning).map(([id]) => id))
  return new Set([...same].filter((id) => upstreamOf(now, id).isSubsetOf(same)))
}
