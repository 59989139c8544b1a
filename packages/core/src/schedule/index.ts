export { parseCron, type Cron, type DayRule } from './cron.ts'
export { nextFirings, zoneCalled, type Timetable } from './firings.ts'
export { cronOf, DEFAULT_PATTERN, PATTERN_KINDS, patternOf, type Pattern, type PatternKind } from './pattern.ts'
export { describeCron, ordinalName, WEEKDAY_NAMES } from './words.ts'
