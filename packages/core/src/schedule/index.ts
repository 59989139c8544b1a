export { parseCron, type Cron, type DayRule } from './cron.ts'
export { nextFirings, type Timetable } from './firings.ts'
