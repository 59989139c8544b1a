// What a column's type and limits allow. Some servers would cut, round or pad these values and report success.
import {
  forElements,
  comparer,
  floatText,
  holdsText,
  isDated,
  isPresent,
  makeColumn,
  mapLiteral,
  newBitmap,
  outlierKind,
  parseColumn,
  parseNumber,
  readJson,
  sameNumber,
  SECONDS_PER_DAY,
  secondsAt,
  textColumn,
  textsOf,
  viewOf,
  widthOf,
  writeJson,
} from '@penstock/core'
import type { Column, Conversion, LogicalType, Misfit, ValueLimits } from '@penstock/core'

const SPACE = 0x20
const ZERO = new DataView(new ArrayBuffer(8))

function asBuffer({ data }: Column): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.length)
}

function flagTexts(column: Column, why: Misfit, how: Conversion, isBad: (text: string) => boolean): void {
  for (const [row, text] of textsOf(column).entries()) if (text !== null && isBad(text)) how.misfit(row, why)
}

export function checkLeadingZeros(column: Column, how: Conversion): void {
  flagTexts(column, 'leading-zeros', how, (text) => /^\s*[+-]?0\d+(?:\.\d*)?\s*$/.test(text))
}

function checkLengths(column: Column, limits: ValueLimits, how: Conversion): void {
  const { type, data, offsets, validity } = column
  const most = ('length' in type ? type.length : undefined) ?? Infinity
  const maxBytes = Math.min(limits.maxBytes ?? Infinity, type.kind === 'text' ? Infinity : most)
  const least = type.kind !== 'text' && 'fixed' in type && type.fixed ? most : 0
  if (most === Infinity && maxBytes === Infinity) return
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row + 1]!
    let size = end - offsets[row]!
    if (size < least && isPresent(validity, row)) how.misfit(row, 'too-short')
    if (size > maxBytes) how.misfit(row, 'too-long')
    if (size <= most) continue
    for (let at = offsets[row]!; at < end; at++) if ((data[at]! & 0xc0) === 0x80) size--
    if (size > most) how.misfit(row, 'too-long')
  }
}

/** The column as the target would store it. A value that `store` changes is a misfit, unless it may be rounded. */
function asStored(column: Column, how: Conversion, store: (text: string, row: number) => string): Column {
  const texts = textsOf(column).map((text, row) => {
    const stored = text && store(text, row)
    if (stored !== text && !how.round) how.misfit(row, 'needs-rounding')
    return stored
  })
  return textColumn(texts, column.type)
}

function withoutTrailingSpaces(text: string): string {
  let end = text.length
  while (text[end - 1] === ' ') end--
  return text.slice(0, end)
}

/** A fixed-length text column drops trailing spaces. */
function trimmed(column: Column, how: Conversion): Column {
  const { data, offsets } = column
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row + 1]!
    if (end > offsets[row]! && data[end - 1] === SPACE) return asStored(column, how, withoutTrailingSpaces)
  }
  return column
}

/** For a time or a span that travels as text. */
function withDecimals(column: Column, decimals: number, how: Conversion): Column {
  const cut = (fraction: string): string =>
    /[1-9]/.test(fraction.slice(decimals + 1)) ? fraction.slice(0, decimals && decimals + 1) : fraction
  return asStored(column, how, (text) => text.replace(/(?<=:\d\d)\.\d+/, cut))
}

/** Gives a label's place, or -1. MySQL's catalog shows a label's four-byte characters as "?". */
function labelFinder(labels: readonly string[]): (text: string) => number {
  const places = new Map(labels.map((label, place) => [label, place]))
  return (text) => places.get(text) ?? places.get(text.replace(/[\u{10000}-\u{10ffff}]/gu, '?')) ?? -1
}

/** A set keeps each member once, in the order of its definition. */
function asSets(column: Column, members: readonly string[], how: Conversion): Column {
  const placeOf = labelFinder(members)
  return asStored(column, how, (text, row) => {
    const given = [...new Set(text.split(','))]
    if (given.some((member) => placeOf(member) < 0)) how.misfit(row, 'unknown-label')
    return given.sort((a, b) => placeOf(a) - placeOf(b)).join(',')
  })
}

