// Hive and old Spark count days before 1582-10-15 by the Julian calendar. These keep a date's year, month and day.
import { dayNumber, fillDate, type CivilDate } from '@penstock/core'

export const FIRST_GREGORIAN_DAY = dayNumber(1582, 10, 15)
/** The Julian 1 March of year 0, in days since 1970. Years counted from March put the leap day last. */
const JULIAN_ORIGIN = -719_470

const date: CivilDate = { year: 0, month: 0, day: 0 }

/** A Julian leap day that the Gregorian calendar lacks becomes 1 March. */
export function fromHybridDays(days: number): number {
  if (days >= FIRST_GREGORIAN_DAY) return days
  const marchYear = Math.floor((4 * (days - JULIAN_ORIGIN) + 3) / 1461)
  return dayNumber(marchYear, 3, 1) + days - JULIAN_ORIGIN - Math.floor((1461 * marchYear) / 4)
}

/** Undefined for the ten days that the change of calendar skipped. */
export function toHybridDays(days: number): number | undefined {
  if (days >= FIRST_GREGORIAN_DAY - 10) return days >= FIRST_GREGORIAN_DAY ? days : undefined
  fillDate(days, date)
  const marchYear = date.month <= 2 ? date.year - 1 : date.year
  return JULIAN_ORIGIN + Math.floor((1461 * marchYear) / 4) + days - dayNumber(marchYear, 3, 1)
}
