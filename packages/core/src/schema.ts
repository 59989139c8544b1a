import type { Problem } from './errors.ts'
import type { Localized } from './localized.ts'
import type { LogicalType } from './types.ts'

/** What a column refuses beyond its logical type. The engine checks these before a sink sees a row. */
export interface ValueLimits {
  readonly noNul?: boolean
  /** No NaN or infinity. */
  readonly finite?: boolean
  readonly maxBytes?: number
  /** Least and greatest value, as canonical text. */
  readonly range?: readonly [string, string]
  /** Spans that are not held, each from one timestamp to another, to the microsecond. A date counts as its midnight. */
  readonly gaps?: readonly (readonly [string, string])[]
  /** Zero is held too, though it lies outside `range`. */
  readonly orZero?: boolean
  /** Which values outside the type's layout the column holds. */
  readonly outliers?: readonly OutlierKind[]
  /** JSON numbers are stored as 64-bit integers or doubles, so longer ones would be rounded. */
  readonly doubleJsonNumbers?: boolean
  /** A floating-point or time-span column that rounds to this many decimals. */
  readonly decimals?: number
  /** The server parses the text and may spell it differently when it is read back. */
  readonly respells?: boolean
  /** It is kept as text, and is a number only by the look of earlier values, so a code such as 007 must not become 7. */
  readonly numberByLook?: boolean
  /** The only values that an enum holds. */
  readonly labels?: readonly string[]
  /** A set holds any of these, once each, in this order, joined by commas. */
  readonly members?: readonly string[]
  /** Texts that would read back as NULL. With "Round to fit" they become NULL. */
  readonly nullTexts?: readonly string[]
  /** Text that matches this regular expression, without regard to case, is refused for `reason`. */
  readonly refuses?: { readonly pattern: string; readonly reason: Localized }
  /** Characters that text may not hold, such as a delimiter that cannot be escaped. */
  readonly reservedCharacters?: string
}

/** `invalid-date` has a zero or impossible part, `non-finite` is NaN or infinite, `shaped-array` is not a plain list. */
export type OutlierKind = 'invalid-date' | 'non-finite' | 'shaped-array'

export interface ColumnSchema {
  readonly name: string
  readonly type: LogicalType
  /** The type as its own system spells it. */
  readonly nativeType: string
  readonly nullable: boolean
  readonly comment?: string
  readonly collation?: string
  /** The server supplies a value when the column is left out. */
  readonly hasDefault?: boolean
  /** The server computes it, so it cannot be written. */
  readonly generated?: boolean
  /** The type is defined by a user or an extension, so another database may lack it. */
  readonly customType?: boolean
  /** An attribute of a time series: it has one value for each device, not for each row. */
  readonly perDevice?: boolean
  /** A decimal that was inferred from text, so its precision says nothing of its values. */
  readonly guessed?: boolean
  /**
   * A transform may give the same source row another value in each run, so rows are not compared by it. With
   * `by-input`, only when a parameter or a table that is looked up has changed.
   */
  readonly varies?: true | 'by-input'
  /** Set where transforms make its values. It changes whenever the way in which they do so does. */
  readonly recipe?: string
  /** A transform chose its type, so `nativeType` is Penstock's own spelling and not that of the table's connector. */
  readonly madeType?: boolean
  /** An integer that counts microseconds since 1970. As a cursor, it looks back as far as a timestamp does. */
  readonly epochMicros?: boolean
  readonly limits?: ValueLimits
}

export interface ForeignKey {
  readonly name: string
  readonly table: string
  readonly columns: readonly string[]
  readonly referencedTable: string
  readonly referencedColumns: readonly string[]
  /** Set for whichever end lies in another schema or database. */
  readonly tableSchema?: string
  readonly referencedSchema?: string
}

export interface TableSummary {
  readonly name: string
  readonly kind: 'table' | 'view' | 'query'
  /** What a target is named after, where `name` is a pattern. */
  readonly plainName?: string
  readonly comment?: string
  /** From the server's statistics, which may be stale. */
  readonly estimatedRows?: number
}

export interface TableSchema extends TableSummary {
  /** The connector whose spelling `nativeType` uses. */
  readonly connector: string
  readonly columns: readonly ColumnSchema[]
  readonly primaryKey: readonly string[]
  readonly uniqueKeys: readonly (readonly string[])[]
  /** Those that lead out of this table. */
  readonly foreignKeys: readonly ForeignKey[]
  /** Columns that lead an index. */
  readonly indexed: readonly string[]
  /** Its rows live in partitions that are tables themselves. */
  readonly partitioned?: boolean
  /** Set where a failed write cannot be undone, as in a MyISAM table. */
  readonly noRollback?: boolean
  /** The columns whose values name its folders, outermost first. They come last in `columns`. */
  readonly partitionKeys?: readonly string[]
  readonly files?: TableFiles
  /** Set for time series: the column of each point's time, and those that say which device it is from. */
  readonly series?: { readonly time: string; readonly device: readonly string[] }
  /** What its connector needs to read or write a table that is not in files, as plain JSON with no secret. */
  readonly details?: unknown
  /** Stands for the options that pick its rows, as a filter does. What is remembered of a table is kept by it. */
  readonly selection?: string
  /** What was found out by looking, such as a file's separator and the line of its header. */
  readonly notes?: readonly Localized[]
  /** Why it cannot be read. It may then have no columns. */
  readonly unreadable?: Problem
  readonly unwritable?: Problem
  /** A load into it has one task. */
  readonly oneWriter?: boolean
  /** How many splits its own options ask for. */
  readonly splits?: number
}

/** How a table that is kept in files is stored. */
export interface TableFiles {
  readonly format: string
  /** For people to read, so it holds no secret. */
  readonly location: string
  /** It is one file, which one task writes. */
  readonly single?: boolean
  /** Whatever else its connector needs to read or write it, as plain JSON with no secret. */
  readonly details?: unknown
}

/** Whether no two rows of the table can agree on all of these columns. */
export function isUniqueOn({ primaryKey, uniqueKeys }: TableSchema, columns: readonly string[]): boolean {
  return [primaryKey, ...uniqueKeys].some((key) => key.length > 0 && key.every((name) => columns.includes(name)))
}
