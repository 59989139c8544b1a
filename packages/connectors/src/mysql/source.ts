import { parseDateTime, parseNumber, type ColumnSchema } from '@penstock/core'
import type { Comparison, SourceDialect } from '../sql/dialect.ts'
import { literal, quote } from './text.ts'
import { baseName, isGeometry, LONGITUDE_FIRST } from './types.ts'

/** No clock change is longer than this. */
const CLOCK_CHANGE_SECONDS = 7_200
const LAST_UNIX_SECOND = 2 ** 31 - 1

/**
 * Sessions keep the server's time zone, so that a user's SQL means what it does in their own client. Instants are
 * therefore read and compared as Unix time, which no zone affects.
 */
function unixMicros(name: string): string {
  return `if(${quote(name)} <=> null, null, cast(coalesce(unix_timestamp(${quote(name)}), 0) * 1000000 as signed))`
}

function compareInstant(name: string, comparison: Comparison, value: string): string {
  const { seconds = 0, micros = 0 } = parseDateTime(value) ?? {}
  const exact = `${unixMicros(name)} ${comparison} ${BigInt(seconds) * 1_000_000n + BigInt(micros)}`
  // A looser bound in the session's zone, which an index can serve.
  const loose = seconds + (comparison.startsWith('>') ? -CLOCK_CHANGE_SECONDS : CLOCK_CHANGE_SECONDS)
  const usable = loose > CLOCK_CHANGE_SECONDS && loose < LAST_UNIX_SECOND
  return usable ? `(${quote(name)} ${comparison} from_unixtime(${loose}) and ${exact})` : exact
}

/** A quoted number would be compared as a double. */
function valueLiteral({ type: { kind } }: ColumnSchema, value: string): string {
  if (kind === 'binary' && /^\\x[\da-f]*$/.test(value)) return `x'${value.slice(2)}'`
  const isNumber = kind === 'int' || kind === 'decimal' || kind === 'numeric'
  return isNumber && parseNumber(value) ? value : literal(value)
}

export const mysqlSource: SourceDialect = {
  selectExpression(column) {
    const name = quote(column.name)
    const { kind } = column.type
    if (kind === 'instant') return unixMicros(column.name)
    if (kind === 'bits') return `cast(${name} as unsigned)`
    if (kind === 'uuid') return `unhex(replace(${name}, '-', ''))`
    // DOUBLE(m,d) stores -0.0001 as -0.00009999999999998899, and its text is what was meant.
    if (column.type.kind === 'float' && column.type.bits === 64 && column.limits?.decimals !== undefined) {
      return `concat(${name}) + 0e0`
    }
    // Adding 0 drops the zeros of ZEROFILL.
    if (kind === 'numeric') return `${name} + 0`
    if (!isGeometry(column)) return kind === 'text' && column.customType ? `cast(${name} as char)` : name
    const text = `st_astext(${name} ${LONGITUDE_FIRST})`
    return `concat(if(st_srid(${name}) = 0, '', concat('SRID=', st_srid(${name}), ';')), ${text})`
  },
  compare: (column, comparison, value) =>
    column.type.kind === 'instant'
      ? compareInstant(column.name, comparison, value)
      : `${quote(column.name)} ${comparison} ${valueLiteral(column, value)}`,
  // Long text sorts by its first bytes only, an enum by its number, and YEAR reads small numbers as years.
  isOrdered: ({ nativeType }) =>
    /^(?:(?:tiny|small|medium|big)?int|decimal|(?:var)?(?:char|binary)|date|datetime|timestamp|time|double|uuid)$/.test(
      baseName(nativeType),
    ),
  beginRead: () => ['start transaction read only'],
  nowQuery: 'select utc_timestamp(6), now(6)',
  async estimateRows(session, select) {
    const [plan] = await session.query(`explain format=json ${select}`)
    return Number(/"(?:rows|rows_examined_per_scan|estimated_rows)": (\d+)/.exec(plan?.[0] ?? '')?.[1] ?? 0)
  },
}
