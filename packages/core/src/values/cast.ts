// A column to another logical type. The pairs that default mappings make have loops of their own; every other
// pair goes through canonical text, which is exact and slower.
import { bitAt, holdsText, isPresent, makeColumn, retype, viewOf, widthOf, type Column } from '../batch/column.ts'
import { entryType, intRange, isNested, isTicks, type DecimalType, type IntType, type LogicalType } from '../types.ts'
import { literalToJson } from './array-text.ts'
import { SECONDS_PER_DAY } from './calendar.ts'
import { Magnitude } from './magnitude.ts'
import { microsAt, secondsAt } from './micros.ts'
import type { Conversion } from './misfit.ts'
import { forElements } from './parse-nested.ts'
import { outlierKind, parseColumn } from './parse.ts'
import { keptNanos, storeTime, type TimeType } from './store-time.ts'
import { instantsFromTicks, TICKS, ticksOf } from './ticks.ts'
import { textColumn, textsOf, toTextColumn } from './text.ts'

export type Exact = IntType | DecimalType

const magnitude = new Magnitude()

export const isExact = (type: LogicalType): type is Exact => type.kind === 'int' || type.kind === 'decimal'
export const isDated = (type: LogicalType): type is TimeType =>
  type.kind === 'date' || type.kind === 'timestamp' || type.kind === 'instant'
export const isSpan = (type: LogicalType): type is TimeType => type.kind === 'time' || type.kind === 'duration'
export const scaleOf = (type: Exact): number => (type.kind === 'int' ? 0 : type.scale)

/** The least and greatest whole part. */
function wholeRange(type: Exact): readonly [bigint, bigint] {
  if (type.kind === 'int') return intRange(type)
  const most = 10n ** BigInt(Math.max(type.precision - type.scale, 0)) - 1n
  return [-most, most]
}

export function holdsRangeOf(to: Exact, from: Exact): boolean {
  const [[least, most], [min, max]] = [wholeRange(to), wholeRange(from)]
  return least <= min && max <= most
}

function emptyLike(column: Column, type: LogicalType): Column {
  return makeColumn({ ...column, type, data: new Uint8Array(column.length * widthOf(type)) })
}

function widen(column: Column, from: Exact, to: Exact): Column {
  const [fromWidth, toWidth] = [widthOf(from), widthOf(to)]
  const extraDigits = scaleOf(to) - scaleOf(from)
  if (fromWidth === toWidth && extraDigits === 0) return retype(column, to)
  const result = emptyLike(column, to)
  const [source, target] = [viewOf(column.data), viewOf(result.data)]
  const unsigned = from.kind === 'int' && from.unsigned === true
  for (let row = 0; row < column.length; row++) {
    magnitude.load(source, row * fromWidth, fromWidth, unsigned)
    for (let i = 0; i < extraDigits; i++) magnitude.append(10, 0)
    magnitude.store(target, row * toWidth, toWidth)
  }
  return result
}

/** To a narrower integer. Rows of a wider column usually fit, so this too is a loop rather than text. */
function narrowInteger(column: Column, from: IntType, to: IntType, how: Conversion): Column {
  const [fromWidth, toWidth] = [widthOf(from), widthOf(to)]
  const [min, max] = intRange(to).map(Number) as [number, number]
  const result = emptyLike(column, to)
  const [source, target] = [viewOf(column.data), viewOf(result.data)]
  for (let row = 0; row < column.length; row++) {
    if (!isPresent(column.validity, row)) continue
    magnitude.load(source, row * fromWidth, fromWidth, from.unsigned === true)
    const value = magnitude.negative ? -magnitude.small : magnitude.small
    // Between the two 64-bit types, exactly the values with the top bit set do not fit.
    const fits = magnitude.isSmall ? value >= min && value <= max : toWidth === 8 && source.getInt8(row * 8 + 7) >= 0
    if (fits) magnitude.store(target, row * toWidth, toWidth)
    else how.misfit(row, 'out-of-range')
  }
  return result
}

function booleansAsBytes(column: Column): Column {
  const result = emptyLike(column, { kind: 'int', bits: 8 })
  for (let row = 0; row < column.length; row++) result.data[row] = bitAt(column.data, row) ? 1 : 0
  return result
}

