// Cursors to try, each with what its target should store. Values are numbers: steps, or milliseconds since 1970.
type ByServer = { readonly mysql: string; readonly postgres: string }

export interface CursorKind {
  readonly name: string
  readonly sourceType: ByServer
  /** A type that loses something, in place of the natural one. */
  readonly targetType?: ByServer
  readonly timeZone?: string
  readonly start: number
  readonly tick: number
  /** The documented default. */
  readonly lookback: number
  /** Integers have none. */
  readonly future?: number
  readonly literal: (value: number) => string
  readonly stored: (value: number) => number
}

const [SECOND, MINUTE, DAY] = [1_000, 60_000, 86_400_000]
const NEW_YORK = 'America/New_York'

const WALL_CLOCK = { mysql: 'datetime(3)', postgres: 'timestamp(3)' }
const INSTANT = { mysql: 'timestamp(3) null', postgres: 'timestamptz(3)' }
const DATE = { mysql: 'date', postgres: 'date' }

/** Reads a value as either client prints it. */
export function valueOf(text: string) {
  if (/^-?\d+$/.test(text)) return Number(text)
  return Date.parse(text.includes(' ') ? `${text.replace(' ', 'T').replace(/\+00$/, '')}Z` : text)
}

const clockFormat = new Intl.DateTimeFormat('sv', { timeZone: NEW_YORK, dateStyle: 'short', timeStyle: 'medium' })
const inNewYork = (instant: number) => valueOf(clockFormat.format(instant)) + (instant % SECOND)
const downTo = (unit: number) => (value: number) => value - (value % unit)
const timeLiteral = (value: number) => `'${new Date(value).toISOString().replace('T', ' ').slice(0, -1)}'`

const time = {
  sourceType: WALL_CLOCK,
  start: Date.parse('2023-06-30T23:00:00Z'),
  tick: 1,
  lookback: 10 * MINUTE,
  // The last year that MySQL's TIMESTAMP holds whole.
  future: Date.parse('2037-12-01T00:00:00Z'),
  literal: timeLiteral,
  stored: (value: number) => value,
}
const beforeClocksGoBack = { ...time, timeZone: NEW_YORK, start: Date.parse('2023-11-05T05:20:00Z') }
const beforeClocksGoOn = { ...time, timeZone: NEW_YORK, start: Date.parse('2023-03-12T06:30:00Z') }
const asWallClock = { sourceType: INSTANT, targetType: WALL_CLOCK, stored: inNewYork }
const onLocalClock = { literal: (value: number) => timeLiteral(inNewYork(value)), stored: inNewYork }

export const CURSOR_KINDS: readonly CursorKind[] = [
  { ...time, name: 'a timestamp', future: Date.parse('2099-01-01T00:00:00Z') },
  {
    ...time,
    name: 'a timestamp cut to seconds',
    targetType: { mysql: 'datetime', postgres: 'timestamp(0)' },
    stored: downTo(SECOND),
  },
  { ...time, name: 'a timestamp stored as a date', targetType: DATE, stored: downTo(DAY) },
  { ...beforeClocksGoBack, ...asWallClock, name: 'an instant stored as a wall clock that goes back' },
  { ...beforeClocksGoOn, ...asWallClock, name: 'an instant stored as a wall clock that goes forward' },
  {
    ...beforeClocksGoBack,
    name: 'an instant stored as a local date',
    sourceType: INSTANT,
    targetType: DATE,
    start: Date.parse('2023-11-05T03:20:00Z'),
    stored: (value) => downTo(DAY)(inNewYork(value)),
  },
  { ...beforeClocksGoBack, ...onLocalClock, name: 'a wall clock that goes back' },
  { ...beforeClocksGoOn, ...onLocalClock, name: 'a wall clock that goes forward' },
  {
    ...time,
    name: 'a date',
    sourceType: DATE,
    start: Date.parse('2020-02-25'),
    tick: DAY,
    lookback: DAY,
    literal: (value) => `'${new Date(value).toISOString().slice(0, 10)}'`,
  },
  {
    name: 'an integer',
    sourceType: { mysql: 'bigint', postgres: 'bigint' },
    start: -2_000,
    tick: 1,
    lookback: 1_000,
    literal: String,
    stored: (value) => value,
  },
]
