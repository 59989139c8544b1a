// What a transform is given, and what it gives back.
import type {
  Batch,
  ColumnSchema,
  RowFailure,
  TableSchema,
  TimeZone,
  TransformKind,
  TransformNode,
  TransformOptions,
} from '@penstock/core'
import type { Duck } from '@penstock/duckdb'
import type { Input } from './contract.ts'
import type { RowPlan } from './rows/ops.ts'

export interface Step<Kind extends TransformKind = TransformKind> {
  readonly node: TransformNode
  /** Checked, and with their defaults. */
  readonly options: TransformOptions<Kind>
  readonly inputs: readonly Input[]
  readonly usedPorts: readonly string[]
  readonly filled: ReadonlyMap<string, string>
  readonly zone: TimeZone
  /** What `now()` is in every row of the run, in milliseconds since 1970. */
  readonly now: number
  /** Loads DuckDB on first use. */
  readonly duck: () => Promise<Duck>
}

export interface Reading {
  /** Batches of at least one column of an input, given by its place. */
  rowsOf(input: number, columns: readonly string[]): AsyncIterable<Batch>
  fail(failure: RowFailure): void
  /** See `ReadHost.nulled`. */
  nulled(column: string, count: number): void
  readonly signal: AbortSignal
}

interface Shape {
  readonly schema: TableSchema
  /** See `Derived.carried`. */
  readonly carried: ReadonlyMap<string, string>
}

/** A table that is read as a whole. Which rows it has must not depend on the columns that are asked for. */
export interface WholeOutput extends Shape {
  /** Its caller counts the rows, and drops empty batches. */
  read(columns: readonly string[], reading: Reading): AsyncIterable<Batch>
}

/** A table whose operations join those of its row-wise neighbours. */
export interface RowOutput extends Shape {
  readonly plan: RowPlan
}

export type Output = WholeOutput | RowOutput

/** By port. */
export type Outputs = Readonly<Record<string, Output>>

export type Planner<Kind extends TransformKind> = (step: Step<Kind>) => Outputs | Promise<Outputs>

/** To a setting, from a node's `options`. */
export type Path = readonly (string | number)[]

/** Whether a column's values may differ by run, and how they are made. */
export type Origin = Pick<ColumnSchema, 'varies' | 'recipe'>