/** Both sides of the division are exact, so its result is the nearest double. Undefined if a value has over 15 digits. */
function exactAsDoubles(column: Column, from: Exact, to: LogicalType): Column | undefined {
  if (scaleOf(from) > 15 || column.outliers) return undefined
  const result = emptyLike(column, to)
  const [source, target, width, unit] = [viewOf(column.data), viewOf(result.data), widthOf(from), 10 ** scaleOf(from)]
  const unsigned = from.kind === 'int' && from.unsigned === true
  for (let row = 0; row < column.length; row++) {
    magnitude.load(source, row * width, width, unsigned)
    if (!magnitude.isSmall || magnitude.small >= 1e15) return undefined
    target.setFloat64(row * 8, (magnitude.negative ? -magnitude.small : magnitude.small) / unit, true)
  }
  return result
}

function widenFloats(column: Column, to: LogicalType): Column {
  const result = emptyLike(column, to)
  const [source, target] = [viewOf(column.data), viewOf(result.data)]
  for (let row = 0; row < column.length; row++) target.setFloat64(row * 8, source.getFloat32(row * 4, true), true)
  return result
}

function withKeptNanos(column: Column, to: TimeType, how: Conversion): Column {
  if (!column.nanos || (to.kind !== 'date' && to.precision === 9)) return column
  const nanos = column.nanos.map((given, row) => {
    const kept = given && keptNanos(given, to)
    if (kept !== given && !how.round && isPresent(column.validity, row)) how.misfit(row, 'needs-rounding')
    return kept
  })
  return makeColumn({ ...column, nanos: to.kind !== 'date' && to.precision > 6 ? nanos : undefined })
}

function castTimes(given: Column, from: TimeType, to: TimeType, how: Conversion): Column {
  const column = withKeptNanos(given, to, how)
  const finer =
    from.kind === 'date' || to.kind === 'date' ? from.kind === to.kind : Math.min(from.precision, 6) <= to.precision
  const sameMeaning = from.kind === to.kind || to.kind === 'duration' || (how.zone.name === 'UTC' && isDated(to))
  if (finer && sameMeaning) return retype(column, to)
  const result = emptyLike(column, to)
  const [source, target] = [viewOf(column.data), viewOf(result.data)]
  const isDate = from.kind === 'date'
  for (let row = 0; row < column.length; row++) {
    if (!isPresent(column.validity, row)) continue
    const seconds = isDate ? source.getInt32(row * 4, true) * SECONDS_PER_DAY : secondsAt(source, row * 8)
    const micros = isDate ? 0 : microsAt(source, row * 8, seconds)
    const why = storeTime(target, row, to, seconds, micros, from.kind === 'instant', how)
    if (why) how.misfit(row, why)
  }
  return result
}

const strictDecoder = new TextDecoder('utf-8', { fatal: true })

function isUtf8(bytes: Uint8Array): boolean {
  try {
    strictDecoder.decode(bytes)
    return true
  } catch {
    return false
  }
}

function bytesAsText(column: Column, how: Conversion): Column {
  const { data, offsets } = column
  const startsInCharacter = (at: number): boolean => at < data.length && (data[at]! & 0xc0) === 0x80
  if (isUtf8(data) && !offsets.some(startsInCharacter)) return retype(column, { kind: 'text' })
  for (let row = 0; row < column.length; row++) {
    if (!isUtf8(data.subarray(offsets[row], offsets[row + 1]))) how.misfit(row, 'not-utf8')
  }
  return retype(column, { kind: 'text' })
}

/** From the canonical text of bytes that are a UUID's own sixteen, or its text. */
function uuidText(bytes: string | null): string | null {
  const hex = bytes?.slice(2) ?? null
  return hex === null || hex.length === 32
    ? hex
    : hex.replace(/../g, (byte) => String.fromCharCode(Number.parseInt(byte, 16)))
}

function integersAsBits(column: Column, to: Extract<LogicalType, { kind: 'bits' }>, how: Conversion): Column {
  const { length = Infinity, fixed } = to
  const digits = textsOf(column).map((text, row) => {
    if (text === null) return null
    const bits = BigInt(text).toString(2)
    if (bits.startsWith('-') || bits.length > length) how.misfit(row, 'out-of-range')
    return fixed ? bits.padStart(length, '0') : bits
  })
  return textColumn(digits, to)
}

function arraysAsJson(column: Column, element: LogicalType, to: LogicalType, how: Conversion): Column {
  if (!column.outliers) return toTextColumn(column, to)
  const outliers = new Map<number, string>()
  for (const [row, literal] of column.outliers) {
    const json = literalToJson(literal, element)
    if (json === undefined && to.kind === 'json') how.misfit(row, 'shaped-array')
    outliers.set(row, json ?? literal)
  }
  return toTextColumn(makeColumn({ ...column, outliers }), to)
}

