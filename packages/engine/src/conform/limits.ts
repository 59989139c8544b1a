// What a column's type and limits allow. Some servers would cut, round or pad these values and report success.
import { floatText, isPresent, makeColumn, outlierKind, parseColumn, parseNumber, readJson } from '@penstock/core'
import { sameNumber, textColumn, textsOf, viewOf, widthOf, writeJson } from '@penstock/core'
import type { Column, Conversion, Misfit, ValueLimits } from '@penstock/core'
import { forElements } from './cast.ts'

const SPACE = 0x20

function asBuffer({ data }: Column): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.length)
}

function flagTexts(column: Column, why: Misfit, how: Conversion, isBad: (text: string) => boolean): void {
  for (const [row, text] of textsOf(column).entries()) if (text !== null && isBad(text)) how.misfit(row, why)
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

/** A fixed-length text column drops trailing spaces. */
function trimmed(column: Column, how: Conversion): Column {
  const { data, offsets } = column
  let found = false
  for (let row = 0; row < column.length; row++) {
    if (offsets[row + 1] === offsets[row] || data[offsets[row + 1]! - 1] !== SPACE) continue
    found = true
    if (!how.round) how.misfit(row, 'needs-rounding')
  }
  const trim = (text: string): string => text.slice(0, text.split('').findLastIndex((unit) => unit !== ' ') + 1)
  return found
    ? textColumn(
        textsOf(column).map((text) => text && trim(text)),
        column.type,
      )
    : column
}

function checkNul(column: Column, how: Conversion): void {
  if (column.type.kind !== 'json') {
    if (asBuffer(column).includes(0)) flagTexts(column, 'nul-character', how, (text) => text.includes('\0'))
  } else if (asBuffer(column).includes('\\u0000')) {
    flagTexts(column, 'nul-character', how, (text) => text.replaceAll('\\\\', '').includes('\\u0000'))
  }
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

function checkRange(column: Column, range: readonly [string, string], how: Conversion): void {
  const width = widthOf(column.type)
  const ends = viewOf(parseColumn(range, column.type, { ...how, round: true, misfit: () => {} }).data)
  const view = viewOf(column.data)
  for (let row = 0; row < column.length; row++) {
    const outside = isLess(view, row * width, ends, 0, width) || isLess(ends, width, view, row * width, width)
    if (outside && isPresent(column.validity, row)) how.misfit(row, 'out-of-range')
  }
}

/** Reports each value that the column cannot hold. With `round`, the result has them as the target would store them. */
export function checkLimits(given: Column, limits: ValueLimits, how: Conversion): Column {
  let column = given
  const { type } = column
  for (const [row, text] of column.outliers ?? []) {
    const kind = outlierKind(text)
    // A decimal of fixed size holds NaN at most, never an infinity.
    const isEndless = kind === 'non-finite' && text !== 'NaN' && 'scale' in type && type.precision !== undefined
    if (!limits.outliers?.includes(kind) || isEndless) how.misfit(row, kind)
  }
  if (column.elements)
    return makeColumn({ ...column, elements: checkLimits(column.elements, limits, forElements(column, how)) })
  if (type.kind === 'text' && type.fixed) column = trimmed(column, how)
  if (type.kind === 'float' && (limits.finite || limits.decimals !== undefined))
    column = checkedFloats(column, type.bits, limits, how)
  if (column.offsets.length > 0) checkLengths(column, limits, how)
  if (limits.noNul) checkNul(column, how)
  if (limits.range) checkRange(column, limits.range, how)
  if (limits.doubleJsonNumbers) checkJsonNumbers(column, how)
  if (limits.labels) {
    const labels = new Set(limits.labels)
    flagTexts(column, 'unknown-label', how, (text) => !labels.has(text))
  }
  return column
}
