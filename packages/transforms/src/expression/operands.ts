// The forms in which a column can go into DuckDB. None lets SQL see a value that is not the column's.
import {
  cast,
  comparer,
  isPresent,
  isTemporal,
  makeColumn,
  mapLeaves,
  MAX_DECIMAL_DIGITS,
  newBitmap,
  say,
  setBit,
  shortText,
  toTextColumn,
  typeText,
  viewOf,
  type Column,
  type DecimalType,
  type Localized,
  type LogicalType,
  type TimeZone,
} from '@penstock/core'
import { beyondSql } from '@penstock/duckdb'
import type { Field } from '../rows/draft.ts'
import { newSlot, type Operand, type Refuse, type Slot } from '../rows/ops.ts'
import { textAt } from '../rows/values.ts'

export const TEXT: LogicalType = { kind: 'text' }
const ALL_ZERO_DATE = /^0000-00-00[ 0:.]*$/
/** For a decimal with no fixed scale. A product of two still has 14 whole digits. */
export const DEFAULT_SCALE = 12
const MOST_SCALE = 18
const [POINT, ZERO, MINUS] = [0x2e, 0x30, 0x2d]

export const hasNanos = (type: LogicalType): boolean => isTemporal(type) && type.precision > 6

export function decimalFor({ scale }: { readonly scale?: number }): DecimalType {
  return {
    kind: 'decimal',
    precision: MAX_DECIMAL_DIGITS,
    scale: Math.max(0, Math.min(scale ?? DEFAULT_SCALE, MOST_SCALE)),
  }
}

/** The type in which SQL computes. DuckDB's own nanosecond types have few functions, and those round. */
export function computingType(type: LogicalType): LogicalType {
  return mapLeaves(type, (leaf) => {
    if (leaf.kind === 'numeric') return decimalFor(leaf)
    return isTemporal(leaf) && leaf.precision > 6 ? { kind: leaf.kind, precision: 6 } : leaf
  })
}

function beyondReason(text: string | null, type: LogicalType): Localized {
  const [value, name] = [shortText(text), typeText(type)]
  return say(
    `${value} cannot be computed with, since SQL would hold it as ${name}. Cast the column first.`,
    `SQL 以 ${name} 计算，无法容纳 ${value}。请先转换该字段的类型。`,
  )
}

export function zeroDateRows({ outliers }: Column): number[] {
  return [...(outliers ?? [])].flatMap(([row, text]) => (ALL_ZERO_DATE.test(text) ? row : []))
}

/** An all-zero date is NULL, as it is in every target but MySQL. */
export function checked(column: Column, refuse: Refuse): Column {
  for (const [row, text] of beyondSql(column) ?? [])
    if (!ALL_ZERO_DATE.test(text)) refuse(row, beyondReason(text, column.type))
  return column
}

function operand(
  field: Field,
  form: string,
  type: LogicalType,
  change: (column: Column, refuse: Refuse) => Column,
): Operand {
  const { name: label } = field.column
  const prepare: Operand['prepare'] = ([column], refuse) => change(column!, (row, reason) => refuse(row, reason, label))
  return { name: field.slot.name + form, label, type, inputs: [field.slot], prepare }
}

/** For a slot that stays in SQL. */
export function slotOperand(slot: Slot, label: string): Operand {
  return { name: slot.name, label, type: slot.type, inputs: [slot] }
}

const asItIs = ({ slot, column }: Field): Operand => slotOperand(slot, column.name)

/** Its canonical text. */
export function textOperand(field: Field): Operand {
  if (field.slot.type.kind === 'text' && field.slot.staysInSql) return asItIs(field)
  return operand(field, 'text', TEXT, (column, refuse) => checked(toTextColumn(column), refuse))
}

/** The digits of a wide decimal, which a cast to `to` will not round. */
export function digitsOperand(field: Field, to: DecimalType): Operand {
  return operand(field, 'digits', field.slot.type, (column, refuse) => {
    const { data, offsets, length } = column
    for (let row = 0; row < length; row++) {
      let [start, end] = [offsets[row]!, offsets[row + 1]!]
      if (data[start] === MINUS) start++
      let point = start
      while (point < end && data[point] !== POINT) point++
      while (end > point && data[end - 1] === ZERO) end--
      if (point - start > to.precision - to.scale || end - point - 1 > to.scale)
        refuse(row, beyondReason(textAt(column, row), to))
    }
    return checked(column, refuse)
  })
}

