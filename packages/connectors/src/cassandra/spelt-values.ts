// The values that travel as text though Cassandra keeps them as bytes: durations, addresses and long numbers.
import { isIPv4, isIPv6, SocketAddress } from 'node:net'
import { decimalText, parseNumber, unscaled, viewOf } from '@penstock/core'
import { varintBytes, varintOf, vintAt, vintBytes, vintSize } from './integers.ts'

/** Each unit's place among months, days and nanoseconds, and its size there. */
const UNITS: readonly (readonly [unit: string, place: number, size: bigint])[] = [
  ['y', 0, 12n],
  ['mo', 0, 1n],
  ['d', 1, 1n],
  ['h', 2, 3_600_000_000_000n],
  ['m', 2, 60_000_000_000n],
  ['s', 2, 1_000_000_000n],
  ['ms', 2, 1_000_000n],
  ['us', 2, 1_000n],
  ['ns', 2, 1n],
]
const DURATION = new RegExp(`^(-)?(?=\\d)${UNITS.map(([unit]) => `(?:(\\d{1,20})${unit})?`).join('')}$`, 'i')

/** As CQL writes it: `1y6mo2d3h`. Its three parts have one sign. */
export function durationText(bytes: Uint8Array): string {
  const parts: bigint[] = []
  for (let at = 0; parts.length < 3; at += vintSize(bytes[at]!)) {
    const zigzag = vintAt(bytes, at)
    parts.push((zigzag >> 1n) ^ -(zigzag & 1n))
  }
  const left = parts.map((part) => (part < 0n ? -part : part))
  let text = ''
  for (const [unit, place, size] of UNITS) {
    if (left[place]! >= size) text += `${left[place]! / size}${unit}`
    left[place]! %= size
  }
  return (parts.some((part) => part < 0n) ? '-' : '') + (text || '0s')
}

export function durationBytes(text: string): Uint8Array | undefined {
  const [matched, minus, ...counts] = DURATION.exec(text) ?? []
  if (!matched) return undefined
  const parts = [0n, 0n, 0n]
  for (const [i, [, place, size]] of UNITS.entries()) parts[place]! += BigInt(counts[i] ?? 0) * (minus ? -size : size)
  if (parts.some((part, place) => part !== BigInt.asIntN(place < 2 ? 32 : 64, part))) return undefined
  return Buffer.concat(parts.map((part) => vintBytes((part << 1n) ^ (part >> 63n))))
}

export function inetText(bytes: Uint8Array): string | undefined {
  if (bytes.length !== 16) return bytes.length === 4 ? bytes.join('.') : undefined
  const address = Buffer.from(bytes).toString('hex').match(/.{4}/g)!.join(':')
  return new SocketAddress({ address, family: 'ipv6' }).address
}

export function inetBytes(text: string): Uint8Array | undefined {
  if (isIPv4(text)) return Uint8Array.from(text.split('.'), Number)
  // A URL's host has hex groups alone, and no zone.
  const host = isIPv6(text) ? URL.parse(`http://[${text}]`)?.hostname.slice(1, -1) : undefined
  if (host === undefined) return undefined
  const [head = [], tail = []] = host.split('::').map((half) => half.split(':').filter(Boolean))
  const groups = [...head, ...Array.from({ length: 8 - head.length - tail.length }, () => '0'), ...tail]
  return Buffer.from(groups.map((group) => group.padStart(4, '0')).join(''), 'hex')
}

/** A scale may be two thousand million, which no text could spell out. */
const MOST_SCALE = 100_000

/** A decimal is its scale, then a varint. */
export function numberText(bytes: Uint8Array, hasScale: boolean): string | undefined {
  if (!hasScale) return String(varintOf(bytes))
  const scale = bytes.length > 4 ? viewOf(bytes).getInt32(0) : Infinity
  return Math.abs(scale) > MOST_SCALE ? undefined : decimalText(varintOf(bytes.subarray(4)), scale)
}

/** A decimal keeps the zeros that end its text. Undefined for a varint that is not whole. */
export function numberBytes(text: string, hasScale: boolean): Uint8Array | undefined {
  const number = parseNumber(text)
  if (!number || (!hasScale && number.exponent < 0)) return undefined
  if (!hasScale) return varintBytes(unscaled(number, 0))
  const scale = Math.max(/\.(\d*)$/.exec(text)?.[1]!.length ?? 0, -number.exponent)
  const bytes = Buffer.concat([Buffer.alloc(4), varintBytes(unscaled(number, scale))])
  bytes.writeInt32BE(scale)
  return bytes
}
