// Both versions of the run-length coding of integers, decoded to 64 bits each.
import { plainBytes } from '../../columnar/byte-buffer.ts'
import { check } from '../../columnar/damage.ts'
import {
  DELTA,
  DIRECT,
  LONGEST_RUN,
  PATCHED_BASE,
  SHORT_REPEAT,
  unpack,
  WIDTH_CODES,
  WIDTHS,
  type Input,
  type RunDecoder,
} from './packing.ts'

const run = new Int32Array(2 * LONGEST_RUN)
const runBytes = plainBytes(run)
const patches = new Int32Array(2 * 32)

function readVarint(input: Input, index: number): void {
  let [low, high] = [0, 0]
  for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    check(shift < 64)
    byte = input.view.getUint8(input.at++)
    if (shift < 32) low |= (byte & 0x7f) << shift
    if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32)
  }
  run[2 * index] = low
  run[2 * index + 1] = high
}

function unzigzag(first: number, count: number): void {
  for (let i = 2 * first; i < 2 * (first + count); i += 2) {
    const low = run[i]!
    const high = run[i + 1]!
    run[i] = ((low >>> 1) | (high << 31)) ^ -(low & 1)
    run[i + 1] = (high >>> 1) ^ -(low & 1)
  }
}

/** Sets a value to the sum of two, wrapping as Java's `long` does. */
function setSum(index: number, low: number, high: number, otherLow: number, otherHigh: number): void {
  const sum = (low + otherLow) | 0
  run[2 * index] = sum
  run[2 * index + 1] = high + otherHigh + (((low & otherLow) | ((low | otherLow) & ~sum)) >>> 31)
}

/** Continues from the first value in equal steps. */
function step(count: number, low: number, high: number): void {
  for (let i = 1; i < count; i++) setSum(i, run[2 * i - 2]!, run[2 * i - 1]!, low, high)
}

function decodeV1(input: Input, signed: boolean): number {
  const header = input.view.getInt8(input.at++)
  const delta = header < 0 ? 0 : input.view.getInt8(input.at++)
  const stored = header < 0 ? -header : 1
  for (let i = 0; i < stored; i++) readVarint(input, i)
  if (signed) unzigzag(0, stored)
  if (header < 0) return stored
  step(header + 3, delta, delta >> 31)
  return header + 3
}

function decodeDelta(input: Input, code: number, count: number, signed: boolean): void {
  readVarint(input, 0)
  readVarint(input, 1)
  unzigzag(signed ? 0 : 1, signed ? 2 : 1)
  const [low, high] = [run[2]!, run[3]!]
  step(code === 0 ? count : 2, low, high)
  if (code === 0) return
  check(count >= 2)
  unpack(input, WIDTHS[code]!, run, 2, count - 2)
  // To subtract, flip the bits before and after adding.
  const flip = high >> 31
  for (let i = 2; i < count; i++) {
    setSum(i, run[2 * i - 2]! ^ flip, run[2 * i - 1]! ^ flip, run[2 * i]!, run[2 * i + 1]!)
    run[2 * i]! ^= flip
    run[2 * i + 1]! ^= flip
  }
}

function applyPatches(count: number, width: number, patchCount: number, patchWidth: number): void {
  for (let i = 0, index = 0; i < patchCount; i++) {
    let [low, high] = [patches[2 * i]!, patches[2 * i + 1]!]
    if (patchWidth < 32) {
      index += (low >>> patchWidth) | (high << (32 - patchWidth))
      low &= (1 << patchWidth) - 1
      high = 0
    } else {
      index += high >>> (patchWidth - 32)
      high &= (1 << (patchWidth - 32)) - 1
    }
    check(index >= 0 && index < count)
    if (width < 32) run[2 * index]! |= low << width
    run[2 * index + 1]! |= width < 32 ? (high << width) | (low >>> (32 - width)) : low << (width - 32)
  }
}

function decodePatched(input: Input, width: number, count: number): void {
  const header = input.view.getUint16(input.at)
  input.at += 2
  const baseBits = ((header >> 13) + 1) * 8
  const patchWidth = WIDTHS[(header >> 8) & 31]!
  const entryBits = patchWidth + ((header >> 5) & 7) + 1
  check(entryBits <= 64)
  // The base is a sign bit and a magnitude.
  const flip = input.view.getInt8(input.at) >> 7
  unpack(input, baseBits, run, 0, 1)
  run[baseBits > 32 ? 1 : 0]! &= ~(1 << ((baseBits - 1) & 31))
  setSum(0, run[0]! ^ flip, run[1]! ^ flip, -flip, 0)
  const [low, high] = [run[0]!, run[1]!]
  unpack(input, width, run, 0, count)
  unpack(input, WIDTHS[WIDTH_CODES[entryBits]!]!, patches, 0, header & 31)
  applyPatches(count, width, header & 31, patchWidth)
  for (let i = 0; i < count; i++) setSum(i, run[2 * i]!, run[2 * i + 1]!, low, high)
}

function decodeV2(input: Input, signed: boolean): number {
  const header = input.view.getUint8(input.at++)
  const form = header >> 6
  if (form === SHORT_REPEAT) {
    unpack(input, (((header >> 3) & 7) + 1) * 8, run, 0, 1)
    if (signed) unzigzag(0, 1)
    step((header & 7) + 3, 0, 0)
    return (header & 7) + 3
  }
  const code = (header >> 1) & 31
  const count = (((header & 1) << 8) | input.view.getUint8(input.at++)) + 1
  if (form === DELTA) decodeDelta(input, code, count, signed)
  else if (form === PATCHED_BASE) decodePatched(input, WIDTHS[code]!, count)
  else unpack(input, WIDTHS[code]!, run, 0, count)
  if (form === DIRECT && signed) unzigzag(0, count)
  return count
}

export function integerDecoder(version: 1 | 2, signed: boolean): RunDecoder {
  const decode = version === 1 ? decodeV1 : decodeV2
  return (input, out) => {
    const size = 8 * decode(input, signed)
    if (size > 256) return out.append(runBytes.subarray(0, size))
    out.reserve(size)
    for (let i = 0; i < size; i += 4) out.view.setInt32(out.length + i, run[i >> 2]!, true)
    out.length += size
  }
}
