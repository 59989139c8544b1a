export const SECONDS_PER_DAY = 86_400

/** Days since 1970 of a date in the proleptic Gregorian calendar. Year 0 is 1 BC. */
export function dayNumber(year: number, month: number, day: number): number {
  // Years counted from March put the leap day last.
  const marchYear = month <= 2 ? year - 1 : year
  const era = Math.floor(marchYear / 400)
  const yearOfEra = marchYear - era * 400
  const dayOfYear = (((153 * (month <= 2 ? month + 9 : month - 3) + 2) / 5) | 0) + day - 1
  return era * 146_097 + yearOfEra * 365 + (yearOfEra >> 2) - ((yearOfEra / 100) | 0) + dayOfYear - 719_468
}

export interface CivilDate {
  year: number
  month: number
  day: number
}

/** The inverse of `dayNumber`. It fills `date`, so that a loop makes no object per value. */
export function fillDate(days: number, date: CivilDate): void {
  const era = Math.floor((days + 719_468) / 146_097)
  const dayOfEra = (days + 719_468 - era * 146_097) | 0
  const leapDays = ((dayOfEra / 1460) | 0) - ((dayOfEra / 36_524) | 0) + ((dayOfEra / 146_096) | 0)
  const yearOfEra = ((dayOfEra - leapDays) / 365) | 0
  const dayOfYear = dayOfEra - (yearOfEra * 365 + (yearOfEra >> 2) - ((yearOfEra / 100) | 0))
  const marchMonth = ((5 * dayOfYear + 2) / 153) | 0
  date.day = dayOfYear - (((153 * marchMonth + 2) / 5) | 0) + 1
  date.month = marchMonth < 10 ? marchMonth + 3 : marchMonth - 9
  date.year = (yearOfEra + era * 400 + (date.month <= 2 ? 1 : 0)) | 0
}

export function isRealDate(year: number, month: number, day: number): boolean {
  if (month < 1 || month > 12 || day < 1) return false
  return day <= 28 || dayNumber(year, month, day) < dayNumber(month === 12 ? year + 1 : year, (month % 12) + 1, 1)
}
