import {
  rowsWhere,
  rowTexts,
  say,
  takeRows,
  type Batch,
  type Localized,
  type ReadRequest,
  type Source,
  type StoredRows,
  type TableSchema,
} from '@penstock/core'
import type { Comparison } from '../compare/comparison.ts'
import { Differ, type SourceRows } from '../compare/differ.ts'
import { Conformer, type Conformed, type FieldPlan } from '../conform/conformer.ts'
import { misfitReason, misfitRemedy } from '../conform/reasons.ts'
import { deviceFilter, type DeviceWindow } from '../incremental/device-windows.ts'
import { positionAt, positionOf } from '../incremental/position.ts'
import { withoutRemovals } from './removals.ts'
import type { Rejection } from './rejects.ts'

const SET_ASIDE = say('Or raise the error limit to set such rows aside.', '也可以提高错误行数上限以跳过这些行。')

/** What to read, and how it becomes the target's rows. Plain JSON. */
export interface RowPlan {
  readonly read: ReadRequest
  readonly fields: readonly FieldPlan[]
  readonly timeZone: string
  readonly comparison?: Comparison
  readonly windows?: readonly DeviceWindow[]
  /** Rows of other devices are dropped as they are read. */
  readonly only?: DeviceWindow['only']
}

export interface RowHost {
  readonly source: Source
  /** Reads the target, for a comparison. */
  readonly target: () => Source
  /** See `Sink.asStored`. */
  readonly asStored?: (batch: Batch, target: TableSchema, columns: readonly string[]) => StoredRows | undefined
  readonly signal: AbortSignal
  onRead(rows: number): void
  /** Says whether the row counts as rejected by this run. Fails once the table is over its error limit. */
  reject(rejection: Rejection): Promise<boolean>
}

/** Rows that fit the target, with the source batch that they came from. */
export interface Rows extends Conformed {
  readonly source: Batch
}

export type ComparedRows = Rows & SourceRows

export function pickRows(rows: Rows, picked: readonly number[]): Rows {
  if (picked.length === rows.batch.length) return rows
  return {
    ...rows,
    batch: takeRows(rows.batch, picked),
    sourceRows: picked.map((row) => rows.sourceRows?.[row] ?? row),
  }
}

/** Reads one split as the target's rows. It may be read again, but only the first reading counts and rejects. */
export class TaskRows {
  read = 0
  rejected = 0
  /** Some rows were lost before they got here, so not even their keys are known. */
  hasFailures = false
  private readonly plan: RowPlan
  private readonly host: RowHost
  private readonly conformer: Conformer
  private readings = 0

  constructor(plan: RowPlan, host: RowHost) {
    this.plan = plan
    this.host = host
    this.conformer = new Conformer(plan.fields, plan.timeZone)
  }

  async *all(): AsyncGenerator<Rows> {
    const first = this.readings++ === 0
    const { read, only } = this.plan
    const keep = only && deviceFilter(only, read.columns)
    for await (const batch of this.host.source.read(read)) {
      this.host.signal.throwIfAborted()
      if (first) await this.accountFailures(batch)
      if (batch.length === 0) continue
      const source = withoutRemovals(keep?.(batch) ?? batch)
      const rows = { ...this.conformer.conform(source), source }
      if (first) await this.account(rows)
      yield rows
    }
  }

  /** Every row or, with a comparison, those that the target lacks. */
  async *wanted(): AsyncGenerator<Rows> {
    const { comparison, windows } = this.plan
    if (windows) return yield* this.eachWindow(windows)
    if (!comparison) return yield* this.all()
    for await (const finding of this.differ(comparison).lacking()) {
      if (finding.kind === 'lacking') yield pickRows(finding.rows, finding.missing)
    }
  }

  differ(comparison: Comparison): Differ<ComparedRows> {
    const { target, match } = comparison
    return new Differ(match, {
      source: () => this.compared(comparison),
      target: () => (target ? this.host.target().read(target) : []),
    })
  }

