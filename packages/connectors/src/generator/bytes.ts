// Text, bytes, bits, UUIDs and booleans.
import { makeColumn, newBitmap, setBit, viewOf, type LogicalType } from '@penstock/core'
import { drawOffsets, keyOf, word, type Maker } from './random.ts'

export type Stringy = Extract<LogicalType, { kind: 'text' | 'binary' | 'bits' }>

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'
/** What each random byte becomes. */
const SYMBOLS: Readonly<Record<Stringy['kind'], Uint8Array>> = {
  text: Uint8Array.from({ length: 256 }, (_, byte) => LETTERS.charCodeAt(byte % LETTERS.length)),
  binary: Uint8Array.from({ length: 256 }, (_, byte) => byte),
  bits: Uint8Array.from({ length: 256 }, (_, byte) => 0x30 + (byte & 1)),
}

export function randomStrings(type: Stringy, least: number, most: number, seed: number): Maker {
  const symbols = SYMBOLS[type.kind]
  return (rows) => {
    const offsets = drawOffsets(seed, rows, least, most)
    const size = offsets[rows.length]!
    // Each word is written whole, and the next row overwrites what is left of it.
    const data = new Uint8Array(size + 3)
    for (let i = 0; i < rows.length; i++) {
      const key = keyOf(seed, rows[i]!)
      const end = offsets[i + 1]!
      for (let at = offsets[i]!, draw = 0; at < end; at += 4, draw++) {
        const bits = word(key, draw)
        data[at] = symbols[bits & 255]!
        data[at + 1] = symbols[(bits >>> 8) & 255]!
        data[at + 2] = symbols[(bits >>> 16) & 255]!
        data[at + 3] = symbols[bits >>> 24]!
      }
    }
    return makeColumn({ type, length: rows.length, data: data.subarray(0, size), offsets })
  }
}

/** Of version 4. No two rows share the first word, so a column of them can be a key. */
export function randomUuids(seed: number): Maker {
  return (rows) => {
    const data = new Uint8Array(rows.length * 16)
    const view = viewOf(data)
    for (let i = 0, at = 0; i < rows.length; i++, at += 16) {
      const key = keyOf(seed, rows[i]!)
      view.setInt32(at, word(key, 0))
      view.setInt32(at + 4, (word(key, 1) & ~0xf000) | 0x4000)
      view.setInt32(at + 8, (word(key, 2) >>> 2) | 0x80000000)
      view.setInt32(at + 12, word(key, 3))
    }
    return makeColumn({ type: { kind: 'uuid' }, length: rows.length, data })
  }
}

export function randomBooleans(seed: number): Maker {
  return (rows) => {
    const data = newBitmap(rows.length)
    for (let i = 0; i < rows.length; i++) if (word(keyOf(seed, rows[i]!), 0) < 0) setBit(data, i)
    return makeColumn({ type: { kind: 'boolean' }, length: rows.length, data })
  }
}
