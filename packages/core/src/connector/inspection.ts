import type { CursorChoices, CursorStatus } from '../job/cursor.ts'
import type { JobDocument, SourceTable } from '../job/document.ts'
import type { GraphShapes, NodePreview } from '../job/flow.ts'
import type { TableMapping } from '../job/mapping.ts'
import type { Localized } from '../localized.ts'
import type { ColumnSchema, TableSchema, TableSummary } from '../schema.ts'
import type { Connection, Namespace, NamespaceLevel, TableOptions } from './manifest.ts'
import type { SampleMailing } from './messages.ts'

export interface Probe {
  /** Product and version, such as "MariaDB 10.11.6". */
  readonly server: string
  readonly user: string
  readonly encrypted: boolean
  /** The server's certificate was checked. */
  readonly verified: boolean
  readonly milliseconds: number
}

export const MAX_PREVIEW_ROWS = 200
export const MAX_PREVIEW_CHARACTERS = 1_000

export interface Preview {
  readonly columns: readonly ColumnSchema[]
  readonly series?: TableSchema['series']
  /** Set where `rows` are the first few of each of this many devices. */
  readonly devices?: number
  /** Canonical text, cut at `MAX_PREVIEW_CHARACTERS`. NUL is shown as ␀, so a preview can be stored anywhere. */
  readonly rows: readonly (readonly (string | null)[])[]
  /** The rows, by their place in `rows`, that a run would reject because the source cannot read them. */
  readonly unreadable?: readonly { readonly row: number; readonly reason: Localized }[]
}

interface At {
  readonly connection: Connection
  readonly namespace: Namespace
}

interface OfJob {
  readonly document: JobDocument
  readonly connections: Readonly<Record<string, Connection>>
}

/** The read-only questions that a worker answers for the studio. All of it is plain JSON. */
export interface Inspections {
  test: { request: { readonly connection: Connection }; result: Probe }
  /** For `schema`, within the namespace's database. */
  namespaces: { request: At & { readonly level: NamespaceLevel }; result: string[] }
  /** Tables and views, by name. A schema that does not exist has none. */
  tables: {
    request: At & { readonly side?: 'source' | 'sink'; readonly options?: TableOptions }
    result: TableSummary[]
  }
  /** Here and in `preview`, the table comes with its node's options merged in and its parameters filled. */
  describe: { request: At & { readonly table: SourceTable }; result: TableSchema }
  preview: { request: At & { readonly table: SourceTable; readonly limit: number }; result: Preview }
  /** For one table that reaches a sink node, by default the first. Faults of the mapping come back in `problems`. */
  mapping: { request: OfJob & { readonly table: string; readonly node?: string }; result: TableMapping }
  /** For every table of a source node, by default the first. It needs no target. */
  cursorChoices: { request: OfJob & { readonly node?: string }; result: CursorChoices[] }
  /** What reaches and leaves each node of a draft, however unfinished, with the columns at `node`. It reads no rows. */
  shapes: { request: OfJob & { readonly node?: string }; result: GraphShapes }
  /** A sample of the rows that reach and leave a node, for one of its tables. It writes and sends nothing. */
  nodePreview: { request: OfJob & { readonly node: string; readonly table?: string }; result: NodePreview }
  /** For every incremental table and shard. It reads the state store. */
  cursors: { request: OfJob & { readonly jobKey?: string }; result: CursorStatus[] }
  /** The one that is not read-only: it sends the first message that the sample makes. */
  sendSample: { request: { readonly connection: Connection; readonly sample: SampleMailing }; result: { rows: number } }
}

export type InspectionKind = keyof Inspections
