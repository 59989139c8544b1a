// XML on bytes, for the two parts that can be huge: sheets and shared strings. A general parser makes an object and
// several strings for each cell, and is several times slower.
import { isUtf8 } from 'node:buffer'
import { copyBytes } from '@penstock/core'
import type { ByteBuffer } from '../columnar/byte-buffer.ts'
import { writeCodePoint } from '../json/scanner.ts'
import { Unexpected, Window } from '../json/window.ts'
import { unescapeText } from './xml-text.ts'

const LESS = 0x3c
const GREATER = 0x3e
const SLASH = 0x2f
const AMPERSAND = 0x26
const UNDERSCORE = 0x5f
const RETURN = 0x0d
const CDATA = '<![CDATA['
const ENTITIES: ReadonlyMap<string, number> = new Map(
  Object.entries({ amp: 0x26, lt: 0x3c, gt: 0x3e, quot: 0x22, apos: 0x27 }),
)

const withLetter = (code: number, byte: number): number => (Math.imul(code, 131) + byte) & 0x3fffffff

/** What `XmlScanner.tag` gives for a name. An end tag gives its negative. */
export function nameCode(name: string): number {
  return Buffer.from(name).reduce(withLetter, 0)
}

const TEXT_TAG = nameCode('t')
const PHONETIC_TAG = nameCode('rPh')

/** The bytes that end a run of plain text. */
const STOPS = new Uint8Array(256)
for (const byte of [0, LESS, AMPERSAND, UNDERSCORE, RETURN]) STOPS[byte] = 1

export class XmlScanner extends Window {
  /** The last tag closed itself. */
  isEmpty = false
  /** Where the values of its attributes r, s and t start; -1 if it lacks one. */
  r = -1
  s = -1
  t = -1

  /** Passes the next tag, whatever its prefix. */
  tag(): number {
    const { bytes } = this
    let { at } = this
    for (;;) {
      for (; bytes[at] !== LESS; at++) if (bytes[at] === 0) throw new Unexpected(at)
      if (bytes[at + 1] !== 0x21 && bytes[at + 1] !== 0x3f) break
      at = this.#asideEnd(at)
    }
    const closes = bytes[++at] === SLASH
    if (closes) at++
    let code = 0
    let byte = bytes[at]!
    for (; byte > 0x20 && byte !== GREATER && byte !== SLASH; byte = bytes[++at]!) {
      code = byte === 0x3a ? 0 : withLetter(code, byte)
    }
    this.r = this.s = this.t = -1
    if (byte !== GREATER) at = this.#attributesEnd(at)
    this.isEmpty = bytes[at - 1] === SLASH
    this.at = at + 1
    return closes ? -code : code
  }

  #attributesEnd(start: number): number {
    const { bytes } = this
    let nameEnd = start
    for (let at = start; ; at++) {
      const byte = bytes[at]!
      if (byte === GREATER) return at
      if (byte === 0x22 || byte === 0x27) {
        if (bytes[nameEnd - 1]! <= 0x20) {
          const letter = bytes[nameEnd]
          if (letter === 0x72) this.r = at + 1
          else if (letter === 0x73) this.s = at + 1
          else if (letter === 0x74) this.t = at + 1
        }
        while (bytes[++at] !== byte) if (bytes[at] === 0) throw new Unexpected(at)
      } else if (byte === 0 || byte === LESS) throw new Unexpected(at)
      else if (byte > 0x20 && byte !== 0x3d) nameEnd = at
    }
  }

  #startsWith(at: number, text: string): boolean {
    if (at + text.length > this.end) throw new Unexpected(this.end)
    return this.bytes.toString('latin1', at, at + text.length) === text
  }

  #after(text: string, from: number): number {
    const found = this.bytes.subarray(0, this.end).indexOf(text, from)
    if (found < 0) throw new Unexpected(this.end)
    return found + text.length
  }

  /** Of a declaration, a comment or CDATA. A document type could define entities, and no workbook has one. */
  #asideEnd(at: number): number {
    if (this.bytes[at + 1] === 0x3f) return this.#after('?>', at)
    if (this.#startsWith(at, '<!--')) return this.#after('-->', at + 4)
    if (this.#startsWith(at, CDATA)) return this.#after(']]>', at)
    throw new Unexpected(at)
  }

  /** Passes the rest of the element that the last tag opened. */
  skip(code: number): void {
    if (!this.isEmpty) while (this.tag() !== -code);
  }

  #entity(start: number, out: ByteBuffer): number {
    const end = this.#after(';', start)
    const name = this.bytes.toString('latin1', start + 1, Math.min(end - 1, start + 16))
    const code = ENTITIES.get(name) ?? (/^#(?:\d+|x[\da-f]+)$/i.test(name) ? Number(`0${name.slice(1)}`) : Infinity)
    if (code > 0x10ffff || code >> 11 === 0x1b) throw new Unexpected(start)
    out.reserve(4)
    out.length = writeCodePoint(out.bytes, out.length, code)
    return end
  }

  /** Adds the text of the element that the last tag opened to `out`, and passes its end tag. */
  text(code: number, out: ByteBuffer): void {
    if (this.isEmpty) return
    const { bytes } = this
    const first = out.length
    let { at } = this
    let mayBeEscaped = false
    for (;;) {
      const start = at
      while (STOPS[bytes[at]!] === 0) at++
      out.reserve(at - start)
      copyBytes(this.view, start, out.view, out.length, at - start)
      out.length += at - start
      const byte = bytes[at]
      if (byte === LESS) {
        if (bytes[at + 1] !== 0x21 && bytes[at + 1] !== 0x3f) break
        const end = this.#asideEnd(at)
        if (bytes[at + 2] === 0x5b) {
          out.append(bytes.subarray(at + CDATA.length, end - 3))
          mayBeEscaped = true
        }
        at = end
      } else if (byte === AMPERSAND) at = this.#entity(at, out)
      else if (byte === UNDERSCORE) {
        out.byte(UNDERSCORE)
        mayBeEscaped ||= bytes[at + 1] === 0x78
        at++
      } else if (byte === RETURN) {
        out.byte(0x0a)
        at += bytes[at + 1] === 0x0a ? 2 : 1
      } else throw new Unexpected(at)
    }
    this.at = at
    if (this.tag() !== -code) throw new Unexpected(at)
    if (mayBeEscaped && isUtf8(out.bytes.subarray(first, out.length))) {
      const text = unescapeText(Buffer.from(out.bytes.subarray(first, out.length)).toString())
      out.length = first
      out.append(Buffer.from(text))
    }
  }

  /** The same for a string that may be in runs. Its phonetic guide is no part of it. */
  richText(code: number, out: ByteBuffer): void {
    if (this.isEmpty) return
    for (let tag = this.tag(); tag !== -code; tag = this.tag()) {
      if (tag === TEXT_TAG) this.text(tag, out)
      else if (tag === PHONETIC_TAG) this.skip(tag)
    }
  }

  /** The whole number that starts here; 0 if there is none. */
  integerAt(start: number): number {
    let value = 0
    for (let at = start; (this.bytes[at]! - 0x30) >>> 0 < 10; at++) value = value * 10 + this.bytes[at]! - 0x30
    return value
  }

  /** Whether the scanner failed only for want of more bytes. */
  ranOut(error: unknown): boolean {
    return error instanceof Unexpected && error.at >= this.end && !this.done
  }
}