  async reject(
    { source }: Rows,
    row: number,
    reason: (values: readonly (string | null)[]) => Localized,
    remedy?: Localized,
    column?: string,
  ): Promise<void> {
    const { relation, columns } = this.plan.read
    const [texts = []] = rowTexts(source, [row])
    const values = Object.fromEntries(columns.map((name, i) => [name, texts[i] ?? null]))
    const key = relation.schema.primaryKey.map((name) => `${name}=${values[name]}`).join(', ')
    if (
      await this.host.reject({
        row: { table: relation.schema.name, key, column, reason: reason(texts), values },
        remedy,
      })
    )
      this.rejected++
  }

  private async *eachWindow(windows: readonly DeviceWindow[]): AsyncGenerator<Rows> {
    for (const { where, comparison, only } of windows) {
      const read = { ...this.plan.read, where }
      const rows = new TaskRows({ ...this.plan, read, comparison, only, windows: undefined }, this.host)
      yield* rows.wanted()
      this.read += rows.read
      this.rejected += rows.rejected
    }
  }

  private async accountFailures({ failures = [] }: Batch): Promise<void> {
    const { name: table, primaryKey } = this.plan.read.relation.schema
    this.hasFailures ||= failures.length > 0
    for (const { column, reason, values } of failures) {
      const key = primaryKey
        .filter((name) => name in values)
        .map((name) => `${name}=${values[name]}`)
        .join(', ')
      this.read++
      this.host.onRead(1)
      if (await this.host.reject({ row: { table, key, column, reason, values }, remedy: SET_ASIDE })) this.rejected++
    }
  }

  private async account(rows: Rows): Promise<void> {
    this.read += rows.source.length
    this.host.onRead(rows.source.length)
    for (const [row, reason] of rows.source.unreadable ?? []) await this.reject(rows, row, () => reason, SET_ASIDE)
    for (const [row, { field, why }] of [...rows.faults].sort(([a], [b]) => a - b)) {
      const reason = (values: readonly (string | null)[]): Localized =>
        misfitReason(why, field.sourceIndex === undefined ? field.constant : values[field.sourceIndex], field.target)
      await this.reject(rows, row, reason, misfitRemedy(why), field.target.name)
    }
  }

  private async *compared({ fields, edges, match, target }: Comparison): AsyncGenerator<ComparedRows> {
    // An unfit row still has a key, and the target's row of that key is not an extra.
    const keyPlans = match.keys.map((place) => this.plan.fields[fields[place]!]!)
    const keyConformer = new Conformer(keyPlans, this.plan.timeZone)
    const names = this.plan.fields.map((field) => field.target.name)
    for await (const all of this.all()) {
      const within = edges ? pickRows(all, this.withinEdges(all.batch, edges)) : all
      const stored = target && this.host.asStored?.(within.batch, target.relation.schema, names)
      const rows = stored ? { ...pickRows(within, stored.rows), batch: stored.batch } : within
      const compared = { length: rows.batch.length, columns: fields.map((field) => rows.batch.columns[field]!) }
      const keys =
        rows.faults.size > 0 && keyPlans.length > 0
          ? keyConformer.conform(takeRows(rows.source, [...rows.faults.keys()])).batch
          : undefined
      const unfit = keys && {
        length: keys.length,
        columns: fields.map((_, place) => keys.columns[Math.max(0, match.keys.indexOf(place))]!),
      }
      yield { ...rows, compared, unfit }
    }
  }

  private withinEdges(batch: Batch, { field, from, through }: NonNullable<Comparison['edges']>): number[] {
    const column = batch.columns[field]!
    const [least, most] = [positionOf(from, column.type), positionOf(through, column.type)]
    return rowsWhere(batch.length, (row) => {
      const position = positionAt(column, row)
      return (
        position === undefined ||
        ((least === undefined || position >= least) && (most === undefined || position <= most))
      )
    })
  }
}
