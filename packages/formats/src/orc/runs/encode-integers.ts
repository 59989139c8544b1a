// Version 2 of the run-length coding of integers.
import type { ByteBuffer } from '../../columnar/byte-buffer.ts'
import { TWO_32 } from '../../columnar/ticks.ts'
import {
  bitsOf,
  DELTA,
  DIRECT,
  LONGEST_RUN,
  numberAt,
  pack,
  PATCHED_BASE,
  setNumber,
  WIDTH_CODES,
  WIDTHS,
} from './packing.ts'

/** Below this, a double holds a difference exactly, and twice it too. */
const EXACT = 2 ** 51
const LONGEST_SHORT_REPEAT = 10
const LONGEST_GAP = 255

// Of the block being encoded:
/** Its values as they are stored: in zigzag form, if they are signed. */
const stored = new Int32Array(2 * LONGEST_RUN)
/** Each value less the one before it, or NaN where that is not exact. */
const deltas = new Float64Array(LONGEST_RUN)
const scratch = new Int32Array(2 * LONGEST_RUN)
const patches = new Int32Array(2 * 32)
const widthCounts = new Int32Array(65)

/** Values that keep to the bounds of bytes compress better, and the specification deprecates the other widths. */
function alignedWidth(bits: number): number {
  return bits <= 2 ? Math.max(bits, 1) : bits <= 4 ? 4 : (bits + 7) & ~7
}

function writeHeader(out: ByteBuffer, form: number, code: number, count: number): void {
  out.byte((form << 6) | (code << 1) | ((count - 1) >> 8))
  out.byte((count - 1) & 0xff)
}

/** What starts a delta run. Code 0 says that every delta is the first. */
function writeDeltaStart(out: ByteBuffer, code: number, start: number, count: number): void {
  writeHeader(out, DELTA, code, count)
  let [low, high] = [stored[2 * start]!, stored[2 * start + 1]!]
  for (; high !== 0; high >>>= 7) {
    out.byte((low & 0x7f) | 0x80)
    low = (low >>> 7) | (high << 25)
  }
  out.varint(low >>> 0)
  const delta = deltas[start + 1]!
  out.varint(delta < 0 ? -2 * delta - 1 : 2 * delta)
}

function writeSteps(out: ByteBuffer, start: number, count: number): void {
  if (deltas[start + 1] !== 0 || count > LONGEST_SHORT_REPEAT) return writeDeltaStart(out, 0, start, count)
  const size = Math.max((bitsOf(stored[2 * start]!, stored[2 * start + 1]!) + 7) >> 3, 1)
  out.byte(((size - 1) << 3) | (count - 3))
  pack(out, size * 8, stored, start, 1)
}

/** For values that only rise or only fall. */
function tryDeltas(out: ByteBuffer, start: number, count: number, directWidth: number): boolean {
  const sign = Math.sign(deltas[start + 1]!)
  if (count < 4 || !sign) return false
  let greatest = 0
  for (let i = 2; i < count; i++) {
    const size = deltas[start + i]! * sign
    if (!(size >= 0)) return false
    if (size > greatest) greatest = size
    setNumber(scratch, i, size)
  }
  // The code for one bit is taken.
  const width = Math.max(alignedWidth(bitsOf(greatest | 0, Math.floor(greatest / TWO_32))), 2)
  if (width > directWidth) return false
  writeDeltaStart(out, WIDTH_CODES[width]!, start, count)
  pack(out, width, scratch, 2, count - 2)
  return true
}

/** Moves the bits above `width` from `scratch` to `patches`, each after the gap since the last. Gives their number. */
function cutPatches(count: number, width: number, patchWidth: number): number {
  let made = 0
  const add = (gap: number, low: number, high: number): void => {
    patches[2 * made] = patchWidth < 32 ? low | (gap << patchWidth) : low
    patches[2 * made++ + 1] = patchWidth < 32 ? gap >>> (32 - patchWidth) : high | (gap << (patchWidth - 32))
  }
  for (let i = 0, last = 0; i < count; i++) {
    const low = scratch[2 * i]!
    const high = scratch[2 * i + 1]!
    if (bitsOf(low, high) <= width) continue
    for (; i - last > LONGEST_GAP; last += LONGEST_GAP) add(LONGEST_GAP, 0, 0)
    if (width < 32) add(i - last, (low >>> width) | (high << (32 - width)), high >>> width)
    else add(i - last, high >>> (width - 32), 0)
    last = i
    if (width < 32) scratch[2 * i] = low & ((1 << width) - 1)
    scratch[2 * i + 1] = width < 32 ? 0 : high & ((1 << (width - 32)) - 1)
  }
  return made
}

