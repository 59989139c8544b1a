// Writers of the values of one column in one stripe, for the kinds that are neither nested nor text.
import { microsAt, PenstockError, say, secondsAt, smallInteger, viewOf, widthOf, type Column } from '@penstock/core'
import { countSet } from '../../columnar/bitmaps.ts'
import type { ByteBuffer } from '../../columnar/byte-buffer.ts'
import { ENCODINGS, TIMESTAMP_BASE, type Encoding, type StreamName } from '../layout.ts'
import { BitEncoder, encodeBytes } from '../runs/bytes.ts'
import { encodeDecimals } from '../runs/decimals.ts'
import { IntegerEncoder } from '../runs/encode-integers.ts'
import { setNumber } from '../runs/packing.ts'
import type { Summary } from './summary.ts'

export interface Target {
  /** The name of the table's column. */
  readonly name: string
  readonly summary: Summary
  readonly open: (stream: StreamName) => ByteBuffer
}

export interface ValueWriter {
  /** What it holds that is in no stream yet. */
  readonly heldBytes?: number
  /** No row is NULL. */
  add(values: Column): void
  finish(): Encoding
}

export const DIRECT: Encoding = { kind: ENCODINGS.direct }

/** Ends the streams of a column that has runs of integers. */
export function finishRuns(...encoders: IntegerEncoder[]): Encoding {
  for (const encoder of encoders) encoder.finish()
  return { kind: ENCODINGS.directV2 }
}

export function lengthPairs({ offsets, length }: Column): Int32Array {
  const pairs = new Int32Array(2 * length)
  for (let row = 0; row < length; row++) pairs[2 * row] = offsets[row + 1]! - offsets[row]!
  return pairs
}

export function booleanWriter({ summary, open }: Target): ValueWriter {
  const bits = new BitEncoder()
  return {
    get heldBytes() {
      return bits.bitmap.length
    },
    add({ data, length }) {
      bits.add(data, length)
      summary.sum += countSet(data, length)
    },
    finish() {
      bits.finish(open('data'))
      return DIRECT
    },
  }
}

export function byteWriter({ summary, open }: Target): ValueWriter {
  const out = open('data')
  return {
    add(values) {
      encodeBytes(values.data.subarray(0, values.length), out)
      summary.extremes.add(values)
    },
    finish: () => DIRECT,
  }
}

function integerPairs({ type, data, length }: Column): Int32Array {
  const pairs = new Int32Array(2 * length)
  const [view, width] = [viewOf(data), widthOf(type)]
  if (width === 8) new Uint8Array(pairs.buffer).set(data.subarray(0, length * 8))
  else {
    for (let row = 0; row < length; row++) {
      const value = smallInteger(view, row * width, width, false)
      pairs[2 * row] = value
      pairs[2 * row + 1] = value >> 31
    }
  }
  return pairs
}

export function integerWriter({ summary, open }: Target): ValueWriter {
  const encoder = new IntegerEncoder(open('data'), true)
  return {
    add(values) {
      encoder.add(integerPairs(values))
      summary.extremes.add(values)
    },
    finish: () => finishRuns(encoder),
  }
}

function sumOfFloats({ type, data, length }: Column): number {
  const [view, width] = [viewOf(data), widthOf(type)]
  let sum = 0
  for (let row = 0; row < length; row++)
    sum += width === 4 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)
  return sum
}

export function floatWriter({ summary, open }: Target): ValueWriter {
  const out = open('data')
  return {
    add(values) {
      out.append(values.data.subarray(0, values.length * widthOf(values.type)))
      summary.sum += sumOfFloats(values)
      summary.extremes.add(values)
    },
    finish: () => DIRECT,
  }
}

export function decimalWriter({ summary, open }: Target, scale: number): ValueWriter {
  const out = open('data')
  const scales = new IntegerEncoder(open('secondary'), true)
  return {
    add(values) {
      encodeDecimals(viewOf(values.data), values.length, out)
      const pairs = new Int32Array(2 * values.length)
      for (let i = 0; i < pairs.length; i += 2) pairs[i] = scale
      scales.add(pairs)
      summary.extremes.add(values)
    },
    finish: () => finishRuns(scales),
  }
}

/** Two or more trailing zeros are dropped, and the lowest three bits hold their number less one. */
function packNanos(nanos: number): number {
  if (nanos === 0 || nanos % 100 !== 0) return nanos * 8
  let digits = (nanos / 100) | 0
  let code = 1
  for (; digits % 10 === 0; code++) digits = (digits / 10) | 0
  return digits * 8 + code
}

function lastSecondOf1969(name: string): PenstockError {
  return new PenstockError(
    'rejected',
    say(
      `Column ${name} has a time within the second after 1969-12-31 23:59:59, which ORC cannot hold.`,
      `字段 ${name} 含有 1969-12-31 23:59:59 之后一秒内的时间，ORC 无法保存。`,
    ),
    say('Write the column as text, or use Parquet.', '请将该字段写为文本，或改用 Parquet。'),
  )
}

function timePairs({ data, nanos, length }: Column, name: string): [seconds: Int32Array, fractions: Int32Array] {
  const view = viewOf(data)
  const seconds = new Int32Array(2 * length)
  const fractions = new Int32Array(2 * length)
  for (let row = 0; row < length; row++) {
    const whole = secondsAt(view, row * 8)
    const micros = microsAt(view, row * 8, whole)
    // Java counts milliseconds, and divides them towards zero.
    const roundsUp = whole < 0 && micros >= 1000
    if (roundsUp && whole === -1) throw lastSecondOf1969(name)
    setNumber(seconds, row, whole - TIMESTAMP_BASE + (roundsUp ? 1 : 0))
    setNumber(fractions, row, packNanos(micros * 1000 + (nanos ? nanos[row]! : 0)))
  }
  return [seconds, fractions]
}

export function timestampWriter({ name, summary, open }: Target): ValueWriter {
  const encoders = [new IntegerEncoder(open('data'), true), new IntegerEncoder(open('secondary'), false)]
  return {
    add(values) {
      for (const [place, pairs] of timePairs(values, name).entries()) encoders[place]!.add(pairs)
      summary.extremes.add(values)
    },
    finish: () => finishRuns(...encoders),
  }
}
