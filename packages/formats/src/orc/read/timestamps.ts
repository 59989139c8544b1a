// A timestamp is stored as an instant, and means what clocks then showed in the writer's zone.
import { makeColumn, MAX_SECONDS, say, SECONDS_PER_DAY, setMicros, TimeZone, viewOf } from '@penstock/core'
import type { Column, LogicalType } from '@penstock/core'
import { check, Damage } from '../../columnar/damage.ts'
import { FIRST_GREGORIAN_DAY, fromHybridDays } from '../../columnar/hybrid-calendar.ts'
import { TIMESTAMP_BASE, WRITERS } from '../layout.ts'
import { numberAt } from '../runs/packing.ts'
import type { TypeNode } from '../types.ts'
import { pairsOf } from './stream.ts'
import type { StripeStreams } from './stripe.ts'
import type { ValueReader } from './values.ts'

const NANOS_PER_SECOND = 1_000_000_000
const FIRST_GREGORIAN_SECOND = FIRST_GREGORIAN_DAY * SECONDS_PER_DAY
const START_OF_1900 = -2_208_988_800
const [WINTER_OF_2037, SUMMER_OF_2037] = [2_115_590_400, 2_131_228_800]
/** By the lowest three bits of the stored nanoseconds. */
const DROPPED_ZEROS = [1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8]

interface Clock {
  readonly zone: TimeZone
  /** The instant from which the file counts. */
  readonly base: number
  /** Java's zones know nothing before 1900, and use today's standard offset for that time. */
  readonly earlyOffset: number | undefined
  readonly isHybrid: boolean
}

/** The zone of the last stripe, which has looked up many offsets already. */
let lastZone = new TimeZone('UTC')

function zoneNamed(given: string): TimeZone {
  const name = /^(Etc\/)?(UTC|GMT)$/.test(given) ? 'UTC' : given.replace(/^GMT(?=[+-]\d\d:\d\d$)/, '')
  if (name === lastZone.name) return lastZone
  const zone = new TimeZone(name)
  try {
    zone.toWallClock(0)
  } catch {
    const shown = JSON.stringify(given.slice(0, 64))
    throw new Damage(say(`was written in the unknown time zone ${shown}.`, `使用了未知的时区 ${shown}。`))
  }
  return (lastZone = zone)
}

function clockOf(name: string, { tail }: StripeStreams): Clock {
  const zone = zoneNamed(name)
  const offsetAt = (instant: number): number => zone.toWallClock(instant) - instant
  return {
    zone,
    base: zone.toInstant(TIMESTAMP_BASE) ?? TIMESTAMP_BASE,
    earlyOffset:
      tail.writer === WRITERS.java ? Math.min(offsetAt(WINTER_OF_2037), offsetAt(SUMMER_OF_2037)) : undefined,
    isHybrid: tail.isHybrid,
  }
}

function readingAt(instant: number, { zone, earlyOffset, isHybrid }: Clock): number {
  const reading =
    instant < START_OF_1900 && earlyOffset !== undefined ? instant + earlyOffset : zone.toWallClock(instant)
  if (!isHybrid || reading >= FIRST_GREGORIAN_SECOND) return reading
  const day = Math.floor(reading / SECONDS_PER_DAY)
  return reading + (fromHybridDays(day) - day) * SECONDS_PER_DAY
}

function timestamps(type: LogicalType, wholes: Int32Array, fractions: Int32Array, clock: Clock): Column {
  const length = wholes.length / 2
  const data = new Uint8Array(length * 8)
  const view = viewOf(data)
  let rests: Uint16Array | undefined
  for (let row = 0; row < length; row++) {
    let nanos = Math.floor(numberAt(fractions, row) / 8) * DROPPED_ZEROS[fractions[2 * row]! & 7]!
    let instant = numberAt(wholes, row) + clock.base
    check(Math.abs(nanos) < NANOS_PER_SECOND)
    // Before 1970 the seconds are rounded up, unless the fraction is under a millisecond. Some writers let it be negative.
    if (nanos < 0 || (instant < 0 && nanos >= 1_000_000)) instant--
    if (nanos < 0) nanos += NANOS_PER_SECOND
    const seconds = readingAt(instant, clock)
    check(Math.abs(seconds) <= MAX_SECONDS)
    const micros = (nanos / 1000) | 0
    setMicros(view, row * 8, seconds, micros)
    if (nanos !== micros * 1000) (rests ??= new Uint16Array(length))[row] = nanos - micros * 1000
  }
  return makeColumn({ type, length, data, nanos: rests })
}

export function timestampReader({ id, kind, type }: TypeNode, stripe: StripeStreams): ValueReader {
  const wholes = stripe.integers(id, 'data', true)
  const fractions = stripe.integers(id, 'secondary', false)
  // Writers before Hive 1.2 named no zone.
  const clock = clockOf((kind === 'timestamp' && stripe.zone) || 'UTC', stripe)
  return {
    weigh: (count) => count * 16,
    read: async (count) =>
      timestamps(type, pairsOf(await wholes.take(count)), pairsOf(await fractions.take(count)), clock),
  }
}
