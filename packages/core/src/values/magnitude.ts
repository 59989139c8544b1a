const TWO_32 = 4_294_967_296
/** Below 2^52, a double multiplies and divides whole numbers exactly. */
const SMALL_LIMIT = 2 ** 52
const SMALL_HIGH_LIMIT = SMALL_LIMIT / TWO_32

/** A reusable sign and 128-bit magnitude, to turn integers and decimals into digits and back without BigInt. */
export class Magnitude {
  negative = false
  /** Whether the value is in `small`; otherwise it is in `words`, lowest first. */
  isSmall = true
  small = 0.5 // Any fraction: it makes the engine keep this field as a double from the start.
  private readonly words = new Uint32Array(4)

  reset(negative: boolean, small: number): void {
    this.negative = negative
    this.isSmall = true
    this.small = small
  }

  /** Reads a little-endian integer of 1, 2, 4, 8 or 16 bytes. */
  load(view: DataView, at: number, width: number, unsigned: boolean): void {
    if (width <= 4) {
      const value = smallInteger(view, at, width, unsigned)
      this.reset(value < 0, Math.abs(value))
      return
    }
    const high = view.getInt32(at + 4, true)
    const fill = !unsigned && view.getInt8(at + width - 1) < 0 ? -1 : 0
    const third = width === 16 ? view.getInt32(at + 8, true) : fill
    const fourth = width === 16 ? view.getInt32(at + 12, true) : fill
    if (third === fill && fourth === fill && (high ^ fill) >>> 0 < SMALL_HIGH_LIMIT - 1) {
      this.reset(fill < 0, Math.abs(high * TWO_32 + view.getUint32(at, true)))
      return
    }
    this.negative = fill < 0
    this.isSmall = false
    this.words[0] = view.getUint32(at, true)
    this.words[1] = high
    this.words[2] = third
    this.words[3] = fourth
    if (this.negative) this.negateWords()
  }

  /** Writes it in two's complement, in 1, 2, 4, 8 or 16 bytes. The value must fit; it is used up. */
  store(view: DataView, at: number, width: number): void {
    if (!this.isSmall) {
      if (this.negative) this.negateWords()
      for (let i = 0; i < width >> 2; i++) view.setUint32(at + i * 4, this.words[i]!, true)
      return
    }
    const value = this.negative ? -this.small : this.small
    if (width === 1) view.setInt8(at, value)
    else if (width === 2) view.setInt16(at, value, true)
    else view.setInt32(at, value, true)
    if (width >= 8) view.setInt32(at + 4, Math.floor(value / TWO_32), true)
    if (width === 16) {
      view.setInt32(at + 8, value < 0 ? -1 : 0)
      view.setInt32(at + 12, value < 0 ? -1 : 0)
    }
  }

  /** Multiplies by `factor` (at most a million), then adds `digits`. */
  append(factor: number, digits: number): void {
    if (this.isSmall) {
      const next = this.small * factor + digits
      if (next < SMALL_LIMIT) {
        this.small = next
        return
      }
      this.isSmall = false
      this.words.fill(0)
      this.words[0] = this.small
      this.words[1] = this.small / TWO_32
    }
    let carry = digits
    for (let i = 0; i < 4; i++) {
      const product = this.words[i]! * factor + carry
      this.words[i] = product
      carry = Math.floor(product / TWO_32)
    }
  }

  /** Divides by `divisor` (at most a million) and returns the remainder. */
  divide(divisor: number): number {
    if (!this.isSmall) return this.divideWords(divisor)
    const quotient = Math.floor(this.small / divisor)
    const remainder = this.small - quotient * divisor
    this.small = quotient
    return remainder | 0
  }

  isZero(): boolean {
    return this.isSmall && this.small === 0
  }

  private divideWords(divisor: number): number {
    const { words } = this
    let remainder = 0
    for (let i = 3; i >= 0; i--) {
      const part = remainder * TWO_32 + words[i]!
      words[i] = part / divisor
      remainder = part - words[i]! * divisor
    }
    if (words[3] === 0 && words[2] === 0 && words[1]! < SMALL_HIGH_LIMIT) {
      this.reset(this.negative, words[1]! * TWO_32 + words[0]!)
    }
    return remainder | 0
  }

  private negateWords(): void {
    let carry = 1
    for (let i = 0; i < 4; i++) {
      const sum = (~this.words[i]! >>> 0) + carry
      this.words[i] = sum
      carry = sum === TWO_32 ? 1 : 0
    }
  }
}

/** An integer of 1, 2 or 4 bytes. */
export function smallInteger(view: DataView, at: number, width: number, unsigned: boolean): number {
  if (width === 4) return unsigned ? view.getUint32(at, true) : view.getInt32(at, true)
  if (width === 2) return unsigned ? view.getUint16(at, true) : view.getInt16(at, true)
  return unsigned ? view.getUint8(at) : view.getInt8(at)
}
