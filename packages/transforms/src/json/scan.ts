// Walks JSON as bytes, so that a number is never read, and so never rounded.

const code = (character: string): number => character.charCodeAt(0)
export const [QUOTE, BACKSLASH, COMMA, COLON] = [code('"'), code('\\'), code(','), code(':')]
export const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT] = [code('['), code(']'), code('{')]
const [MINUS, PLUS, POINT, ZERO, NINE] = [code('-'), code('+'), code('.'), code('0'), code('9')]
const [EXPONENT, UNICODE, LOWER_CASE] = [code('e'), code('u'), 0x20]
/** From an opening bracket to its closing one. */
const TO_CLOSER = 2
const WORDS = ['true', 'false', 'null']
const ESCAPES = new Set(Array.from('"\\/bfnrt', code))

export const INVALID = -1

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= NINE
const isHex = (byte: number): boolean => isDigit(byte) || ((byte | LOWER_CASE) >= 0x61 && (byte | LOWER_CASE) <= 0x66)

/** Each method that takes a place gives the place after what it passed, or `INVALID`. */
export class JsonScanner {
  readonly data: Uint8Array
  /** Of the document in hand. */
  end = 0
  /** What closes each list and object that is open. A list of its own, so that no depth can overflow the stack. */
  private readonly closers: number[] = []

  constructor(data: Uint8Array) {
    this.data = data
  }

  byte(at: number): number {
    return at >= 0 && at < this.end ? this.data[at]! : 0
  }

  space(start: number): number {
    let at = start
    for (let byte = this.byte(at); byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;)
      byte = this.byte(++at)
    return at
  }

  string(start: number): number {
    if (this.byte(start) !== QUOTE) return INVALID
    const { data, end } = this
    for (let at = start + 1; at < end; at++) {
      const byte = data[at]!
      if (byte === QUOTE) return at + 1
      if (byte < 0x20) return INVALID
      if (byte !== BACKSLASH || ESCAPES.has(this.byte(++at))) continue
      if (this.byte(at) !== UNICODE) return INVALID
      for (let i = 0; i < 4; i++) if (!isHex(this.byte(++at))) return INVALID
    }
    return INVALID
  }

  /** From a key to its value. */
  key(start: number): number {
    const colon = this.space(this.string(start))
    return this.byte(colon) === COLON ? this.space(colon + 1) : INVALID
  }

  value(start: number): number {
    const { closers } = this
    let [at, depth] = [start, 0]
    for (;;) {
      const byte = this.byte(at)
      if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        at = this.space(at + 1)
        if (this.byte(at) !== byte + TO_CLOSER) {
          closers[depth++] = byte + TO_CLOSER
          if (byte === OPEN_OBJECT) at = this.key(at)
          continue
        }
        at++
      } else at = byte === QUOTE ? this.string(at) : byte > NINE ? this.word(at) : this.number(at)
      for (; depth > 0 && this.byte((at = this.space(at))) === closers[depth - 1]; depth--) at++
      if (depth === 0) return at
      if (this.byte(at) !== COMMA) return INVALID
      at = this.space(at + 1)
      if (closers[depth - 1] !== CLOSE_LIST) at = this.key(at)
    }
  }

  /** The start of the document's one value. */
  document(start: number, end: number): number {
    this.end = end
    const at = this.space(start)
    return this.space(this.value(at)) === end ? at : INVALID
  }

  /** In a valid list or object: from its bracket, or from the end of an item, to the next item. `INVALID` after the last. */
  next(start: number, isBracket = false): number {
    const at = this.space(start)
    if (!isBracket && this.byte(at) !== COMMA) return INVALID
    const item = this.space(at + 1)
    return isBracket && this.byte(item) === this.byte(at) + TO_CLOSER ? INVALID : item
  }

  private word(at: number): number {
    for (const word of WORDS) {
      let same = 0
      while (this.byte(at + same) === word.charCodeAt(same)) same++
      if (same === word.length) return at + same
    }
    return INVALID
  }

  private digits(start: number): number {
    let at = start
    while (isDigit(this.byte(at))) at++
    return at === start ? INVALID : at
  }

  private number(start: number): number {
    let at = this.byte(start) === MINUS ? start + 1 : start
    at = this.byte(at) === ZERO ? at + 1 : this.digits(at)
    if (this.byte(at) === POINT) at = this.digits(at + 1)
    if ((this.byte(at) | LOWER_CASE) !== EXPONENT) return at
    const sign = this.byte(at + 1)
    return this.digits(sign === MINUS || sign === PLUS ? at + 2 : at + 1)
  }
}
