import { cast, isPresent, makeColumn, parseColumn, rowsWhere, takeColumn, takeRows, TimeZone } from '@penstock/core'
import type { Batch, Column, ColumnSchema, Conversion, Misfit } from '@penstock/core'
import { datePartOf } from './date-part.ts'
import { checkLimits } from './limits.ts'
import { checkLeadingZeros } from './text-limits.ts'

/** How one target column gets its values. Plain JSON. */
export interface FieldPlan {
  readonly target: ColumnSchema
  /** The column's place in a source batch; without one, `constant` fills it. */
  readonly sourceIndex?: number
  readonly constant?: string | null
  /** Takes this part of the source's date or time, as text. */
  readonly datePart?: string
  readonly round: boolean
  /** Text such as 007 rejects the row. */
  readonly keepsZeros?: boolean
  /** NULL rejects the row. */
  readonly required: boolean
  /** An all-zero date may become NULL. */
  readonly nullsZeroDates: boolean
}

export interface RowFault {
  readonly field: FieldPlan
  readonly why: Misfit
}

export interface Conformed {
  /** The rows that fit, in the target's types. */
  readonly batch: Batch
  /** For each of them, its row in the source batch; left out when every row fits. */
  readonly sourceRows?: readonly number[]
  /** By source row. Those that the source could not read are left out of the batch too, and are not among these. */
  readonly faults: ReadonlyMap<number, RowFault>
  /** Source rows whose all-zero date became NULL, by target column. */
  readonly zeroDates: ReadonlyMap<string, readonly number[]>
}

function zeroDateRows({ outliers }: Column): number[] {
  return outliers ? [...outliers].filter(([, text]) => /^[0 :.-]+$/.test(text)).map(([row]) => row) : []
}

function checkRequired({ length, validity, outliers }: Column, allowed: readonly number[], how: Conversion): void {
  if (!validity) return
  const skipped = new Set(allowed)
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row) && !outliers?.has(row) && !skipped.has(row)) how.misfit(row, 'null')
  }
}

/** Turns source batches into batches that the target holds exactly. */
export class Conformer {
  private readonly fields: readonly FieldPlan[]
  private readonly zone: TimeZone

  constructor(fields: readonly FieldPlan[], timeZone: string) {
    this.fields = fields
    this.zone = new TimeZone(timeZone)
  }

  conform(source: Batch): Conformed {
    const faults = new Map<number, RowFault>()
    const zeroDates = new Map<string, number[]>()
    const columns = this.fields.map((field) => {
      const misfit = (row: number, why: Misfit): void => void (faults.has(row) || faults.set(row, { field, why }))
      const how: Conversion = { zone: this.zone, round: field.round, misfit }
      const { type, limits = {}, name } = field.target
      let column =
        field.sourceIndex === undefined
          ? constantColumn(field, source.length, how)
          : cast(datePartOf(source.columns[field.sourceIndex]!, field.datePart, how), type, how)
      if (field.keepsZeros) checkLeadingZeros(source.columns[field.sourceIndex!]!, how)
      const nulled = field.nullsZeroDates ? zeroDateRows(column) : []
      if (nulled.length > 0) {
        const outliers = new Map(column.outliers)
        for (const row of nulled) outliers.delete(row)
        column = makeColumn({ ...column, outliers })
        zeroDates.set(name, nulled)
      }
      if (field.required) checkRequired(column, nulled, how)
      return checkLimits(column, limits, how)
    })
    const batch = { length: source.length, columns }
    const { unreadable } = source
    if (faults.size === 0 && !unreadable?.size) return { batch, faults, zeroDates }
    for (const row of unreadable?.keys() ?? []) faults.delete(row)
    const sourceRows = rowsWhere(source.length, (row) => !faults.has(row) && !unreadable?.has(row))
    return { batch: takeRows(batch, sourceRows), sourceRows, faults, zeroDates }
  }
}

function constantColumn({ constant = null, target }: FieldPlan, length: number, how: Conversion): Column {
  const rows = new Int32Array(length)
  const misfit = (_: number, why: Misfit): void => rows.forEach((_zero, row) => how.misfit(row, why))
  return takeColumn(parseColumn([constant], target.type, { ...how, misfit }), rows)
}
