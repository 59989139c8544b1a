// Limits on the length and content of text and bytes.
import {
  comparer,
  isPresent,
  makeColumn,
  newBitmap,
  parseNumber,
  readJson,
  sameNumber,
  textColumn,
  textsOf,
  writeJson,
} from '@penstock/core'
import type { Column, Conversion, Misfit } from '@penstock/core'

const SPACE = 0x20
function asBuffer({ data }: Column): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.length)
}

export function flagTexts(column: Column, why: Misfit, how: Conversion, isBad: (text: string) => boolean): void {
  for (const [row, text] of textsOf(column).entries()) if (text !== null && isBad(text)) how.misfit(row, why)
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
export function trimmed(column: Column, how: Conversion): Column {
  const { data, offsets } = column
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row + 1]!
    if (end > offsets[row]! && data[end - 1] === SPACE) return asStored(column, how, withoutTrailingSpaces)
  }
  return column
}

/** For a time or a span that travels as text. */
export function withDecimals(column: Column, decimals: number, how: Conversion): Column {
  const cut = (fraction: string): string =>
    /[1-9]/.test(fraction.slice(decimals + 1)) ? fraction.slice(0, decimals && decimals + 1) : fraction
  return asStored(column, how, (text) => text.replace(/(?<=:\d\d)\.\d+/, cut))
}

/** Gives a label's place, or -1. MySQL's catalog shows a label's four-byte characters as "?". */
export function labelFinder(labels: readonly string[]): (text: string) => number {
  const places = new Map(labels.map((label, place) => [label, place]))
  return (text) => places.get(text) ?? places.get(text.replace(/[\u{10000}-\u{10ffff}]/gu, '?')) ?? -1
}

/** A set keeps each member once, in the order of its definition. */
export function asSets(column: Column, members: readonly string[], how: Conversion): Column {
  const placeOf = labelFinder(members)
  return asStored(column, how, (text, row) => {
    const given = [...new Set(text.split(','))]
    if (given.some((member) => placeOf(member) < 0)) how.misfit(row, 'unknown-label')
    return given.sort((a, b) => placeOf(a) - placeOf(b)).join(',')
  })
}

export function checkNul(column: Column, how: Conversion): void {
  if (column.type.kind !== 'json') {
    if (asBuffer(column).includes(0)) flagTexts(column, 'nul-character', how, (text) => text.includes('\0'))
  } else if (asBuffer(column).includes('\\u0000')) {
    flagTexts(column, 'nul-character', how, (text) => text.replaceAll('\\\\', '').includes('\\u0000'))
  }
}

export function checkReserved(column: Column, characters: string, how: Conversion): void {
  const found = Array.from(characters).filter((character) => asBuffer(column).includes(character))
  if (found.length > 0)
    flagTexts(column, 'reserved-character', how, (text) => found.some((character) => text.includes(character)))
}

/** Such columns name devices, so most rows repeat a value that was just seen. */
export function checkRefused(column: Column, pattern: string, how: Conversion): void {
  const { length, offsets, validity } = column
  const [refused, bytes, compare] = [new RegExp(pattern, 'iu'), asBuffer(column), comparer(column, column)]
  let passed = -1
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row) || (passed >= 0 && compare(row, passed) === 0)) continue
    if (refused.test(bytes.toString('utf8', offsets[row], offsets[row + 1]))) how.misfit(row, 'refused')
    else passed = row
  }
}

export function withoutNullTexts(column: Column, nullTexts: readonly string[], how: Conversion): Column {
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

export function checkJsonNumbers(column: Column, how: Conversion): void {
  const suspect = /[\d.]{16}|\d[eE][+-]?\d{3}/
  if (how.round || !suspect.test(asBuffer(column).toString('latin1'))) return
  flagTexts(column, 'long-json-number', how, (text) => {
    let kept = true
    if (suspect.test(text)) writeJson(readJson(text) ?? null, (number) => String((kept &&= isKeptByDouble(number))))
    return !kept
  })
}

export function checkLeadingZeros(column: Column, how: Conversion): void {
  flagTexts(column, 'leading-zeros', how, (text) => /^\s*[+-]?0\d+(?:\.\d*)?\s*$/.test(text))
}
