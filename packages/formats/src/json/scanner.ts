// JSON's grammar, on bytes. `JSON.parse` would round numbers, hide repeated keys and make an object for every value.
import { Unexpected, Window } from './window.ts'

export const QUOTE = 0x22
export const COMMA = 0x2c
export const COLON = 0x3a
export const OPEN_LIST = 0x5b
export const CLOSE_LIST = 0x5d
export const OPEN_OBJECT = 0x7b
export const CLOSE_OBJECT = 0x7d
const BACKSLASH = 0x5c
const MINUS = 0x2d
const ZERO = 0x30
const LETTER_U = 0x75

/** What a value is, as one bit each, so that a column's kinds add up. */
export const NULL = 0
export const NUMBER = 1
export const BOOLEAN = 2
export const STRING = 4
export const ESCAPED_STRING = 8
export const NESTED = 16

export const MAX_DEPTH = 1_000

export class TooDeep extends Error {}

/** The byte that each letter stands for after a backslash. */
const ESCAPES = new Uint8Array(256)
for (const letter of '"\\/bfnrt') ESCAPES[letter.charCodeAt(0)] = (JSON.parse(`"\\${letter}"`) as string).charCodeAt(0)

const isDigit = (byte: number): boolean => (byte - ZERO) >>> 0 < 10
const isHex = (byte: number): boolean => isDigit(byte) || ((byte | 0x20) - 0x61) >>> 0 < 6

function digitsEnd(bytes: Uint8Array, start: number): number {
  let at = start
  while (isDigit(bytes[at]!)) at++
  if (at === start) throw new Unexpected(at)
  return at
}

export class Scanner extends Window {
  line = 1

  /** Skips white space, and gives the byte after it. */
  peek(): number {
    const { bytes } = this
    let byte = bytes[this.at]!
    while (byte <= 0x20) {
      if (byte === 0x0a || (byte === 0x0d && bytes[this.at + 1] !== 0x0a && this.at + 1 < this.end)) this.line++
      else if (byte !== 0x20 && byte !== 0x0d && byte !== 0x09) break
      byte = bytes[++this.at]!
    }
    return byte
  }

  expect(byte: number): void {
    if (this.peek() !== byte) throw new Unexpected(this.at)
    this.at++
  }

  /** Takes the byte if it comes next. */
  takes(byte: number): boolean {
    if (this.peek() !== byte) return false
    this.at++
    return true
  }

  /** Passes a string, and gives its kind. */
  string(): number {
    if (this.peek() !== QUOTE) throw new Unexpected(this.at)
    const { bytes } = this
    let at = this.at + 1
    let kind = STRING
    for (let byte = bytes[at]!; byte !== QUOTE; byte = bytes[++at]!) {
      if (byte < 0x20) throw new Unexpected(at)
      if (byte !== BACKSLASH) continue
      kind = ESCAPED_STRING
      if (bytes[++at] !== LETTER_U) {
        if (ESCAPES[bytes[at]!] === 0) throw new Unexpected(at)
      } else for (let i = 0; i < 4; i++) if (!isHex(bytes[++at]!)) throw new Unexpected(at)
    }
    this.at = at + 1
    return kind
  }

  /** Passes a key and its colon. */
  key(): string {
    this.peek()
    const start = this.at
    this.string()
    const key = JSON.parse(this.bytes.toString('utf8', start, this.at)) as string
    this.expect(COLON)
    return key
  }

  /** Passes a value, and gives its kind. Python writes a bare NaN or Infinity, which may stand as a whole value. */
  value(depth = 0): number {
    switch (this.peek()) {
      case QUOTE:
        return this.string()
      case OPEN_LIST:
        return this.#nested(CLOSE_LIST, depth + 1)
      case OPEN_OBJECT:
        return this.#nested(CLOSE_OBJECT, depth + 1)
      case 0x6e:
        return this.#word('null', NULL)
      case 0x74:
        return this.#word('true', BOOLEAN)
      case 0x66:
        return this.#word('false', BOOLEAN)
      default:
        return this.#number(depth === 0)
    }
  }

