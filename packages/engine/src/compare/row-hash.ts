// 96-bit hashes of rows, a column at a time. Three independent 32-bit lanes keep it in plain integer arithmetic.
import {
  bitAt,
  isNested,
  isPresent,
  parseNumber,
  readJson,
  textColumn,
  textsOf,
  viewOf,
  widthOf,
  writeJson,
  type Column,
} from '@penstock/core'

/** Words per row in an array of hashes. */
export const HASH_WORDS = 3

const NULL_MARK = -1
const OUTLIER_MARK = -2

/** One lane's step. The word is scrambled first, so that no change in it can be undone by one in the next. */
function step(hash: number, word: number, first: number, second: number): number {
  const spread = Math.imul(word, first)
  const mixed = hash ^ Math.imul(spread ^ (spread >>> 15), second)
  return Math.imul((mixed << 13) | (mixed >>> 19), first)
}

const stepA = (hash: number, word: number): number => step(hash, word, 0x9e3779b1, 0x85ebca77)
const stepB = (hash: number, word: number): number => step(hash, (word << 11) | (word >>> 21), 0xc2b2ae3d, 0x27d4eb2f)
const stepC = (hash: number, word: number): number => step(hash, (word << 22) | (word >>> 10), 0x165667b1, 0xcc9e2d51)

/** Mixes a length (or mark), then that many bytes, into the hash at `at`. */
function mix(hashes: Int32Array, at: number, view: DataView, start: number, length: number): void {
  let a = stepA(hashes[at]!, length)
  let b = stepB(hashes[at + 1]!, length)
  let c = stepC(hashes[at + 2]!, length)
  const end = start + length
  for (let i = start; i < end; i += 4) {
    let word = 0
    if (i + 4 <= end) word = view.getInt32(i, true)
    else for (let j = i; j < end; j++) word = (word << 8) | view.getUint8(j)
    a = stepA(a, word)
    b = stepB(b, word)
    c = stepC(c, word)
  }
  hashes[at] = a
  hashes[at + 1] = b
  hashes[at + 2] = c
}

function exactNumber(text: string): string {
  const number = parseNumber(text)
  return number ? `${number.units}e${number.exponent}` : text
}

/** Servers reorder and respell JSON, so it is compared by meaning. A nested value's text is JSON too. */
function canonicalJson(column: Column): Column {
  return textColumn(
    textsOf(column).map((text) => {
      const value = text === null ? undefined : readJson(text)
      return value === undefined ? text : writeJson(value, exactNumber)
    }),
  )
}

const scratch = new DataView(new ArrayBuffer(8))

function mixColumn(hashes: Int32Array, given: Column): void {
  const column = given.type.kind === 'json' || isNested(given.type) ? canonicalJson(given) : given
  const { type, length, validity, data, offsets, outliers, nanos } = column
  const view = viewOf(data)
  const width = widthOf(type)
  const [isFloat, isBoolean] = [type.kind === 'float', type.kind === 'boolean']
  for (let row = 0, at = 0; row < length; row++, at += HASH_WORDS) {
    if (!isPresent(validity, row)) {
      const text = outliers?.get(row)
      mix(hashes, at, view, 0, text === undefined ? NULL_MARK : OUTLIER_MARK)
      if (text !== undefined) mixText(hashes, at, text)
    } else if (isFloat) {
      // Not every server keeps the sign of zero or the bits of a NaN.
      const value = (width === 4 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)) + 0
      scratch.setFloat64(0, value)
      mix(hashes, at, scratch, 0, Number.isNaN(value) ? 0 : 8)
    } else if (isBoolean) mix(hashes, at, view, 0, bitAt(data, row) ? 0 : OUTLIER_MARK)
    else if (width > 0) {
      mix(hashes, at, view, row * width, width)
      if (nanos?.[row]) mix(hashes, at, view, 0, OUTLIER_MARK - nanos[row]!)
    } else mix(hashes, at, view, offsets[row]!, offsets[row + 1]! - offsets[row]!)
  }
}

function mixText(hashes: Int32Array, at: number, text: string): void {
  const bytes = Buffer.from(text)
  mix(hashes, at, viewOf(bytes), 0, bytes.length)
}

function avalanche(hashes: Int32Array): void {
  for (let i = 0; i < hashes.length; i++) {
    let hash = hashes[i]!
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b)
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
    hashes[i] = hash ^ (hash >>> 16)
  }
}

/** Each row's hash over these columns, going on from `earlier` if given. */
export function hashRows(length: number, columns: readonly Column[], earlier?: Int32Array): Int32Array {
  const hashes = earlier?.slice() ?? new Int32Array(length * HASH_WORDS).fill(0x27d4eb2f)
  for (const column of columns) mixColumn(hashes, column)
  avalanche(hashes)
  return hashes
}
