// A read's ranges, put to rows, and to what is known of a file before it is read.
import { comparer, isPresent, isTemporal, PenstockError, say } from '@penstock/core'
import type { Column, ColumnSchema, LogicalType, Range } from '@penstock/core'
import { valueOf } from './fit-column.ts'

/** What is known of a column in some rows. Each bound is a column of one row. */
export interface Span {
  readonly least?: Column
  readonly greatest?: Column
  readonly mayHaveNull: boolean
  readonly mayHaveValue: boolean
}

export const UNKNOWN: Span = { mayHaveNull: true, mayHaveValue: true }

export const order = (a: Column, b: Column): number => comparer(a, b)(0, 0)

/** Zero dates and -infinity are less than every value; infinity and NaN are greater. */
const outlierSide = (text: string): number => (/^(?:infinity|nan)$/i.test(text) ? 1 : -1)

/** A bound may be finer or longer than any value that the column holds. */
function roomyType(type: LogicalType): LogicalType {
  if (isTemporal(type)) return { ...type, precision: 9 }
  return type.kind === 'text' || type.kind === 'binary' || type.kind === 'numeric' ? { kind: type.kind } : type
}

/** `values` compare a row with each of a sorted list. */
function isAmong(values: readonly ((row: number) => number)[], row: number): boolean {
  for (let low = 0, high = values.length; low < high;) {
    const middle = (low + high) >> 1
    const side = values[middle]!(row)
    if (side === 0) return true
    if (side < 0) high = middle
    else low = middle + 1
  }
  return false
}

export class Condition {
  readonly column: ColumnSchema
  private readonly orNull: boolean
  private readonly from: Column | undefined
  private readonly through: Column | undefined
  private readonly below: Column | undefined
  private readonly oneOf: readonly Column[] | undefined
  private readonly noneOf: readonly Column[]

  constructor(range: Range, column: ColumnSchema) {
    const parse = (text: string): Column | undefined => {
      const value = valueOf(text, roomyType(column.type))
      return value?.outliers ? undefined : value
    }
    const bound = (text: string | undefined): Column | undefined => {
      const value = text === undefined ? undefined : parse(text)
      if (value || text === undefined) return value
      const { name, nativeType } = column
      throw new PenstockError(
        'invalid',
        say(`"${text}" is no value of "${name}" (${nativeType}).`, `“${text}”不是“${name}”（${nativeType}）的有效值。`),
      )
    }
    this.column = column
    this.orNull = range.orNull === true
    this.from = bound(range.from)
    this.through = bound(range.through)
    this.below = bound(range.below)
    this.oneOf = range.oneOf?.flatMap((text) => parse(text) ?? []).sort(order)
    this.noneOf = range.noneOf?.flatMap((text) => parse(text) ?? []).sort(order) ?? []
  }

  rowTest(values: Column): (row: number) => boolean {
    const { validity, outliers } = values
    const against = (bound: Column): ((row: number) => number) => {
      const compare = comparer(values, bound)
      return (row) => (outliers?.has(row) ? outlierSide(outliers.get(row)!) : compare(row, 0))
    }
    const [from, through, below] = [this.from, this.through, this.below].map((bound) => bound && against(bound))
    const [oneOf, noneOf] = [this.oneOf?.map(against), this.noneOf.map(against)]
    return (row) => {
      if (!isPresent(validity, row) && !outliers?.has(row)) return this.orNull
      if ((from && from(row) < 0) || (through && through(row) > 0) || (below && below(row) >= 0)) return false
      return (!oneOf || isAmong(oneOf, row)) && !isAmong(noneOf, row)
    }
  }

  /** False only if no row of the span can pass. */
  mayPass({ least, greatest, mayHaveNull, mayHaveValue }: Span): boolean {
    if (this.orNull && mayHaveNull) return true
    const { from, through, below, oneOf } = this
    const isAbove = (value: Column): boolean => greatest !== undefined && order(value, greatest) > 0
    const isBelow = (value: Column): boolean => least !== undefined && order(value, least) < 0
    if (!mayHaveValue || (from && isAbove(from)) || (through && isBelow(through))) return false
    if (below && least && order(least, below) >= 0) return false
    return oneOf?.some((value) => !isAbove(value) && !isBelow(value)) ?? true
  }
}