/** For values of which a few are far wider than the rest. */
function tryPatches(out: ByteBuffer, values: Int32Array, start: number, count: number, directWidth: number): boolean {
  const mostPatches = Math.floor(count / 20)
  if (mostPatches === 0 || directWidth <= 2) return false
  let base = Infinity
  for (let i = start; i < start + count; i++) base = Math.min(base, numberAt(values, i))
  if (Math.abs(base) >= EXACT) return false
  const [baseLow, baseHigh] = [base >>> 0, Math.floor(base / TWO_32)]
  widthCounts.fill(0)
  for (let i = 0; i < count; i++) {
    const low = values[2 * (start + i)]! >>> 0
    scratch[2 * i] = low - baseLow
    scratch[2 * i + 1] = values[2 * (start + i) + 1]! - baseHigh - (low < baseLow ? 1 : 0)
    widthCounts[bitsOf(scratch[2 * i]!, scratch[2 * i + 1]!)]!++
  }
  const allBits = widthCounts.findLastIndex((found) => found > 0)
  let usualBits = allBits
  for (let wider = widthCounts[usualBits]!; wider <= mostPatches; wider += widthCounts[usualBits]!) usualBits--
  const width = WIDTHS[WIDTH_CODES[usualBits]!]!
  if (allBits - width < 2 || allBits - width > 56 || allBits === 64) return false
  const patchWidth = WIDTHS[WIDTH_CODES[allBits - width]!]!
  const entryWidth = WIDTHS[WIDTH_CODES[patchWidth + 8]!]!
  const patchCount = cutPatches(count, width, patchWidth)
  const baseBytes = (bitsOf(Math.abs(base) | 0, Math.floor(Math.abs(base) / TWO_32)) >> 3) + 1
  if (count * width + patchCount * entryWidth + 8 * (2 + baseBytes) >= count * directWidth) return false
  writeHeader(out, PATCHED_BASE, WIDTH_CODES[width]!, count)
  out.byte(((baseBytes - 1) << 5) | WIDTH_CODES[patchWidth]!)
  // Gaps always take eight bits.
  out.byte((7 << 5) | patchCount)
  for (let i = baseBytes - 1; i >= 0; i--)
    out.byte((Math.floor(Math.abs(base) / 256 ** i) & 0xff) | (base < 0 && i === baseBytes - 1 ? 0x80 : 0))
  pack(out, width, scratch, 0, count)
  pack(out, entryWidth, patches, 0, patchCount)
  return true
}

function storedWidth(start: number, end: number): number {
  let [low, high] = [0, 0]
  for (let i = 2 * start; i < 2 * end; i += 2) {
    low |= stored[i]!
    high |= stored[i + 1]!
  }
  return alignedWidth(bitsOf(low, high))
}

function writeLiterals(out: ByteBuffer, values: Int32Array, start: number, count: number): void {
  if (count === 0) return
  const width = storedWidth(start, start + count)
  if (tryDeltas(out, start, count, width) || tryPatches(out, values, start, count, width)) return
  writeHeader(out, DIRECT, WIDTH_CODES[width]!, count)
  pack(out, width, stored, start, count)
}

function prepare(values: Int32Array, count: number, signed: boolean): void {
  for (let i = 0, lastLow = 0, lastHigh = 0; i < count; i++) {
    const low = values[2 * i]!
    const high = values[2 * i + 1]!
    stored[2 * i] = signed ? (low << 1) ^ (high >> 31) : low
    stored[2 * i + 1] = signed ? ((high << 1) | (low >>> 31)) ^ (high >> 31) : high
    const delta = (high - lastHigh) * TWO_32 + ((low >>> 0) - (lastLow >>> 0))
    deltas[i] = Math.abs(delta) < EXACT ? delta : Number.NaN
    lastLow = low
    lastHigh = high
  }
}

function encodeBlock(out: ByteBuffer, values: Int32Array, count: number, signed: boolean): void {
  prepare(values, count, signed)
  // A run of its own must save more than its header and that of the values after it.
  const width = storedWidth(0, count)
  const shortestRepeat = Math.max(3, Math.ceil(24 / width) + 1)
  const shortestSteps = Math.max(16, 128 / width)
  let written = 0
  for (let start = 0; start + 2 < count;) {
    const delta = deltas[start + 1]!
    let end = start + 2
    while (end < count && deltas[end] === delta) end++
    if (end - start >= (delta === 0 ? shortestRepeat : shortestSteps)) {
      writeLiterals(out, values, written, start - written)
      writeSteps(out, start, end - start)
      written = start = end
    } else start = end - 1
  }
  writeLiterals(out, values, written, count - written)
}

export class IntegerEncoder {
  private readonly out: ByteBuffer
  private readonly signed: boolean
  private waiting = new Int32Array(0)
  private count = 0

  constructor(out: ByteBuffer, signed: boolean) {
    this.out = out
    this.signed = signed
  }

  /** Values that are not signed are below 2^63. */
  add(pairs: Int32Array): void {
    const needed = Math.min(2 * this.count + pairs.length, 2 * LONGEST_RUN)
    if (needed > this.waiting.length) {
      // A job may keep thousands of files open with a few rows in each.
      const grown = new Int32Array(Math.min(2 * needed, 2 * LONGEST_RUN))
      grown.set(this.waiting)
      this.waiting = grown
    }
    for (let at = 0; at < pairs.length;) {
      const piece = pairs.subarray(at, at + 2 * (LONGEST_RUN - this.count))
      this.waiting.set(piece, 2 * this.count)
      this.count += piece.length / 2
      at += piece.length
      if (this.count === LONGEST_RUN) this.finish()
    }
  }

  /** Encodes the values that still wait for a block to fill. */
  finish(): void {
    encodeBlock(this.out, this.waiting, this.count, this.signed)
    this.count = 0
  }
}
