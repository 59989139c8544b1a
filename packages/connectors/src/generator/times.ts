// Times of day, timestamps, instants and durations, as whole seconds and the nanoseconds after them.
import {
  dayNumber,
  makeColumn,
  microsAt,
  SECONDS_PER_DAY,
  secondsAt,
  setMicros,
  viewOf,
  parseNumber,
  textsOf,
  unscaled,
  type TemporalType,
} from '@penstock/core'
import { backwards, boundColumn, overflows, standsStill } from './literals.ts'
import type { Rule } from './manifest.ts'
import { USUAL_DAYS } from './numbers.ts'
import { between, keyOf, type Maker } from './random.ts'

interface Time {
  seconds: number
  nanos: number
}

const BILLION = 1_000_000_000n
const LAST_NANO = 999_999_999

function timeOf(value: string | number, type: TemporalType, setting: string): Time {
  const { data, nanos } = boundColumn(value, type, setting)
  const seconds = secondsAt(viewOf(data), 0)
  return { seconds, nanos: microsAt(viewOf(data), 0, seconds) * 1_000 + (nanos?.[0] ?? 0) }
}

function times(type: TemporalType, fill: (row: number, time: Time) => void): Maker {
  const time = { seconds: 0, nanos: 0 }
  return (rows) => {
    const data = new Uint8Array(rows.length * 8)
    const view = viewOf(data)
    const nanos = type.precision > 6 ? new Uint16Array(rows.length) : undefined
    for (let i = 0; i < rows.length; i++) {
      fill(rows[i]!, time)
      const micros = Math.floor(time.nanos / 1_000)
      setMicros(view, i * 8, time.seconds, micros)
      if (nanos) nanos[i] = time.nanos - micros * 1_000
    }
    return makeColumn({ type, length: rows.length, data, nanos })
  }
}

function spanOf(type: TemporalType, { min, max }: Rule): [least: Time, most: Time] {
  const days = type.kind === 'time' || type.kind === 'duration' ? [0, 0] : USUAL_DAYS
  const [from, to] = [days[0] * SECONDS_PER_DAY, (days[1] + 1) * SECONDS_PER_DAY - 1]
  const spread = type.kind === 'time' ? 0 : to - from
  const given = max === undefined ? undefined : timeOf(max, type, 'max')
  const usualLeast = { seconds: given && given.seconds <= from ? given.seconds - spread : from, nanos: 0 }
  const least = min === undefined ? usualLeast : timeOf(min, type, 'min')
  const most = given ?? { seconds: least.seconds > to ? least.seconds + spread : to, nanos: LAST_NANO }
  if ((least.seconds - most.seconds || least.nanos - most.nanos) > 0) throw backwards()
  return [least, most]
}

export function randomTimes(type: TemporalType, rule: Rule, seed: number): Maker {
  const [least, most] = spanOf(type, rule)
  const tick = 10 ** (9 - type.precision)
  return times(type, (row, time) => {
    const key = keyOf(seed, row)
    const seconds = between(key, 0, least.seconds, most.seconds)
    const first = seconds === least.seconds ? least.nanos : 0
    const last = seconds === most.seconds ? most.nanos : LAST_NANO
    time.seconds = seconds
    time.nanos = between(key, 2, first / tick, Math.floor(last / tick)) * tick
  })
}

export function timeSequence(type: TemporalType, rule: Rule, rowCount: number): Maker {
  const start = timeOf(rule.start!, type, 'start')
  const [stepText] = textsOf(
    boundColumn(rule.step ?? 1, { kind: 'decimal', precision: 21, scale: type.precision }, 'step'),
  )
  const step = unscaled(parseNumber(stepText!)!, 9)
  if (step === 0n) throw standsStill()
  const last = BigInt(start.seconds) * BILLION + BigInt(start.nanos) + step * BigInt(Math.max(0, rowCount - 1))
  const days = type.kind === 'time' ? [0, 1] : [dayNumber(1, 1, 1), dayNumber(10_000, 1, 1)]
  const [floor, ceiling] = days.map((day) => BigInt(day * SECONDS_PER_DAY) * BILLION)
  if (last < floor! || last >= ceiling!) throw overflows(type)
  const rest = ((step % BILLION) + BILLION) % BILLION
  // In three parts, since a row's number times a whole step is too large for a double.
  const [seconds, micros, nanos] = [Number((step - rest) / BILLION), Number(rest / 1_000n), Number(rest % 1_000n)]
  return times(type, (row, time) => {
    const allNanos = start.nanos + row * nanos
    const carried = Math.floor(allNanos / 1_000)
    const allMicros = carried + row * micros
    const whole = Math.floor(allMicros / 1_000_000)
    time.seconds = start.seconds + row * seconds + whole
    time.nanos = (allMicros - whole * 1_000_000) * 1_000 + allNanos - carried * 1_000
  })
}
