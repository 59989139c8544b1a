import { makeColumn, newBitmap, setBit, viewOf, widthOf, withOutliers, type Column } from '../batch/column.ts'
import type { OutlierKind } from '../schema.ts'
import { intRange, isNested, isTemporal, type LogicalType } from '../types.ts'
import { jsonToLiteral } from './array-text.ts'
import { decimalText, parseNumber, sameNumber, unscaled } from './decimal-text.ts'
import { floatText } from './format.ts'
import { readJson } from './json.ts'
import type { Conversion, Misfit } from './misfit.ts'
import { parseNested } from './parse-nested.ts'
import { parseDateTime, parseDuration } from './parse-time.ts'
import { keptNanos, storeTime } from './store-time.ts'
import { bytesColumn, textColumn } from './text.ts'

type Texts = readonly (string | null)[]
type Kind<Name extends LogicalType['kind']> = Extract<LogicalType, { kind: Name }>

const NON_FINITE = /^(?:nan|[+-]?inf(?:inity)?)$/i
const encoder = new TextEncoder()

export function outlierKind(text: string): OutlierKind {
  if (NON_FINITE.test(text)) return 'non-finite'
  return /^[[{]/.test(text) ? 'shaped-array' : 'invalid-date'
}

function nonFinite(text: string): number {
  if (/^nan/i.test(text)) return Number.NaN
  return text.startsWith('-') ? -Infinity : Infinity
}

/** An SQL literal stays one, and nested JSON lists become one, unless the elements are JSON themselves. */
function shapedArray(text: string, element: LogicalType): string | undefined {
  if (/^(?:\{|\[-?\d+:)/.test(text)) return text
  const nested = element.kind !== 'json' && /^\s*\[\s*\[/.test(text) ? readJson(text) : undefined
  return nested === undefined ? undefined : jsonToLiteral(nested, element)
}

/** The outlier that this text is in a column of `type`, in its usual spelling. */
function outlierText(text: string, type: LogicalType): string | undefined {
  const { kind } = type
  if (kind === 'decimal' || kind === 'numeric') return NON_FINITE.test(text) ? String(nonFinite(text)) : undefined
  if (kind === 'array') return isNested(type.element) ? undefined : shapedArray(text, type.element)
  if (kind !== 'date' && kind !== 'timestamp' && kind !== 'instant') return undefined
  if (/^-?infinity$/i.test(text)) return text.toLowerCase()
  return /^\d{4}-(?:00-\d\d|\d\d-00)(?: [\d:.]+)?$/.test(text) ? text : undefined
}

function hexBytes(hex: string): Uint8Array {
  return Uint8Array.from({ length: hex.length / 2 }, (_, i) => Number.parseInt(hex.slice(2 * i, 2 * i + 2), 16))
}

function storeFloat(
  view: DataView,
  row: number,
  { bits }: Kind<'float'>,
  text: string,
  round: boolean,
): Misfit | undefined {
  const number = parseNumber(text)
  if (!number && !NON_FINITE.test(text)) return 'unreadable'
  const wide = number ? Number(text) : nonFinite(text)
  const value = bits === 32 ? Math.fround(wide) : wide
  if (bits === 32) view.setFloat32(row * 4, value, true)
  else view.setFloat64(row * 8, value, true)
  if (!number) return undefined
  if (!Number.isFinite(value)) return 'out-of-range'
  const same = (width: 32 | 64): boolean => sameNumber(number, parseNumber(floatText(value, width)))
  return round || same(bits) || same(64) ? undefined : 'needs-rounding'
}

function exactUnits(
  text: string,
  scale: number,
  [min, max]: readonly [bigint, bigint],
  round: boolean,
): bigint | Misfit {
  const number = parseNumber(text)
  if (!number) return 'unreadable'
  if (number.units !== 0n && number.exponent + scale < 0 && !round) return 'needs-rounding'
  const units = unscaled(number, scale)
  return units < min || units > max ? 'out-of-range' : units
}

function digitsRange(precision: number): [bigint, bigint] {
  const limit = 10n ** BigInt(precision) - 1n
  return [-limit, limit]
}

function storeFixed(
  view: DataView,
  nanos: Uint16Array | undefined,
  row: number,
  type: LogicalType,
  text: string,
  how: Conversion,
): Misfit | undefined {
  switch (type.kind) {
    case 'boolean':
      if (/^(?:true|t|yes|y|1)$/i.test(text)) view.setUint8(row >> 3, view.getUint8(row >> 3) | (1 << (row & 7)))
      else if (!/^(?:false|f|no|n|0)$/i.test(text)) return 'unreadable'
      return undefined
    case 'float':
      return storeFloat(view, row, type, text, how.round)
    case 'int':
    case 'decimal': {
      const [scale, range] = type.kind === 'int' ? [0, intRange(type)] : [type.scale, digitsRange(type.precision)]
      const units = exactUnits(text, scale, range, how.round)
      if (typeof units === 'string') return units
      const width = widthOf(type)
      for (let i = 0; i < width; i++) view.setUint8(row * width + i, Number((units >> BigInt(8 * i)) & 0xffn))
      return undefined
    }
    case 'uuid': {
      const hex = text.replaceAll('-', '')
      if (!/^[\da-f]{32}$/i.test(hex)) return 'unreadable'
      for (const [i, byte] of hexBytes(hex).entries()) view.setUint8(row * 16 + i, byte)
      return undefined
    }
    case 'date':
    case 'time':
    case 'timestamp':
    case 'instant':
    case 'duration': {
      const moment = type.kind === 'time' || type.kind === 'duration' ? parseDuration(text) : parseDateTime(text)
      if (!moment) return 'unreadable'
      const kept = keptNanos(moment.nanos, type)
      if ((moment.cut || kept !== moment.nanos) && !how.round) return 'needs-rounding'
      if (nanos) nanos[row] = kept
      return storeTime(view, row, type, moment.seconds, moment.micros, moment.zoned, how)
    }
    default:
      return 'unreadable'
  }
}

function numericText(
  text: string,
  { precision, scale = 0 }: Kind<'numeric'>,
  round: boolean,
): string | { why: Misfit } {
  if (precision !== undefined) {
    const units = exactUnits(text, scale, digitsRange(precision), round)
    return typeof units === 'string' ? { why: units } : decimalText(units, scale)
  }
  if (/^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text)) return text.replace(/^-(?=[0.]+$)/, '')
  const number = parseNumber(text)
  return number ? decimalText(number.units, -number.exponent) : { why: 'unreadable' }
}

function variableBytes(text: string, type: LogicalType, round: boolean): Uint8Array | Misfit {
  if (type.kind === 'binary' && /^\\x[\da-f]*$/i.test(text) && text.length % 2 === 0) return hexBytes(text.slice(2))
  if (type.kind === 'bits' && !/^[01]*$/.test(text)) return 'unreadable'
  if (type.kind === 'json' && readJson(text) === undefined) return 'unreadable'
  const canonical = type.kind === 'numeric' ? numericText(text, type, round) : text
  return typeof canonical === 'string' ? encoder.encode(canonical) : canonical.why
}

function parseValues(texts: Texts, type: LogicalType, how: Conversion): Partial<Column> {
  if (isNested(type)) return parseNested(texts, type, how, parseColumn)
  if (type.kind === 'boolean' || widthOf(type) > 0) {
    const data = type.kind === 'boolean' ? newBitmap(texts.length) : new Uint8Array(texts.length * widthOf(type))
    const view = viewOf(data)
    const nanos = isTemporal(type) && type.precision > 6 ? new Uint16Array(texts.length) : undefined
    for (const [row, text] of texts.entries()) {
      const why = text === null ? undefined : storeFixed(view, nanos, row, type, text.trim(), how)
      if (why) how.misfit(row, why)
    }
    return { data, nanos }
  }
  const values = texts.map((text, row) => {
    const bytes = text === null ? null : variableBytes(text, type, how.round)
    if (typeof bytes !== 'string') return bytes
    how.misfit(row, bytes)
    return null
  })
  return bytesColumn(values, type)
}

/** Reads canonical text, and its plain variants, exactly: what would change a value is a misfit. */
export function parseColumn(texts: Texts, type: LogicalType, how: Conversion): Column {
  if (type.kind === 'text') return textColumn(texts, type)
  const outliers = new Map<number, string>()
  const validity = newBitmap(texts.length)
  const plain = texts.map((text, row) => {
    if (text === null) return null
    setBit(validity, row)
    const outlier = outlierText(text, type)
    if (outlier !== undefined) outliers.set(row, outlier)
    return outlier === undefined ? text : null
  })
  return withOutliers(makeColumn({ ...parseValues(plain, type, how), type, length: texts.length, validity }), outliers)
}
