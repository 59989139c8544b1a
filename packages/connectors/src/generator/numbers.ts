// Integers, decimals, dates and floats. Wide values are worked in limbs, so no BigInt is made for a row.
import { dayNumber, intRange, makeColumn, scaleOf, viewOf, widthOf, type Exact, type LogicalType } from '@penstock/core'
import { backwards, boundColumn, fault, overflows, standsStill } from './literals.ts'
import type { Rule } from './manifest.ts'
import { fraction, keyOf, word, type Maker } from './random.ts'

type Counted = Exact | { readonly kind: 'date' }
type Float = Extract<LogicalType, { kind: 'float' }>
type Span = readonly [least: bigint, most: bigint]

export const USUAL_DAYS = [dayNumber(2020, 1, 1), dayNumber(2024, 12, 31)] as const

function limitsOf(type: Counted): Span {
  if (type.kind === 'date') return [BigInt(dayNumber(1, 1, 1)), BigInt(dayNumber(9999, 12, 31))]
  return type.kind === 'int' ? intRange(type) : [1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n]
}

const oneOf = (type: Counted): bigint => (type.kind === 'date' ? 1n : 10n ** BigInt(scaleOf(type)))

function unitsOf(value: string | number, type: Counted, setting: string): bigint {
  const { data } = boundColumn(value, type, setting)
  const units = data.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n)
  return type.kind === 'int' && type.unsigned ? units : BigInt.asIntN(data.length * 8, units)
}

/** A bound that is left out is the usual one, or lies as far from the other as the usual ones do. */
function spanOf(type: Counted, { min, max }: Rule): Span {
  const [floor, ceiling] = limitsOf(type)
  const [from, to] =
    type.kind === 'date'
      ? [BigInt(USUAL_DAYS[0]), BigInt(USUAL_DAYS[1])]
      : [0n, oneOf(type) * (type.kind === 'int' ? 1_000_000n : 10_000n)]
  const clamp = (units: bigint): bigint => (units < floor ? floor : units > ceiling ? ceiling : units)
  const given = max === undefined ? undefined : unitsOf(max, type, 'max')
  const usualLeast = given !== undefined && given <= from ? clamp(given - (to - from)) : from
  const least = min === undefined ? usualLeast : unitsOf(min, type, 'min')
  const most = given ?? clamp(least >= to ? least + (to - from) : to)
  if (least > most) throw backwards()
  return [least, most]
}

/** Lowest first, in two's complement. */
function limbsOf(value: bigint, count: number, bits: number): Uint32Array {
  return Uint32Array.from({ length: count }, (_, i) => Number(BigInt.asUintN(bits, value >> BigInt(i * bits))))
}

export function randomCounted(type: Counted, rule: Rule, seed: number): Maker {
  const [least, most] = spanOf(type, rule)
  const width = widthOf(type)
  const count = Math.ceil(width / 4)
  const [base, span] = [limbsOf(least, count, 32), limbsOf(most - least, count, 32)]
  const top = Math.max(0, span.findLastIndex(Boolean))
  const topValues = span[top]! + 1
  const drawn = new Uint32Array(count)
  /** False if it came out above the span, which at most half of all draws do. */
  const draw = (key: number, first: number): boolean => {
    drawn[top] = Math.floor(fraction(key, first) * topValues)
    let order = drawn[top]! - span[top]!
    for (let limb = top - 1; limb >= 0; limb--) {
      drawn[limb] = word(key, first + 2 + limb)
      order ||= drawn[limb]! - span[limb]!
    }
    return order <= 0
  }
  return (rows) => {
    const data = new Uint8Array(rows.length * width)
    const view = viewOf(data)
    for (let i = 0; i < rows.length; i++) {
      const key = keyOf(seed, rows[i]!)
      for (let first = 0; !draw(key, first);) first += 8
      if (width === 1) data[i] = base[0]! + drawn[0]!
      else if (width === 2) view.setUint16(i * 2, base[0]! + drawn[0]!, true)
      else {
        for (let limb = 0, carry = 0; limb < count; limb++) {
          const sum = base[limb]! + drawn[limb]! + carry
          view.setUint32(i * width + limb * 4, sum, true)
          carry = sum > 0xffffffff ? 1 : 0
        }
      }
    }
    return makeColumn({ type, length: rows.length, data })
  }
}

export function countedSequence(type: Counted, rule: Rule, rowCount: number): Maker {
  const [floor, ceiling] = limitsOf(type)
  const start = unitsOf(rule.start!, type, 'start')
  const stepType: Exact = { kind: 'decimal', precision: 38, scale: type.kind === 'decimal' ? type.scale : 0 }
  const step = rule.step === undefined ? oneOf(type) : unitsOf(rule.step, stepType, 'step')
  if (step === 0n) throw standsStill()
  const last = start + step * BigInt(Math.max(0, rowCount - 1))
  if (last < floor || last > ceiling) throw overflows(type)
  const width = widthOf(type)
  const count = Math.ceil(width / 2)
  // A row's number times 16 bits is still exact in a double.
  const [base, stride] = [limbsOf(start, count, 16), limbsOf(step, count, 16)]
  return (rows) => {
    const data = new Uint8Array(rows.length * width)
    const view = viewOf(data)
    for (let i = 0; i < rows.length; i++) {
      for (let limb = 0, carry = 0; limb < count; limb++) {
        const sum = base[limb]! + rows[i]! * stride[limb]! + carry
        carry = Math.floor(sum / 65_536)
        if (width === 1) data[i] = sum
        else view.setUint16(i * width + limb * 2, sum - carry * 65_536, true)
      }
    }
    return makeColumn({ type, length: rows.length, data })
  }
}

function floatOf(value: string | number, type: Float, setting: string): number {
  const number = Number(value)
  if (Number.isFinite(type.bits === 32 ? Math.fround(number) : number)) return number
  throw fault(`Its ${setting} must be a finite float${type.bits}.`, `其 ${setting} 必须是有限的 float${type.bits}。`)
}

function floats(type: Float, valueOf: (row: number) => number): Maker {
  return (rows) => {
    const values = type.bits === 32 ? new Float32Array(rows.length) : new Float64Array(rows.length)
    for (let i = 0; i < rows.length; i++) values[i] = valueOf(rows[i]!)
    return makeColumn({ type, length: rows.length, data: new Uint8Array(values.buffer) })
  }
}

export function randomFloats(type: Float, { min, max }: Rule, seed: number): Maker {
  const usual = 1_000
  const given = max === undefined ? undefined : floatOf(max, type, 'max')
  const least = min === undefined ? (given !== undefined && given <= 0 ? given - usual : 0) : floatOf(min, type, 'min')
  const most = given ?? (least >= usual ? least + usual : usual)
  if (least > most) throw backwards()
  return floats(type, (row) => {
    const share = fraction(keyOf(seed, row), 0)
    // The distance between the bounds may itself be too large for a double.
    return Math.min(most, Math.max(least, least * (1 - share) + most * share))
  })
}

export function floatSequence(type: Float, rule: Rule, rowCount: number): Maker {
  const [start, step] = [floatOf(rule.start!, type, 'start'), floatOf(rule.step ?? 1, type, 'step')]
  if (step === 0) throw standsStill()
  // Beyond this, neighbours would round to one value.
  const reach = Math.max(Math.abs(start), Math.abs(start + step * rowCount))
  if (!(reach <= Math.abs(step) * 2 ** (type.bits === 32 ? 23 : 51))) throw overflows(type)
  return floats(type, (row) => start + row * step)
}
