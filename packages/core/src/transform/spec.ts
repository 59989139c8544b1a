import type * as z from 'zod'
import type { Localized } from '../localized.ts'

/** All that can be known of a transform without loading DuckDB, so it also loads in a browser. */
export interface TransformSpec<Options extends z.ZodObject = z.ZodObject> {
  readonly title: Localized
  readonly summary: Localized
  readonly group: 'columns' | 'rows' | 'combine' | 'tables'
  /** Each is wrapped in `option()`, which gives the form what it needs. */
  readonly options: Options
  /** By default `in`. */
  readonly inputs?: readonly string[]
  /** By default `out`. */
  readonly outputs?: readonly string[]
  /** What it takes in to make one table: each table alone (the default), or all of them. */
  readonly takes?: 'each' | 'all'
  /** Why its result would be wrong if its first input were only the new rows, and what to do instead. */
  readonly needsAllRows?: Localized
}
