// Real rows going into and coming out of one node. Only sources are read, and a sink only described.
import {
  PenstockError,
  RIGHT_SAMPLE_ROWS,
  rowsWhere,
  takeRows,
  rowTexts,
  say,
  specOf,
  toProblem,
  type Batch,
  type ColumnSchema,
  type JobNode,
  type NodePreview,
  type PortPreview,
  type Problem,
  type RowFailure,
  type SinkNode,
  type TableMapping,
  type WriteMode,
} from '@penstock/core'
import { Conformer } from '../conform/conformer.ts'
import { misfitReason } from '../conform/reasons.ts'
import { fieldPlans } from '../mapping/field-plans.ts'
import { shownText } from '../preview.ts'
import { inputTables, type Flow } from './flow.ts'
import type { Flows } from './flows.ts'
import { profileOf } from './profile.ts'
import type { Ports } from './route-step.ts'
import { Samples, type Sample } from './samples.ts'
import { distinctTables } from './shapes.ts'

const MOST_SECONDS = 10
const SHOWN_ROWS = 100
/** Wide tables are profiled on fewer rows, so that every preview is quick. */
const MOST_PROFILED_CELLS = 200_000
const MOST_INPUTS_SHOWN = 4
const MOST_REJECTED = 5

export interface PreviewRequest {
  readonly node: JobNode
  readonly table: string | undefined
  readonly timeZone: string
  readonly signal: AbortSignal
  /** For a sink. */
  readonly mappingOf: (sink: SinkNode, table: string) => Promise<TableMapping>
}

function firstRows(batches: readonly Batch[], most: number): Batch[] {
  let left = most
  return batches.flatMap((batch) => {
    const length = Math.min(batch.length, left)
    left -= length
    if (length === 0) return []
    return length === batch.length
      ? batch
      : takeRows(
          batch,
          rowsWhere(length, () => true),
        )
  })
}

function portPreview(
  port: string,
  table: string,
  columns: readonly ColumnSchema[],
  batches: readonly Batch[],
): PortPreview {
  const profiled = firstRows(batches, Math.max(SHOWN_ROWS, Math.floor(MOST_PROFILED_CELLS / columns.length)))
  return {
    port,
    table,
    columns,
    rows: firstRows(batches, SHOWN_ROWS).flatMap((batch) => rowTexts(batch).map((row) => row.map(shownText))),
    total: batches.reduce((sum, { length }) => sum + length, 0),
    sampled: profiled.reduce((sum, { length }) => sum + length, 0),
    profiles: columns.map((_, i) => profileOf(profiled.map((batch) => batch.columns[i]!))),
  }
}

function rejection({ column, reason }: Pick<RowFailure, 'column' | 'reason'>): Problem {
  const message = column === undefined ? reason : say(`"${column}": ${reason.en}`, `字段“${column}”：${reason.zh}`)
  return { code: 'rejected', message }
}

function asTargetHolds(
  sample: Sample,
  mapping: TableMapping,
  mode: WriteMode,
  timeZone: string,
): [PortPreview, Problem[]] {
  const { sourceColumns, fields } = fieldPlans(mapping, mode)
  const places = sourceColumns.map((name) => mapping.source.columns.findIndex((column) => column.name === name))
  const conformer = new Conformer(fields, timeZone)
  const rejected: Problem[] = []
  const batches = sample.batches.map((whole) => {
    const source = { ...whole, columns: places.map((place) => whole.columns[place]!) }
    const { batch, faults } = conformer.conform(source)
    for (const [row, { field, why }] of [...faults].slice(0, MOST_REJECTED - rejected.length)) {
      const value = field.sourceIndex === undefined ? field.constant : rowTexts(source, [row])[0]![field.sourceIndex]
      rejected.push(rejection({ column: field.target.name, reason: misfitReason(why, value, field.target) }))
    }
    return batch
  })
  return [
    portPreview(
      'out',
      mapping.target.name,
      fields.map(({ target }) => target),
      batches,
    ),
    rejected,
  ]
}