function checkNul(column: Column, how: Conversion): void {
  if (column.type.kind !== 'json') {
    if (asBuffer(column).includes(0)) flagTexts(column, 'nul-character', how, (text) => text.includes('\0'))
  } else if (asBuffer(column).includes('\\u0000')) {
    flagTexts(column, 'nul-character', how, (text) => text.replaceAll('\\\\', '').includes('\\u0000'))
  }
}

function checkReserved(column: Column, characters: string, how: Conversion): void {
  const found = Array.from(characters).filter((character) => asBuffer(column).includes(character))
  if (found.length > 0)
    flagTexts(column, 'reserved-character', how, (text) => found.some((character) => text.includes(character)))
}

/** Such columns name devices, so most rows repeat a value that was just seen. */
function checkRefused(column: Column, pattern: string, how: Conversion): void {
  const { length, offsets, validity } = column
  const [refused, bytes, compare] = [new RegExp(pattern, 'iu'), asBuffer(column), comparer(column, column)]
  let passed = -1
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row) || (passed >= 0 && compare(row, passed) === 0)) continue
    if (refused.test(bytes.toString('utf8', offsets[row], offsets[row + 1]))) how.misfit(row, 'refused')
    else passed = row
  }
}

function withoutNullTexts(column: Column, nullTexts: readonly string[], how: Conversion): Column {
  const { length, offsets, validity } = column
  const bytes = asBuffer(column)
  let kept: Uint8Array | undefined
  for (const word of nullTexts.map((text) => Buffer.from(text))) {
    for (let row = 0; row < length; row++) {
      const [start, end] = [offsets[row]!, offsets[row + 1]!]
      if (end - start !== word.length || (end > start && bytes[start] !== word[0])) continue
      if (!isPresent(validity, row) || word.compare(bytes, start, end) !== 0) continue
      if (!how.round) how.misfit(row, 'reads-as-null')
      kept ??= validity?.slice() ?? newBitmap(length).fill(0xff)
      kept[row >> 3]! &= ~(1 << (row & 7))
    }
  }
  return kept ? makeColumn({ ...column, validity: kept }) : column
}

function isKeptByDouble(number: string): boolean {
  const isInteger = /^-?\d{1,20}$/.test(number) && BigInt(number) >= -(2n ** 63n) && BigInt(number) < 2n ** 64n
  return isInteger || sameNumber(parseNumber(number), parseNumber(String(Number(number))))
}

function checkJsonNumbers(column: Column, how: Conversion): void {
  const suspect = /[\d.]{16}|\d[eE][+-]?\d{3}/
  if (how.round || !suspect.test(asBuffer(column).toString('latin1'))) return
  flagTexts(column, 'long-json-number', how, (text) => {
    let kept = true
    if (suspect.test(text)) writeJson(readJson(text) ?? null, (number) => String((kept &&= isKeptByDouble(number))))
    return !kept
  })
}

function checkedFloats(column: Column, bits: 32 | 64, { finite, decimals }: ValueLimits, how: Conversion): Column {
  const data = decimals === undefined ? column.data : column.data.slice()
  const view = viewOf(data)
  for (let row = 0; row < column.length; row++) {
    const value = bits === 32 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)
    if (!Number.isFinite(value)) {
      if (finite) how.misfit(row, 'non-finite')
    } else if (decimals !== undefined) {
      const rounded = Number(Number(floatText(value, bits)).toFixed(decimals))
      if (!how.round && (bits === 32 ? Math.fround(rounded) : rounded) !== value) how.misfit(row, 'needs-rounding')
      if (bits === 32) view.setFloat32(row * 4, rounded, true)
      else view.setFloat64(row * 8, rounded, true)
    }
  }
  return makeColumn({ ...column, data })
}

/** Whether the signed integer at `a` is less than that at `b`. */
export function isLess(a: DataView, atA: number, b: DataView, atB: number, width: number): boolean {
  if (width === 2) return a.getInt16(atA, true) < b.getInt16(atB, true)
  const [highA, highB] = [a.getInt32(atA + width - 4, true), b.getInt32(atB + width - 4, true)]
  return highA === highB && width === 8 ? a.getUint32(atA, true) < b.getUint32(atB, true) : highA < highB
}

/** A nested column's limits reach all its leaves, but a range is only for those of its own kind. */
function isRangeOf([least]: readonly [string, string], type: LogicalType): boolean {
  return widthOf(type) > 0 && isDated(type) === /^\d+-/.test(least) && type.kind !== 'uuid'
}

