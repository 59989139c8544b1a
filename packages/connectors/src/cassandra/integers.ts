// The integers of Cassandra's wire format that have no fixed size.
import { viewOf } from '@penstock/core'

/** Big-endian, in two's complement. */
export function varintOf(bytes: Uint8Array): bigint {
  const hex = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('hex')
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x${hex}`))
}

/** The shortest form. */
export function varintBytes(value: bigint): Uint8Array {
  const size = ((value < 0n ? ~value : value).toString(2).length >> 3) + 1
  return Buffer.from(
    BigInt.asUintN(size * 8, value)
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  )
}

/** The ones that lead a vint's first byte count the bytes after it. */
export function vintSize(first: number): number {
  return Math.clz32((~first << 24) | 0x80_0000) + 1
}

export function vintAt(bytes: Uint8Array, at: number): bigint {
  const size = vintSize(bytes[at]!)
  let value = BigInt(bytes[at]! & (0xff >> size))
  for (let i = 1; i < size; i++) value = (value << 8n) | BigInt(bytes[at + i]!)
  return value
}

export function vintBytes(value: bigint): Uint8Array {
  const size = Math.min(Math.ceil(value.toString(2).length / 7), 9)
  const all = new Uint8Array(9)
  viewOf(all).setBigUint64(1, value)
  const bytes = all.subarray(9 - size)
  bytes[0]! |= 0xff00 >> (size - 1)
  return bytes
}