  #word(word: string, kind: number): number {
    for (let i = 0; i < word.length; i++)
      if (this.bytes[this.at + i] !== word.charCodeAt(i)) throw new Unexpected(this.at + i)
    this.at += word.length
    return kind
  }

  #number(mayBeEndless: boolean): number {
    const { bytes } = this
    const negative = bytes[this.at] === MINUS
    let at = negative ? this.at + 1 : this.at
    if (mayBeEndless && bytes[at] === 0x49) return this.#word(negative ? '-Infinity' : 'Infinity', NUMBER)
    if (mayBeEndless && bytes[at] === 0x4e) return this.#word('NaN', NUMBER)
    at = bytes[at] === ZERO ? at + 1 : digitsEnd(bytes, at)
    if (bytes[at] === 0x2e) at = digitsEnd(bytes, at + 1)
    if ((bytes[at]! | 0x20) === 0x65)
      at = digitsEnd(bytes, bytes[at + 1] === MINUS || bytes[at + 1] === 0x2b ? at + 2 : at + 1)
    // More digits may follow.
    if (at === this.end && !this.done) throw new Unexpected(at)
    this.at = at
    return NUMBER
  }

  #nested(close: number, depth: number): number {
    if (depth > MAX_DEPTH) throw new TooDeep()
    this.at++
    if (this.takes(close)) return NESTED
    do {
      if (close === CLOSE_OBJECT) {
        this.string()
        this.expect(COLON)
      }
      this.value(depth)
    } while (this.takes(COMMA))
    this.expect(close)
    return NESTED
  }
}

function hexAt(bytes: Uint8Array, at: number): number {
  let value = 0
  for (let i = at; i < at + 4; i++) value = value * 16 + (bytes[i]! & 15) + (bytes[i]! > 0x39 ? 9 : 0)
  return value
}

/** Writes a character as UTF-8, and gives where it ends. */
export function writeCodePoint(out: Uint8Array, start: number, code: number): number {
  if (code < 0x80) {
    out[start] = code
    return start + 1
  }
  const rest = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3
  out[start] = (0xff80 >> rest) | (code >> (6 * rest))
  for (let i = 1; i <= rest; i++) out[start + i] = 0x80 | ((code >> (6 * (rest - i))) & 0x3f)
  return start + rest + 1
}

/** Undoes the escapes of a checked string where it lies, and gives its new end: -1 if it has half a surrogate pair. */
export function unescape(bytes: Uint8Array, start: number, end: number): number {
  let to = start
  for (let at = start; at < end;) {
    if (bytes[at] !== BACKSLASH) bytes[to++] = bytes[at++]!
    else if (bytes[at + 1] !== LETTER_U) {
      bytes[to++] = ESCAPES[bytes[at + 1]!]!
      at += 2
    } else {
      let code = hexAt(bytes, at + 2)
      at += 6
      if (code >> 11 === 0x1b) {
        const low = bytes[at] === BACKSLASH && bytes[at + 1] === LETTER_U ? hexAt(bytes, at + 2) : 0
        if (code >= 0xdc00 || low >> 10 !== 0x37) return -1
        code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff)
        at += 6
      }
      to = writeCodePoint(bytes, to, code)
    }
  }
  return to
}

const ENDLESS = ['NaN', 'Infinity', '-Infinity'].map((word) => Buffer.from(word))

/** Whether the bytes spell a number that JSON has no word for. */
export function isEndless(bytes: Uint8Array, start: number, end: number): boolean {
  const last = bytes[end - 1]
  return (
    (last === 0x4e || last === 0x79) &&
    ENDLESS.some((word) => word.length === end - start && word.equals(bytes.subarray(start, end)))
  )
}
