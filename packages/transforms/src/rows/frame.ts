import { bitAt, columnBytes, isPresent, takeColumn, type Column } from '@penstock/core'
import { concatColumns, sliceColumn } from '@penstock/formats/columnar/rows'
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

/** It shares the frame's memory. */
export function sliceFrame({ columns, kinds }: Frame, start: number, end: number): Frame {
  return {
    length: end - start,
    columns: new Map([...columns].map(([slot, column]) => [slot, sliceColumn(column, start, end)])),
    kinds: kinds?.subarray(start, end),
  }
}

export function concatFrames(frames: readonly Frame[]): Frame {
  const length = frames.reduce((sum, frame) => sum + frame.length, 0)
  const kinds = frames.some((frame) => frame.kinds) ? new Uint8Array(length) : undefined
  for (let i = 0, at = 0; i < frames.length; at += frames[i++]!.length) kinds?.set(frames[i]!.kinds ?? [], at)
  const joined = (slot: Slot): Column => concatColumns(frames.map(({ columns }) => columns.get(slot)!))
  return { length, columns: new Map([...frames[0]!.columns.keys()].map((slot) => [slot, joined(slot)])), kinds }
}

export function frameBytes({ columns }: Frame): number {
  return columns.values().reduce((sum, column) => sum + columnBytes(column), 0)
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
