// What a stripe's statistics say of a column, where the writer is known to have got them right.
import {
  makeColumn,
  MAX_SECONDS,
  parseColumn,
  SECONDS_PER_DAY,
  setMicros,
  textsOf,
  TimeZone,
  viewOf,
} from '@penstock/core'
import type { LogicalType } from '@penstock/core'
import { plainBytes } from '../../columnar/byte-buffer.ts'
import { FIRST_GREGORIAN_DAY } from '../../columnar/hybrid-calendar.ts'
import type { Bounds } from '../../format.ts'
import { SOFTWARE, WRITERS, type Statistics } from '../layout.ts'
import type { TypeNode } from '../types.ts'
import type { Tail } from './tail.ts'

type Ends = readonly [least: string | undefined, greatest: string | undefined]

const NONE: Ends = [undefined, undefined]
/** Before it, the Java writer's greatest values were often wrong. */
const FIRST_SOUND_VERSION = 1
/** The version that got the bounds of decimals of up to 18 digits wrong. */
const BAD_DECIMALS_VERSION = 6
const UTC = new TimeZone('UTC')

/** As canonical text, if the type holds it. */
function canonical(value: string | number | bigint | undefined, type: LogicalType): string | undefined {
  if (value === undefined) return undefined
  let fits = true
  const column = parseColumn([String(value)], type, { zone: UTC, round: false, misfit: () => (fits = false) })
  return fits && !column.outliers ? textsOf(column)[0]! : undefined
}

function dateText(days: bigint | undefined, type: LogicalType, { isHybrid }: Tail): string | undefined {
  if (days === undefined || days !== BigInt.asIntN(32, days) || (isHybrid && days < FIRST_GREGORIAN_DAY))
    return undefined
  return textsOf(makeColumn({ type, length: 1, data: plainBytes(Int32Array.of(Number(days))) }))[0]!
}

/** The first moment of the millisecond for the least (`side` -1), and its last for the greatest (1). */
function timeText(millis: bigint | undefined, side: 1 | -1, type: LogicalType, tail: Tail): string | undefined {
  if (millis === undefined) return undefined
  const fraction = ((millis % 1000n) + 1000n) % 1000n
  let seconds = Number((millis - fraction) / 1000n)
  // Writers have been a second out before 1970, where they round seconds towards zero.
  if (seconds <= 0 && tail.software !== SOFTWARE) seconds += side
  const isJulian = tail.isHybrid && seconds < FIRST_GREGORIAN_DAY * SECONDS_PER_DAY
  if (isJulian || Math.abs(seconds) > MAX_SECONDS) return undefined
  const data = new Uint8Array(8)
  const rest = side > 0 ? 999 : 0
  setMicros(viewOf(data), 0, seconds, Number(fraction) * 1000 + rest)
  return textsOf(makeColumn({ type, length: 1, data, nanos: Uint16Array.of(rest) }))[0]!
}

function endsOf(statistics: Statistics, { kind, type }: TypeNode, tail: Tail): Ends {
  const { integer, float, decimal, string, date, timestamp, boolean, values } = statistics
  const both = (range: typeof integer | typeof decimal | typeof float): Ends => [
    canonical(range?.least, type),
    canonical(range?.greatest, type),
  ]
  if (type.kind === 'int') return both(integer)
  if (type.kind === 'date') return [dateText(date?.least, type, tail), dateText(date?.greatest, type, tail)]
  // Writers leave NaN out of the bounds, and only the sum tells of it.
  if (type.kind === 'float') return Number.isNaN(float?.sum ?? Number.NaN) ? NONE : both(float)
  if (type.kind === 'decimal') {
    const isSuspect = tail.writer === WRITERS.java && tail.writerVersion === BAD_DECIMALS_VERSION
    return isSuspect && type.precision <= 18 && tail.software !== SOFTWARE ? NONE : both(decimal)
  }
  if (kind === 'timestamp' || kind === 'instant') {
    // Others have given the instant here, where the reading was due.
    if (tail.writer !== WRITERS.java && tail.writer !== WRITERS.cpp) return NONE
    return [timeText(timestamp?.least, -1, type, tail), timeText(timestamp?.greatest, 1, type, tail)]
  }
  if (type.kind === 'text' && kind !== 'char') {
    // Bytes that were not UTF-8 have become this character, which has another place in the order.
    const whole = (text: string | undefined): string | undefined => (text?.includes('\ufffd') ? undefined : text)
    return [whole(string?.least ?? string?.below), whole(string?.greatest ?? string?.above)]
  }
  const trues = kind === 'boolean' && boolean?.trues?.length === 1 ? boolean.trues[0]! : undefined
  return trues === undefined ? NONE : [String(trues === values), String(trues > 0)]
}

export function boundsOf(statistics: Statistics | undefined, node: TypeNode, rows: number, tail: Tail): Bounds {
  const { values, hasNull } = statistics ?? {}
  const isSound = tail.writerVersion >= FIRST_SOUND_VERSION
  if (!statistics || !isSound || values === undefined || values > rows) return {}
  if (hasNull !== undefined && (hasNull === 1) !== values < rows) return {}
  const [least, greatest] = values > 0 ? endsOf(statistics, node, tail) : NONE
  return { nulls: rows - values, ...(least !== undefined && { least }), ...(greatest !== undefined && { greatest }) }
}
