// Each decimal has its own scale in the file: Hive drops trailing zeros, whatever the column's scale.
import { decimalText, Magnitude, makeColumn, textColumn, viewOf, type Column, type DecimalType } from '@penstock/core'
import { check } from '../../columnar/damage.ts'
import { bigIntOf } from '../../columnar/numbers.ts'
import { decodeDecimals } from '../runs/decimals.ts'
import type { TypeNode } from '../types.ts'
import { RunReader } from './stream.ts'
import type { StripeStreams } from './stripe.ts'
import { narrowed, type ValueReader } from './values.ts'

/** Far beyond the 38 digits of any writer. */
const MAX_SCALE = 400
/** No decimal holds it, so its row is rejected as one with too many digits is. */
const MISFIT = 10n ** 38n
/** A value below 2^52 with this many more digits fits in 128 bits. */
const MOST_QUICK_DIGITS = 22

const magnitude = new Magnitude()

function rescaleSlowly(bytes: Uint8Array, extraDigits: number): void {
  const [given, factor] = [bigIntOf(bytes, true), 10n ** BigInt(Math.abs(extraDigits))]
  const scaled = extraDigits > 0 ? given * factor : given % factor === 0n ? given / factor : MISFIT
  const value = scaled > -MISFIT && scaled < MISFIT ? scaled : MISFIT
  viewOf(bytes).setBigUint64(0, value, true)
  viewOf(bytes).setBigInt64(8, value >> 64n, true)
}

function rescaled(data: Uint8Array, scales: Int32Array, type: DecimalType): Column {
  const view = viewOf(data)
  for (let row = 0; row < scales.length; row++) {
    const extraDigits = type.scale - scales[row]!
    if (extraDigits === 0) continue
    check(Math.abs(extraDigits) <= MAX_SCALE)
    magnitude.load(view, row * 16, 16, false)
    if (magnitude.isSmall && extraDigits > 0 && extraDigits <= MOST_QUICK_DIGITS) {
      for (let i = 0; i < extraDigits; i++) magnitude.append(10, 0)
      magnitude.store(view, row * 16, 16)
    } else rescaleSlowly(data.subarray(row * 16, row * 16 + 16), extraDigits)
  }
  return makeColumn({ type, length: scales.length, data })
}

function numericText(bytes: Uint8Array, scale: number): string {
  check(Math.abs(scale) <= MAX_SCALE)
  return decimalText(bigIntOf(bytes, true), scale)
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
      return textColumn(
        Array.from(scales, (scale, row) => numericText(data.subarray(row * 16, row * 16 + 16), scale)),
        type,
      )
    },
  }
}
