// Random types and values for property tests. The text is made with BigInt and Date, not by the code under test.
import * as fc from 'fast-check'
import type { Column } from '../../batch/column.ts'
import { intRange, type LogicalType } from '../../types.ts'
import type { Conversion } from '../misfit.ts'
import { parseColumn } from '../parse.ts'
import { TimeZone } from '../time-zone.ts'

export type Texts = (string | null)[]

/** The same cases on every run. */
export const SEEDED = { seed: 20_240_229, numRuns: 300 }

/** A conversion that must fit. */
export const EXACTLY: Conversion = {
  zone: new TimeZone('UTC'),
  round: false,
  misfit(row, why) {
    throw new Error(`Row ${row} does not fit: ${why}`)
  },
}

export const columnOf = (texts: Texts, type: LogicalType): Column => parseColumn(texts, type, EXACTLY)

/** Whole numbers of every size, often next to a power of two or of ten. */
export function wholeNumbers(min: bigint, max: bigint): fc.Arbitrary<bigint> {
  const edges = fc
    .tuple(fc.constantFrom(2n, 10n), fc.bigInt(0n, 127n), fc.bigInt(-1n, 1n), fc.constantFrom(1n, -1n))
    .map(([base, power, step, sign]) => sign * (base ** (base === 2n ? power : power % 39n) + step))
  const anySize = fc.tuple(fc.bigInt(min, max), fc.bigInt(0n, 127n)).map(([value, shift]) => value >> shift)
  return fc.oneof(fc.bigInt(min, max), anySize, edges).map((value) => (value < min ? min : value > max ? max : value))
}

