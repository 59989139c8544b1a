import { bitAt, isPresent, takeColumn, type Column } from '@penstock/core'
import type { Slot } from './ops.ts'

/** A batch on its way through row-wise steps. */
export interface Frame {
  readonly length: number
  readonly columns: ReadonlyMap<Slot, Column>
  readonly kinds: Uint8Array | undefined
}

export function columnsAt({ columns }: Frame, slots: readonly Slot[]): Column[] {
  return slots.map((slot) => columns.get(slot)!)
}

export function withColumns(frame: Frame, slots: readonly Slot[], columns: readonly Column[]): Frame {
  return { ...frame, columns: new Map([...frame.columns, ...slots.map((slot, i) => [slot, columns[i]!] as const)]) }
}

export function withOnly(frame: Frame, slots: ReadonlySet<Slot>): Frame {
  return { ...frame, columns: new Map([...frame.columns].filter(([slot]) => slots.has(slot))) }
}

function isEveryRow(rows: ArrayLike<number>, length: number): boolean {
  if (rows.length !== length) return false
  for (let i = 0; i < length; i++) if (rows[i] !== i) return false
  return true
}

export function takeFrame(frame: Frame, rows: ArrayLike<number>): Frame {
  if (isEveryRow(rows, frame.length)) return frame
  const { kinds } = frame
  return {
    length: rows.length,
    columns: new Map([...frame.columns].map(([slot, column]) => [slot, takeColumn(column, rows)])),
    kinds: kinds && Uint8Array.from(rows, (row) => kinds[row]!),
  }
}

export function rowRange(start: number, end: number): Int32Array {
  const rows = new Int32Array(end - start)
  for (let i = 0; i < rows.length; i++) rows[i] = start + i
  return rows
}

export function isTrue({ data, validity }: Column, row: number): boolean {
  return bitAt(data, row) && isPresent(validity, row)
}

export function rowsWhereTrue(condition: Column, among: Int32Array = rowRange(0, condition.length)): Int32Array {
  const kept = new Int32Array(among.length)
  let count = 0
  for (let i = 0; i < among.length; i++) if (isTrue(condition, among[i]!)) kept[count++] = among[i]!
  return kept.subarray(0, count)
}
