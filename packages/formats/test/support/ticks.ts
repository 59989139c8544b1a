import type { LogicalType } from '@penstock/core'

/** Moves every year of a value that has nanoseconds into 1700 to 2099, by whole cycles of the calendar. */
export function withinNanoseconds(text: string, type: LogicalType): string {
  if (!/"kind":"(?:timestamp|instant)","precision":[789]/.test(JSON.stringify(type))) return text
  return text.replace(/\d{4}(?=-\d\d-\d\d \d\d:)/g, (year) => String(1700 + ((Number(year) + 300) % 400)))
}
