// Batches as JSON objects, with no string made per value.
import { copyBytes, isNested, isPresent, toTextColumn, viewOf, type Batch, type Column } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'

const QUOTE = 0x22
const NULL_WORD = 0x6c6c756e
const LONGEST_ESCAPE = 6
const ESCAPED = Array.from({ length: 256 }, (_, byte) => {
  const escape = JSON.stringify(String.fromCharCode(byte)).slice(1, -1)
  return escape.length > 1 ? Buffer.from(escape) : undefined
})
const NEEDS_ESCAPE = Uint8Array.from(ESCAPED, (escape) => (escape ? 1 : 0))

interface Member {
  /** The key, with what goes before and after it. */
  readonly key: DataView
  readonly keyLength: number
  readonly texts: Column
  readonly view: DataView
  /** `number` is bare too, unless it is NaN or infinite. */
  readonly form: 'bare' | 'number' | 'string'
  readonly escapes: number
  readonly outliers: Column['outliers']
}

function countEscapes(data: Uint8Array): number {
  let count = 0
  for (let at = 0; at < data.length; at++) count += NEEDS_ESCAPE[data[at]!]!
  return count
}

/** In JSON text, a line break can only be white space. */
function onOneLine(data: Uint8Array): Uint8Array {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length)
  if (!bytes.includes(0x0a) && !bytes.includes(0x0d)) return data
  return data.map((byte) => (byte === 0x0a || byte === 0x0d ? 0x20 : byte))
}

function memberOf(key: Uint8Array, column: Column): Member {
  const { type, outliers } = column
  const { kind } = type
  const isJson = kind === 'json' || isNested(type)
  const given = toTextColumn(column)
  const texts = isJson ? { ...given, data: onOneLine(given.data) } : given
  const isNumber = kind === 'int' || kind === 'float' || kind === 'decimal' || kind === 'numeric'
  const form = isJson || kind === 'boolean' ? 'bare' : isNumber ? 'number' : 'string'
  const escapes = kind === 'text' || kind === 'binary' || outliers ? countEscapes(texts.data) : 0
  return { key: viewOf(key), keyLength: key.length, texts, view: viewOf(texts.data), form, escapes, outliers }
}

function writeEscaped(out: Uint8Array, first: number, data: Uint8Array, start: number, end: number): number {
  let to = first
  for (let at = start; at < end; at++) {
    const byte = data[at]!
    if (NEEDS_ESCAPE[byte] === 0) out[to++] = byte
    else for (const own of ESCAPED[byte]!) out[to++] = own
  }
  return to
}

function writeValue({ bytes, view: to }: ByteBuffer, first: number, member: Member, row: number): number {
  const { data, offsets, validity } = member.texts
  if (!isPresent(validity, row)) {
    to.setInt32(first, NULL_WORD, true)
    return first + 4
  }
  const start = offsets[row]!
  const end = offsets[row + 1]!
  const isBare =
    member.form === 'number' ? data[end - 1]! <= 0x39 : member.form === 'bare' && !member.outliers?.has(row)
  if (isBare) {
    copyBytes(member.view, start, to, first, end - start)
    return first + end - start
  }
  bytes[first] = QUOTE
  let at = first + 1 + end - start
  if (member.escapes === 0) copyBytes(member.view, start, to, first + 1, end - start)
  else at = writeEscaped(bytes, first + 1, data, start, end)
  bytes[at] = QUOTE
  return at + 1
}

/**
 * Makes an encoder that gives each row as one object, with `before` and `after` it. Numbers keep every digit, and what
 * JSON has no word for (NaN, dates, bytes) is a string of its canonical text.
 */
export function objectEncoder(names: readonly string[], before: string, after: string): (batch: Batch) => Uint8Array {
  const keys = names.map((name, i) => Buffer.from(`${i === 0 ? `${before}{` : ','}${JSON.stringify(name)}:`))
  const ending = Buffer.from(`${names.length === 0 ? `${before}{` : ''}}${after}`)
  const out = new ByteBuffer()
  return ({ length, columns }) => {
    const members = columns.map((column, i) => memberOf(keys[i]!, column))
    const most = ({ keyLength, texts, escapes }: Member): number =>
      length * (keyLength + 4) + texts.data.length + escapes * LONGEST_ESCAPE
    out.reserve(members.reduce((sum, member) => sum + most(member), length * ending.length))
    let at = 0
    for (let row = 0; row < length; row++) {
      for (const member of members) {
        copyBytes(member.key, 0, out.view, at, member.keyLength)
        at = writeValue(out, at + member.keyLength, member, row)
      }
      for (let i = 0; i < ending.length; i++) out.bytes[at++] = ending[i]!
    }
    out.length = at
    return out.take()
  }
}

export function jsonLinesEncoder(names: readonly string[]): (batch: Batch) => Uint8Array {
  return objectEncoder(names, '', '\n')
}
