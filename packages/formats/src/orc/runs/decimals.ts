// A decimal's unscaled value is a zigzag varint of any length. In memory it has 128 bits.
import { Magnitude } from '@penstock/core'
import type { ByteBuffer } from '../../columnar/byte-buffer.ts'
import { check } from '../../columnar/damage.ts'
import type { RunDecoder } from './packing.ts'

/** Eighteen bytes hold 126 bits, so one more holds the last two. */
const LONGEST = 19
const VALUES_AT_ONCE = 128

const magnitude = new Magnitude()

export const decodeDecimals: RunDecoder = (input, out) => {
  const { bytes } = input
  out.reserve(16 * VALUES_AT_ONCE)
  for (let i = 0; i < VALUES_AT_ONCE && input.at < input.end; i++) {
    const first = input.at
    let last = first
    while (bytes[last]! >= 0x80) last++
    check(last - first < LONGEST - 1 || (last - first === LONGEST - 1 && bytes[last]! <= 3))
    const sign = bytes[first]! & 1
    magnitude.reset(sign === 1, 0)
    for (let at = last; at > first; at--) magnitude.append(128, bytes[at]! & 0x7f)
    magnitude.append(64, ((bytes[first]! & 0x7f) >> 1) + sign)
    magnitude.store(out.view, out.length, 16)
    out.length += 16
    input.at = last + 1
  }
}

export function encodeDecimals(values: DataView, count: number, out: ByteBuffer): void {
  for (let row = 0; row < count; row++) {
    magnitude.load(values, row * 16, 16, false)
    magnitude.append(2, magnitude.negative ? -1 : 0)
    while (!magnitude.isSmall) out.byte(magnitude.divide(128) | 0x80)
    out.varint(magnitude.small)
  }
}