function checkRange(column: Column, range: readonly [string, string], orZero: boolean, how: Conversion): void {
  const width = widthOf(column.type)
  const ends = viewOf(parseColumn(range, column.type, { ...how, round: true, misfit: () => {} }).data)
  const view = viewOf(column.data)
  for (let row = 0; row < column.length; row++) {
    const at = row * width
    if (!isLess(view, at, ends, 0, width) && !isLess(ends, width, view, at, width)) continue
    const isZero = orZero && !isLess(view, at, ZERO, 0, width) && !isLess(ZERO, 0, view, at, width)
    if (!isZero && isPresent(column.validity, row)) how.misfit(row, 'out-of-range')
  }
}

function checkGap({ type, length, data, validity }: Column, gap: readonly [string, string], how: Conversion): void {
  const ends = viewOf(parseColumn(gap, { kind: 'timestamp', precision: 6 }, how).data)
  const [from, to] = [0, 8].map((at) => secondsAt(ends, at) / SECONDS_PER_DAY) as [number, number]
  const view = viewOf(data)
  for (let row = 0; row < length; row++) {
    const isOutside =
      type.kind === 'date'
        ? view.getInt32(row * 4, true) < from || view.getInt32(row * 4, true) > to
        : isLess(ends, 8, view, row * 8, 8) || isLess(view, row * 8, ends, 0, 8)
    if (!isOutside && isPresent(validity, row)) how.misfit(row, 'out-of-range')
  }
}

function checkOutliers({ type, outliers }: Column, limits: ValueLimits, how: Conversion): void {
  for (const [row, text] of outliers ?? []) {
    const kind = outlierKind(text)
    // A decimal of fixed size holds NaN at most, never an infinity.
    const isEndless = kind === 'non-finite' && text !== 'NaN' && 'scale' in type && type.precision !== undefined
    if (!limits.outliers?.includes(kind) || isEndless) how.misfit(row, kind)
  }
}

/** The elements of an array of any shape follow the rules of their type. */
function checkedArrays(column: Column, elements: Column, limits: ValueLimits, how: Conversion): Column {
  const outliers = new Map<number, string>()
  for (const [row, literal] of column.outliers ?? []) {
    const inRow: Conversion = { ...how, misfit: (_, why) => how.misfit(row, why) }
    const checked = (items: (string | null)[]): Column =>
      checkLimits(parseColumn(items, elements.type, inRow), limits, inRow)
    outliers.set(
      row,
      mapLiteral(literal, (items) => textsOf(checked(items))),
    )
  }
  return makeColumn({ ...column, outliers, elements: checkLimits(elements, limits, forElements(column.offsets, how)) })
}

/** Reports each value that the column cannot hold. With `round`, the result has them as the target would store them. */
export function checkLimits(given: Column, limits: ValueLimits, how: Conversion): Column {
  let column = given
  const { type } = column
  const { decimals, labels, members, range } = limits
  checkOutliers(column, limits, how)
  if (limits.nullTexts && holdsText(type)) column = withoutNullTexts(column, limits.nullTexts, how)
  if (column.elements) return checkedArrays(column, column.elements, limits, how)
  if (column.fields)
    return makeColumn({ ...column, fields: column.fields.map((field) => checkLimits(field, limits, how)) })
  if (limits.reservedCharacters && holdsText(type)) checkReserved(column, limits.reservedCharacters, how)
  if (type.kind === 'text' && type.fixed) column = trimmed(column, how)
  if (type.kind === 'text' && decimals !== undefined) column = withDecimals(column, decimals, how)
  if (type.kind === 'float' && (limits.finite || decimals !== undefined)) {
    column = checkedFloats(column, type.bits, limits, how)
  }
  if (members) column = asSets(column, members, how)
  if (column.offsets.length > 0) checkLengths(column, limits, how)
  if (limits.noNul) checkNul(column, how)
  if (range && isRangeOf(range, type)) checkRange(column, range, limits.orZero === true, how)
  if (isDated(type)) for (const gap of limits.gaps ?? []) checkGap(column, gap, how)
  if (limits.doubleJsonNumbers) checkJsonNumbers(column, how)
  if (limits.refuses && holdsText(type)) checkRefused(column, limits.refuses.pattern, how)
  if (labels) {
    const placeOf = labelFinder(labels)
    flagTexts(column, 'unknown-label', how, (text) => placeOf(text) < 0)
  }
  return column
}
