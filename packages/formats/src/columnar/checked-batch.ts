// A file can hold what its own types forbid. Such rows are rejected, and never reach a sink.
import { isAscii, isUtf8 } from 'node:buffer'
import {
  formatCount,
  isPresent,
  makeColumn,
  newBitmap,
  rowsWhere,
  say,
  setBit,
  takeColumn,
  typeText,
  viewOf,
  type Batch,
  type Column,
  type Localized,
} from '@penstock/core'
import type { InputFile } from '../format.ts'
import { bigIntOf } from './numbers.ts'
import { spread } from './rows.ts'
import { int64At, TWO_32 } from './ticks.ts'

const MICROS_PER_DAY = 86_400_000_000
const NOT_UTF8 = say('text that is not UTF-8', '不是 UTF-8 的文本')

type Faults = Map<number, Localized>

function oddTexts({ data, offsets, length }: Column): number[] {
  const used = data.subarray(0, offsets[length])
  if (isAscii(used)) return []
  // The whole may be sound while a character lies across two values.
  let isSound = isUtf8(used)
  for (let row = 1; isSound && row < length && offsets[row]! < used.length; row++)
    isSound = (used[offsets[row]!]! & 0xc0) !== 0x80
  return isSound ? [] : rowsWhere(length, (row) => !isUtf8(data.subarray(offsets[row], offsets[row + 1])))
}

function oddDecimals({ data, length }: Column, precision: number): number[] {
  const view = viewOf(data)
  const surelyWithin = 10 ** precision * (1 - 1e-9)
  const rows: number[] = []
  for (let row = 0; row < length; row++) {
    const at = row * 16
    const upper = int64At(view, at + 8) * TWO_32 + view.getUint32(at + 4, true)
    if (Math.abs(upper * TWO_32 + view.getUint32(at, true)) < surelyWithin) continue
    const digits = String(bigIntOf(data.subarray(at, at + 16), true)).replace('-', '')
    if (digits.length > precision) rows.push(row)
  }
  return rows
}

function oddTimes({ data, length }: Column): number[] {
  const view = viewOf(data)
  return rowsWhere(length, (row) => int64At(view, row * 8) < 0 || int64At(view, row * 8) > MICROS_PER_DAY)
}

function leafFaults(column: Column): Faults {
  const { type } = column
  if (type.kind === 'text' || type.kind === 'json') return new Map(oddTexts(column).map((row) => [row, NOT_UTF8]))
  const rows =
    type.kind === 'decimal' ? oddDecimals(column, type.precision) : type.kind === 'time' ? oddTimes(column) : []
  return new Map(rows.map((row) => [row, say(`a value beyond ${typeText(type)}`, `超出 ${typeText(type)} 范围的值`)]))
}

function listFaults({ offsets, length }: Column, inner: Faults): Faults {
  const faults: Faults = new Map()
  for (let row = 0; inner.size > 0 && row < length; row++)
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) if (inner.has(at)) faults.set(row, inner.get(at)!)
  return faults
}

function faultsOf(column: Column): Faults {
  const { elements, fields, validity } = column
  const faults = elements
    ? listFaults(column, faultsOf(elements))
    : (fields?.flatMap((field) => [...faultsOf(field)]) ?? leafFaults(column))
  return new Map([...faults].filter(([row]) => isPresent(validity, row)))
}

function withoutRows(column: Column, faults: Faults): Column {
  const kept = rowsWhere(column.length, (row) => isPresent(column.validity, row) && !faults.has(row))
  const validity = newBitmap(column.length)
  for (const row of kept) setBit(validity, row)
  return spread(makeColumn({ ...takeColumn(column, kept), validity: undefined }), validity, column.length)
}

/** `names` are those of the batch's columns, and `rowsBefore` rows of the file precede it. */
export function checkedBatch(
  { name: file }: Pick<InputFile, 'name'>,
  batch: Batch,
  names: readonly string[],
  rowsBefore: number,
): Batch {
  const unreadable: Faults = new Map()
  const columns = batch.columns.map((column, place) => {
    const faults = faultsOf(column)
    for (const [row, { en, zh }] of faults) {
      const [number, name] = [formatCount(rowsBefore + row + 1), names[place]!]
      unreadable.set(
        row,
        say(`${file}, row ${number}: column ${name} holds ${en}.`, `${file} 第 ${number} 行：字段 ${name} 含有${zh}。`),
      )
    }
    return faults.size > 0 ? withoutRows(column, faults) : column
  })
  return unreadable.size > 0 ? { length: batch.length, columns, unreadable } : batch
}