/** The flows on show: for an output that is known, those that it is made from. */
async function shownInputs(
  inputs: Ports,
  output: Flow | undefined,
  table: string | undefined,
): Promise<[string, Flow][]> {
  const all = Object.entries(inputs).flatMap(([port, flows]) =>
    distinctTables(flows).map((flow): [string, Flow] => [port, flow]),
  )
  const made = await output?.make().catch(() => undefined)
  const sources = new Set(made ? [made.table, ...inputTables(made.table)] : [])
  const feeding: [string, Flow][] = []
  for (const [port, flow] of all) {
    const mayFeed = port === 'right' || flow.origin === output?.origin || sources.size > 2
    const input = mayFeed ? await flow.make().catch(() => undefined) : undefined
    if (input && sources.has(input.table)) feeding.push([port, flow])
  }
  const named = all.filter(([port, { name }]) => port === 'right' || name === table)
  return (feeding.length > 0 ? feeding : named.length > 0 ? named : all).slice(0, MOST_INPUTS_SHOWN)
}

export async function nodePreview(
  flows: Flows,
  nodes: readonly JobNode[],
  request: PreviewRequest,
): Promise<NodePreview> {
  const { node, timeZone } = request
  const isPair = (id: string): boolean =>
    nodes.some(
      (each) => each.id === id && each.kind === 'transform' && specOf(each.transform).inputs?.includes('right'),
    )
  const samples = new Samples(flows.transformer, isPair, request.signal)
  const previewOf = async (port: string, flow: Flow): Promise<[PortPreview, Sample]> => {
    const { table } = await flow.make()
    const sample = await samples.of(table, port === 'right' ? RIGHT_SAMPLE_ROWS : undefined)
    return [portPreview(port, flow.name, table.schema.columns, sample.batches), sample]
  }

  let known: Pick<NodePreview, 'tables' | 'table' | 'inputs'> = { tables: [], inputs: [] }
  try {
    const inputs = await flows.inputsOf(node)
    const routed = await flows.outputsOf(node).catch((): Ports => ({}))
    const listed = distinctTables(routed['out'] ?? inputs['in'] ?? inputs['left'] ?? [])
    const tables = listed.map(({ name }) => name)
    const main = listed.find(({ name }) => name === request.table) ?? listed[0]
    const shown = await shownInputs(inputs, routed['out'] && main, main?.name)
    known = { tables, table: main?.name, inputs: [] }
    const entering = await Promise.all(shown.map(([port, flow]) => previewOf(port, flow)))
    known = { ...known, inputs: entering.map(([preview]) => preview) }
    const ports = await flows.outputsOf(node)
    if (main && node.kind === 'sink') {
      const mapping = await request.mappingOf(node, main.name)
      if (mapping.problems[0]) throw PenstockError.from(mapping.problems[0])
      const [output, rejected] = asTargetHolds(entering[0]![1], mapping, node.mode, timeZone)
      return { ...known, outputs: [output], partial: samples.isPartial, rejected }
    }
    const own = Object.entries(ports).flatMap(([port, all]) => {
      const flow =
        port === 'out'
          ? main
          : all.find(({ origin, name }) => origin === main?.origin && name === `${main.name}_${port}`)
      return flow ? [previewOf(port, flow)] : []
    })
    const leaving = await Promise.all(own)
    const rejected = leaving[0]?.[1].failures.filter((failure) => failure.node === node.id).map(rejection) ?? []
    return { ...known, outputs: leaving.map(([preview]) => preview), partial: samples.isPartial, rejected }
  } catch (error) {
    request.signal.throwIfAborted()
    return { ...known, outputs: [], partial: samples.isPartial, rejected: [], problem: toProblem(error) }
  }
}

/** Stops a preview that runs away, on the server and in DuckDB too. */
export async function withinPreviewTime<Result>(
  signal: AbortSignal,
  preview: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const timeout = AbortSignal.timeout(MOST_SECONDS * 1_000)
  try {
    return await preview(AbortSignal.any([signal, timeout]))
  } catch (error) {
    if (!timeout.aborted) throw error
    throw new PenstockError(
      'query',
      say(`The preview was stopped after ${MOST_SECONDS} seconds.`, `预览超过 ${MOST_SECONDS} 秒，已停止。`),
      say(
        'Simplify the SQL, or check that the source is not overloaded. A run has no such limit.',
        '请简化 SQL，或确认来源未过载。正式运行不受此限制。',
      ),
    )
  }
}
