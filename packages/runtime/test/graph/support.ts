import { randomUUID } from 'node:crypto'
import { jobDocumentSchema, type InspectionKind, type PortCount, type RunAction, type RunEvent } from '@penstock/core'
import { inspect, runJob } from '@penstock/runtime'
import { expect } from 'vitest'
import { errorsOf } from '../support/databases.ts'
import { MemoryStore, type Place } from '../support/run.ts'

type Node = Record<string, unknown> & { place?: Place }

export const source = (place: Place, tables: (string | object)[], more = {}): Node => ({
  kind: 'source',
  place,
  tables: tables.map((table) => (typeof table === 'string' ? { name: table } : table)),
  ...more,
})
export const sink = (place: Place, more = {}): Node => ({ kind: 'sink', place, ...more })
export const step = (transform: string, options = {}, more = {}): Node => ({
  kind: 'transform',
  transform,
  options,
  ...more,
})
export const compute = (name: string, expression: string): Node => step('compute', { columns: [{ name, expression }] })

/** Each path is like `a > b.failed > join:right`. Give the same store to make two graphs versions of one job. */
export function graph(nodes: Record<string, Node>, paths: string[], more: Record<string, unknown> = {}) {
  const { store = new MemoryStore(), ...rest } = more as { store?: MemoryStore }
  const edges = paths.flatMap((path) => {
    const stops = path.split(' > ').map((stop) => /^(\w+)(?::(\w+))?(?:\.(\w+))?$/.exec(stop)!)
    return stops.slice(1).map(([, to, toPort], i) => ({ from: stops[i][1], fromPort: stops[i][3], to, toPort }))
  })
  const entries = Object.entries(nodes)
  const document = jobDocumentSchema.parse({
    nodes: entries.map(([id, { place, ...node }]) => ({ id, ...node, ...(place && { connection: id }) })),
    edges,
    ...rest,
  })
  const connections = Object.fromEntries(entries.flatMap(([id, { place }]) => (place ? [[id, place.connection]] : [])))

  async function run(action?: RunAction, signal = new AbortController().signal) {
    const runId = randomUUID()
    let ports: readonly PortCount[] = []
    const log: string[] = []
    const onEvent = (event: RunEvent) => {
      if (event.kind === 'flow') ports = event.ports
      if (event.kind === 'log') log.push(event.message.en)
    }
    const report = await runJob({ jobKey: 'job', runId, document, connections, action }, { store, signal, onEvent })
    const counts = Object.fromEntries(
      ports.map(({ node, port, rows }) => [port === 'out' ? node : `${node}.${port}`, rows]),
    )
    const written = report.tables.map((table) => table.written)
    return { report, log, ports, counts, written, errors: errorsOf(report), rejected: store.rejects.get(runId) ?? [] }
  }
  return {
    document,
    store,
    run,
    async ok(action?: RunAction) {
      const result = await run(action)
      expect(result.errors).toEqual([])
      return result
    },
    ask: <Kind extends InspectionKind>(kind: Kind, request = {}) =>
      inspect(kind, { document, connections, ...request } as never, new AbortController().signal, store),
  }
}
