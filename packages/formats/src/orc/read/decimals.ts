// Each decimal has its own scale in the file: Hive drops trailing zeros, whatever the column's scale.
import { Magnitude, makeColumn, say, textColumn, viewOf, type Column, type DecimalType } from '@penstock/core'
import { check, Damage } from '../../columnar/damage.ts'
import { decodeDecimals } from '../runs/decimals.ts'
import { TWO_32 } from '../runs/packing.ts'
import type { TypeNode } from '../types.ts'
import { RunReader } from './stream.ts'
import type { StripeStreams } from './stripe.ts'
import { narrowed, type ValueReader } from './values.ts'

/** Far beyond the 38 digits of any writer. */
const MAX_SCALE = 400
const POWERS = Array.from({ length: 39 }, (_, exponent) => 10 ** exponent)

const magnitude = new Magnitude()

const bigIntAt = (view: DataView, at: number): bigint =>
  (view.getBigInt64(at + 8, true) << 64n) | view.getBigUint64(at, true)

function roughlyAt(view: DataView, at: number): number {
  let value = view.getInt32(at + 12, true)
  for (let word = 8; word >= 0; word -= 4) value = value * TWO_32 + view.getUint32(at + word, true)
  return value
}

/** For the rare value that has too many decimals, or is near the limit of its type. */
function rescaleExactly(view: DataView, at: number, extraDigits: number, { precision, scale }: DecimalType): void {
  check(Math.abs(extraDigits) <= MAX_SCALE)
  const [given, factor] = [bigIntAt(view, at), 10n ** BigInt(Math.abs(extraDigits))]
  const value = extraDigits >= 0 ? given * factor : given / factor
  if ((extraDigits < 0 && value * factor !== given) || (value < 0n ? -value : value) >= 10n ** BigInt(precision)) {
    const type = `decimal(${precision},${scale})`
    throw new Damage(say(`has a value that is no ${type}.`, `含有超出 ${type} 的值。`))
  }
  view.setBigUint64(at, BigInt.asUintN(64, value), true)
  view.setBigInt64(at + 8, value >> 64n, true)
}

function rescaled(data: Uint8Array, scales: Int32Array, type: DecimalType): Column {
  const view = viewOf(data)
  const surelyFits = POWERS[type.precision]! * (1 - 1e-14)
  for (let row = 0; row < scales.length; row++) {
    const extraDigits = type.scale - scales[row]!
    const isPlain = extraDigits >= 0 && extraDigits < POWERS.length
    if (!isPlain || Math.abs(roughlyAt(view, row * 16)) * POWERS[extraDigits]! >= surelyFits) {
      rescaleExactly(view, row * 16, extraDigits, type)
    } else if (extraDigits > 0) {
      magnitude.load(view, row * 16, 16, false)
      for (let left = extraDigits; left > 0; left -= 6) magnitude.append(POWERS[Math.min(left, 6)]!, 0)
      magnitude.store(view, row * 16, 16)
    }
  }
  return makeColumn({ type, length: scales.length, data })
}

function numericText(unscaled: bigint, scale: number): string {
  check(Math.abs(scale) <= MAX_SCALE)
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale))
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0')
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
}

export function decimalReader({ id, type }: TypeNode, stripe: StripeStreams): ValueReader {
  const unscaled = new RunReader(stripe.bytes(id, 'data'), 16, decodeDecimals)
  const scaleRuns = stripe.integers(id, 'secondary', true)
  return {
    weigh: (count) => count * 24,
    async read(count) {
      const data = (await unscaled.take(count)).slice()
      const scales = narrowed(await scaleRuns.take(count))
      if (type.kind === 'decimal') return rescaled(data, scales, type)
      const view = viewOf(data)
      return textColumn(
        Array.from(scales, (scale, row) => numericText(bigIntAt(view, row * 16), scale)),
        type,
      )
    },
  }
}