function holdsEveryNumber(from: LogicalType, to: Extract<LogicalType, { kind: 'numeric' }>): boolean {
  if (to.precision === undefined) return from.kind === 'numeric' || isExact(from)
  return from.kind === 'numeric' && from.scale === to.scale && (from.precision ?? Infinity) <= to.precision
}

/** Undefined where the shapes differ, and only JSON text leads from one to the other. */
function castNested(column: Column, to: LogicalType, how: Conversion): Column | undefined {
  const { type: from, offsets, elements, fields } = column
  if (to.kind === 'json' || to.kind === 'text')
    return from.kind === 'array' ? arraysAsJson(column, from.element, to, how) : toTextColumn(column, to)
  if (from.kind === 'struct' && to.kind === 'struct') {
    const names = [from, to].map((type) => JSON.stringify(type.fields.map(({ name }) => name.toLowerCase())))
    if (names[0] !== names[1]) return undefined
    return makeColumn({ ...column, type: to, fields: fields!.map((field, i) => cast(field, to.fields[i]!.type, how)) })
  }
  if (from.kind !== to.kind || (to.kind !== 'array' && to.kind !== 'map')) return undefined
  const element = to.kind === 'array' ? to.element : entryType(to)
  return makeColumn({ ...column, type: to, elements: cast(elements!, element, forElements(offsets, how)) })
}

/** Outliers stay outliers where the new type has them; `checkLimits` then decides on them. */
export function cast(column: Column, to: LogicalType, how: Conversion): Column {
  const from = column.type
  const nested = isNested(from) ? castNested(column, to, how) : undefined
  if (nested) return nested
  if (from.kind === 'binary' && to.kind === 'uuid') return parseColumn(textsOf(column).map(uuidText), to, how)
  if (from.kind === 'binary') return to.kind === 'binary' ? retype(column, to) : cast(bytesAsText(column, how), to, how)
  if (from.kind === 'uuid' && to.kind === 'binary') {
    return makeColumn({
      ...column,
      type: to,
      offsets: Int32Array.from({ length: column.length + 1 }, (_, row) => row * 16),
    })
  }
  if (to.kind === 'text' || to.kind === 'binary') return toTextColumn(column, to)
  if (from.kind === to.kind && (holdsText(to) ? to.kind !== 'numeric' : to.kind === 'boolean' || to.kind === 'uuid')) {
    return retype(column, to)
  }
  if (to.kind === 'numeric' && holdsEveryNumber(from, to)) {
    return makeColumn({
      ...toTextColumn(makeColumn({ ...column, outliers: undefined }), to),
      outliers: column.outliers,
    })
  }
  if (from.kind === 'boolean' && to.kind !== 'json') return cast(booleansAsBytes(column), to, how)
  if (isExact(from) && isExact(to) && scaleOf(from) <= scaleOf(to) && holdsRangeOf(to, from)) {
    if (!column.outliers || to.kind === 'decimal') return widen(column, from, to)
  }
  if (isTicks(to) && (from.kind === 'int' || (from.kind === 'decimal' && from.scale === 0)))
    return instantsFromTicks(cast(column, TICKS, how), to, how)
  if (isTicks(from) && isExact(to)) return cast(ticksOf(column, from, how), to, how)
  const doubles = isExact(from) && to.kind === 'float' && to.bits === 64 && exactAsDoubles(column, from, to)
  if (doubles) return doubles
  if (from.kind === 'int' && to.kind === 'bits') return integersAsBits(column, to, how)
  if (from.kind === 'int' && to.kind === 'int') return narrowInteger(column, from, to, how)
  if (from.kind === 'float' && to.kind === 'float' && from.bits <= to.bits) {
    return from.bits === to.bits ? column : widenFloats(column, to)
  }
  if ((isDated(from) && isDated(to)) || (isSpan(from) && isSpan(to))) return castTimes(column, from, to, how)
  for (const [row, text] of column.outliers ?? []) {
    if (to.kind !== 'float' && to.kind !== 'decimal' && to.kind !== 'numeric') how.misfit(row, outlierKind(text))
  }
  const texts = textsOf(column)
  const isNumber = isExact(to) || to.kind === 'numeric'
  const values = from.kind === 'bits' && isNumber ? texts.map((bits) => bits && String(BigInt(`0b${bits}`))) : texts
  return parseColumn(values, to, how)
}