/** The column in its computing type. Rows that this would change are refused. */
export function forComputing(column: Column, zone: TimeZone, refuse: Refuse): Column {
  const type = computingType(column.type)
  if (typeText(type) === typeText(column.type)) return checked(column, refuse)
  const misfit = (row: number): void => refuse(row, beyondReason(textAt(column, row), type))
  return checked(cast(column, type, { zone, round: false, misfit }), refuse)
}

export function valueOperand(field: Field, zone: TimeZone): Operand {
  if (field.slot.staysInSql) return asItIs(field)
  return operand(field, 'value', computingType(field.slot.type), (column, refuse) => forComputing(column, zone, refuse))
}

/** A time with nanoseconds, taken down or up to a microsecond. */
export function microsOperand(field: Field, way: 'down' | 'up'): Operand {
  const type = computingType(field.slot.type)
  return operand(field, way, type, (given, refuse) => {
    const { nanos } = given
    const column = checked(makeColumn({ ...given, type, nanos: undefined }), refuse)
    if (way === 'down' || !nanos) return column
    const data = new Uint8Array(column.data)
    const view = viewOf(data)
    for (let row = 0; row < column.length; row++)
      if (nanos[row] !== 0) view.setBigInt64(row * 8, view.getBigInt64(row * 8, true) + 1n, true)
    return makeColumn({ ...column, data })
  })
}

/** What `microsOperand` takes off. */
export function nanosOperand(field: Field): Operand {
  const type: LogicalType = { kind: 'int', bits: 16 }
  return operand(field, 'nanos', type, ({ length, nanos }) =>
    makeColumn({
      type,
      length,
      data: new Uint8Array(nanos ? new Uint16Array(nanos).buffer : new ArrayBuffer(2 * length)),
    }),
  )
}

/** NULL where the column is, for any value at all. */
export function presenceOperand(field: Field): Operand {
  if (field.slot.staysInSql) return asItIs(field)
  const type: LogicalType = { kind: 'boolean' }
  return operand(field, 'presence', type, ({ length, validity: given, outliers }) => {
    const validity = given && new Uint8Array(given)
    for (const [row, text] of outliers ?? []) if (!ALL_ZERO_DATE.test(text)) setBit(validity!, row)
    return makeColumn({ type, length, validity, data: newBitmap(length) })
  })
}

/** -1, 0 or 1 as the field is less than, equal to or greater than another, or than a column of one row. */
export function signOperand(field: Field, other: Field | Column, zone: TimeZone): Operand {
  const type: LogicalType = { kind: 'int', bits: 8 }
  const labels = [field, other].map((side) => ('slot' in side ? side.column.name : field.column.name))
  const prepare: Operand['prepare'] = ([a, given], refuse) => {
    const isWidened = given && a!.type.kind === 'numeric'
    const b = isWidened
      ? cast(given, { kind: 'numeric' }, { zone, round: false, misfit: () => {} })
      : (given ?? (other as Column))
    const { length } = a!
    const [compare, signs, validity] = [comparer(a!, b), new Int8Array(length), newBitmap(length)]
    /** 0 for an ordinary value, and NaN for NULL. */
    const rank = (column: Column, row: number, side: number): number => {
      const text = column.outliers?.get(row)
      if (text === undefined || ALL_ZERO_DATE.test(text)) return isPresent(column.validity, row) ? 0 : Number.NaN
      if (!/^-?infinity$/i.test(text)) refuse(row, beyondReason(text, computingType(column.type)), labels[side])
      return text.startsWith('-') ? -1 : 1
    }
    for (let row = 0; row < length; row++) {
      const rowOfB = given ? row : 0
      const [x, y] = [rank(a!, row, 0), given ? rank(b, row, 1) : 0]
      if (Number.isNaN(x + y)) continue
      setBit(validity, row)
      signs[row] = Math.sign(x === 0 && y === 0 ? compare(row, rowOfB) : x - y)
    }
    return makeColumn({ type, length, validity, data: new Uint8Array(signs.buffer) })
  }
  const inputs = 'slot' in other ? [field.slot, other.slot] : [field.slot]
  return { name: newSlot(type).name, label: field.column.name, type, inputs, prepare }
}
