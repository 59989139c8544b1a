// What reading a relation needs of either model.
import type { Range } from '@penstock/core'
import type { ResultColumn } from './result.ts'
import type { Span } from './spans.ts'

export interface Wanted {
  readonly columns: readonly string[]
  readonly span: Span
  /** Each has `oneOf`, on a column that names devices. */
  readonly devices: readonly Range[]
  readonly limit?: number
  /** Only with a limit. */
  readonly latestFirst?: boolean
}

/** Where a column's values come from: the result, or one text for every row. */
export type Origin = ResultColumn | { readonly constant: string | null }

export const ABSENT: Origin = { constant: null }

export interface Statement {
  readonly sql: string
  readonly originOf: (column: string, results: readonly ResultColumn[]) => Origin
}

/** Some of one device's rows, or of all devices'. Without rows it has no times. */
export interface Extent {
  readonly device: readonly (string | null)[]
  readonly rows: number
  readonly least?: bigint
  readonly greatest?: bigint
}

export interface Scan {
  /** Whether its statements keep to what is wanted. If not, they give every row, and it has no extents. */
  readonly narrows: boolean
  /** Between them they give each row once. Each keeps to the limit by itself. */
  statements(wanted: Wanted): Promise<Statement[]>
  /** For `latest`, they tell devices apart, and only `greatest` is set. A device may have several. */
  extents(span: Span, asked: 'latest' | 'size'): Promise<Extent[]>
}

export function whereClause(conditions: readonly string[]): string {
  return conditions.length > 0 ? ` where ${conditions.join(' and ')}` : ''
}

/** A user's condition, which may start with its keyword. */
export function filterConditions(filter: string | undefined): string[] {
  return filter ? [`(${filter.replace(/^\s*where\b/i, '').replace(/[\s;]+$/, '')}\n)`] : []
}

export function limitClause({ limit, latestFirst }: Wanted, time: string): string {
  return limit === undefined ? '' : `${latestFirst ? ` order by ${time} desc` : ''} limit ${limit}`
}

export function mayBe(value: string, column: string | undefined, { devices }: Pick<Wanted, 'devices'>): boolean {
  return devices.every((range) => range.column !== column || range.oneOf!.includes(value))
}
