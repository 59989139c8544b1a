// What is known of the tables that pass between a job's nodes: their shapes, samples of their rows, and counts.
import type { Preview } from '../connector/inspection.ts'
import type { Problem } from '../errors.ts'
import type { TableSchema } from '../schema.ts'

/** A preview reads at most this many rows of each source table. */
export const SAMPLE_ROWS = 5_000
/** And this many for the right side of a join or lookup, so that matches are found. */
export const RIGHT_SAMPLE_ROWS = 50_000
/** Of the tables at one port, this many come with their columns. */
export const MAX_DESCRIBED_TABLES = 50

export interface FlowTable {
  readonly name: string
  /** Left out where it is broken, and beyond `MAX_DESCRIBED_TABLES`. */
  readonly schema?: TableSchema
  /** Its cursor, as the column is called here. */
  readonly cursor?: string
}

export interface NodeShape {
  /** By output port, or `in` for a sink. `columns` is set for a single table. */
  readonly ports: Readonly<Record<string, { readonly tables: number; readonly columns?: number }>>
  /** Its own. A node after a broken one has none, and is `blocked`. */
  readonly problems: readonly Problem[]
  readonly blocked?: boolean
}

export interface GraphShapes {
  readonly nodes: Readonly<Record<string, NodeShape>>
  /** For the node that was asked about, by port. */
  readonly inputs: Readonly<Record<string, readonly FlowTable[]>>
  readonly outputs: Readonly<Record<string, readonly FlowTable[]>>
}

export interface ColumnProfile {
  readonly nulls: number
  readonly distinct: number
  /** Equal ranges for numbers and times, each from `label` to `through`; else the commonest values. */
  readonly histogram: readonly { readonly label: string; readonly through?: string; readonly count: number }[]
}

export interface PortPreview extends Preview {
  readonly port: string
  readonly table: string
  /** How many rows of the sample are here. */
  readonly total: number
  /** How many of those the profiles cover. `rows` are the first of them. */
  readonly sampled: number
  readonly profiles: readonly ColumnProfile[]
}

export interface NodePreview {
  /** The tables that can be previewed here, and the one that was. */
  readonly tables: readonly string[]
  readonly table?: string
  readonly inputs: readonly PortPreview[]
  /** For a sink, the rows as the target would hold them. */
  readonly outputs: readonly PortPreview[]
  /** A source had more rows than were read, so totals and joins are of the sample alone. */
  readonly partial: boolean
  /** The first rows of the sample that this node would reject. */
  readonly rejected: readonly Problem[]
  /** Why there are no outputs. */
  readonly problem?: Problem
}

/** How many rows have left a port so far, over all its tables. */
export interface PortCount {
  readonly node: string
  readonly port: string
  readonly rows: number
  /** Rows that the node rejected. They are counted at its first port. */
  readonly rejected: number
}
