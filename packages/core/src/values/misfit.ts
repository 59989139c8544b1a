import type { TimeZone } from './time-zone.ts'

/** Why a value does not fit a column. */
export type Misfit =
  | 'unreadable'
  | 'out-of-range'
  | 'needs-rounding'
  | 'skipped-time'
  | 'too-long'
  | 'too-short'
  | 'null'
  | 'nul-character'
  | 'not-utf8'
  | 'non-finite'
  | 'invalid-date'
  | 'shaped-array'
  | 'long-json-number'
  | 'unknown-label'
  | 'reads-as-null'
  | 'reserved-character'
  | 'refused'
  | 'leading-zeros'

export interface Conversion {
  readonly zone: TimeZone
  /** Round or cut digits that the type has no room for, instead of calling the value a misfit. */
  readonly round: boolean
  /** Told of each row that does not fit. What the result holds for that row is then of no meaning. */
  readonly misfit: (row: number, why: Misfit) => void
}
