import { SECONDS_PER_DAY } from './calendar.ts'

/** The last second that `Date` can hold. */
const LAST_SECOND = 8.64e12

/** Converts between instants and wall-clock readings, both in seconds since 1970. */
export class TimeZone {
  readonly name: string
  private format: Intl.DateTimeFormat | undefined
  private readonly offsetByDay = new Map<number, number>()

  constructor(name: string) {
    this.name = name
  }

  toWallClock(instant: number): number {
    if (this.name === 'UTC') return instant
    // Zone look-ups are slow, and on nearly every day the offset stays the same.
    const day = Math.floor(instant / SECONDS_PER_DAY)
    const offset = this.offsetOnDay(day)
    return instant + (offset === this.offsetOnDay(day + 1) ? offset : this.lookUp(instant))
  }

  /** The earlier instant where clocks showed this reading twice; undefined where they skipped it. */
  toInstant(wallClock: number): number | undefined {
    if (this.name === 'UTC') return wallClock
    const day = Math.floor(wallClock / SECONDS_PER_DAY)
    const before = wallClock - this.offsetOnDay(day - 1)
    if (this.toWallClock(before) === wallClock) return before
    const after = wallClock - this.offsetOnDay(day + 2)
    return this.toWallClock(after) === wallClock ? after : undefined
  }

  private offsetOnDay(day: number): number {
    let offset = this.offsetByDay.get(day)
    if (offset === undefined) {
      offset = this.lookUp(day * SECONDS_PER_DAY)
      this.offsetByDay.set(day, offset)
    }
    return offset
  }

  private lookUp(instant: number): number {
    this.format ??= new Intl.DateTimeFormat('en-US', { timeZone: this.name, timeZoneName: 'longOffset' })
    const text = this.format.format(Math.max(-LAST_SECOND, Math.min(LAST_SECOND, instant)) * 1000)
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? []
    return (sign === '-' ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds))
  }
}