function decimals(precision: number, scale: number): fc.Arbitrary<string> {
  const most = 10n ** BigInt(precision) - 1n
  return wholeNumbers(-most, most).map((units) => {
    const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0')
    const point = digits.length - scale
    return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`
  })
}

function fractions(precision: number): fc.Arbitrary<string> {
  return fc.nat(10 ** precision - 1).map((ticks) => `.${String(ticks).padStart(precision, '0')}`.replace(/\.?0*$/, ''))
}

function clocks(mostHours: number, precision: number): fc.Arbitrary<string> {
  return fc
    .tuple(fc.nat(mostHours), fc.nat(59), fc.nat(59), fractions(precision))
    .map(([h, m, s, fraction]) => [h, m, s].map((part) => String(part).padStart(2, '0')).join(':') + fraction)
}

const days = fc
  .date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true })
  .map((date) => date.toISOString().slice(0, 10))

const characters = fc.oneof(
  fc.constantFrom(...'\\\t\n\r\'"N, {}'.split('')),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).filter((character) => character !== '\0'),
)

/** Canonical text of values that every SQL server holds. */
export function valuesOf(type: LogicalType): fc.Arbitrary<string> {
  switch (type.kind) {
    case 'boolean':
      return fc.boolean().map(String)
    case 'int':
      return wholeNumbers(...intRange(type)).map(String)
    case 'float':
      // Six digits are always the shortest text of their own 32-bit float.
      return type.bits === 64
        ? fc.double({ noNaN: true, noDefaultInfinity: true }).map(String)
        : fc
            .tuple(fc.integer({ min: -999_999, max: 999_999 }), fc.integer({ min: -30, max: 30 }))
            .map(([digits, power]) => String(Number(`${digits}e${power}`)))
    case 'decimal':
    case 'numeric':
      return type.precision
        ? decimals(type.precision, type.scale ?? 0)
        : fc.nat(60).chain((scale) => decimals(80, scale))
    case 'text':
      return fc
        .string({ unit: characters, maxLength: type.length ?? 300, size: 'max' })
        .map((text) => (type.fixed ? text.replace(/ +$/, '') : text))
    case 'binary':
      return fc
        .uint8Array({ maxLength: 300, size: 'max' })
        .map((bytes) => `\\x${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`)
    case 'bits':
      return fc.string({ unit: fc.constantFrom('0', '1'), minLength: type.length, maxLength: type.length })
    case 'date':
      return days
    case 'time':
      return clocks(23, type.precision)
    case 'duration':
      return fc
        .tuple(fc.boolean(), clocks(837, type.precision))
        .map(([negative, clock]) => (negative && /[1-9]/.test(clock) ? `-${clock}` : clock))
    case 'timestamp':
    case 'instant':
      return fc
        .tuple(days, clocks(23, type.precision))
        .map((parts) => parts.join(' ') + (type.kind === 'instant' ? '+00' : ''))
    case 'json':
      return fc.oneof(fc.integer(), fc.boolean(), fc.string()).map((value) => JSON.stringify(value))
    case 'uuid':
      return fc.uuid()
    case 'array':
      return fc.array(jsonOf(type.element), { maxLength: 4 }).map((items) => `[${items.join(',')}]`)
    case 'map':
      return fc
        .uniqueArray(fc.tuple(valuesOf(type.key), jsonOf(type.value)), { maxLength: 3, selector: ([key]) => key })
        .map(objectText)
    case 'struct':
      return fc
        .tuple(...type.fields.map((field) => fc.tuple(fc.constant(field.name), jsonOf(field.type))))
        .map(objectText)
  }
}

const objectText = (members: readonly (readonly [string, string])[]): string =>
  `{${members.map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(',')}}`

function jsonOf(type: LogicalType): fc.Arbitrary<string> {
  const isBare = ['boolean', 'int', 'float', 'decimal', 'numeric', 'json', 'array', 'map', 'struct'].includes(type.kind)
  return fc.option(valuesOf(type)).map((text) => (isBare ? String(text) : JSON.stringify(text)))
}

export function textsFor(type: LogicalType, maxLength = 20): fc.Arbitrary<Texts> {
  return fc.array(fc.option(valuesOf(type)), { maxLength })
}

const sized = (least: number, most: number): fc.Arbitrary<{ precision: number; scale: number }> =>
  fc.integer({ min: least, max: most }).chain((precision) => fc.nat(precision).map((scale) => ({ precision, scale })))

export const exactTypes: fc.Arbitrary<LogicalType> = fc.oneof(
  fc.record({ kind: fc.constant('int'), bits: fc.constantFrom(8, 16, 32, 64), unsigned: fc.boolean() }),
  sized(1, 38).map((size): LogicalType => ({ kind: 'decimal', ...size })),
  sized(39, 65).map((size): LogicalType => ({ kind: 'numeric', ...size })),
)

export const scalarTypes: fc.Arbitrary<LogicalType> = fc.oneof(
  exactTypes,
  fc
    .constantFrom(...(['boolean', 'numeric', 'text', 'binary', 'date', 'json', 'uuid'] as const))
    .map((kind) => ({ kind })),
  fc.record({ kind: fc.constantFrom('time', 'timestamp', 'instant', 'duration'), precision: fc.nat(6) }),
  fc.oneof(
    fc.record({ kind: fc.constant('float'), bits: fc.constantFrom(32, 64) }),
    fc.record({ kind: fc.constant('text'), length: fc.integer({ min: 1, max: 40 }) }),
    fc.record({ kind: fc.constant('bits'), length: fc.integer({ min: 1, max: 64 }), fixed: fc.constant(true) }),
  ),
)

export const allTypes: fc.Arbitrary<LogicalType> = fc.oneof(
  { arbitrary: scalarTypes, weight: 5 },
  { arbitrary: scalarTypes.map((element): LogicalType => ({ kind: 'array', element })), weight: 1 },
)

/** Times finer than a microsecond, which no SQL server holds. */
export const nanosecondTypes: fc.Arbitrary<LogicalType> = fc.record({
  kind: fc.constantFrom('time', 'timestamp', 'instant', 'duration'),
  precision: fc.integer({ min: 7, max: 9 }),
})

/** Lists, maps and structs of `leaves`, up to `depth` deep. */
export function nestedTypes(leaves: fc.Arbitrary<LogicalType>, depth = 2): fc.Arbitrary<LogicalType> {
  const inner = depth > 1 ? fc.oneof(leaves, nestedTypes(leaves, depth - 1)) : leaves
  const keys = fc.constantFrom<LogicalType>({ kind: 'text' }, { kind: 'int', bits: 32 }, { kind: 'date' })
  return fc.oneof(
    inner.map((element): LogicalType => ({ kind: 'array', element })),
    fc.tuple(keys, inner).map(([key, value]): LogicalType => ({ kind: 'map', key, value })),
    fc
      .array(inner, { minLength: 1, maxLength: 3 })
      .map((types): LogicalType => ({ kind: 'struct', fields: types.map((type, i) => ({ name: `f${3 - i}`, type })) })),
  )
}

/** Those of `allTypes`, and those that only files hold. */
export const fileTypes: fc.Arbitrary<LogicalType> = fc.oneof(
  { arbitrary: allTypes, weight: 4 },
  { arbitrary: nanosecondTypes, weight: 1 },
  { arbitrary: nestedTypes(fc.oneof(scalarTypes, nanosecondTypes)), weight: 2 },
)

export function withTexts(types: fc.Arbitrary<LogicalType>): fc.Arbitrary<[LogicalType, Texts]> {
  return types.chain((type) => fc.tuple(fc.constant(type), textsFor(type)))
}
