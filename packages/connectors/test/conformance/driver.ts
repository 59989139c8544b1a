import type { Endpoint, LogicalType } from '@penstock/core'
import type { Need } from '@penstock/testing'

export type Texts = (string | null)[]

/**
 * One empty namespace. Apart from `open`, everything goes through the system's own client, so that a fault in the
 * connector's reading cannot hide one in its writing.
 */
export interface Subject {
  open(signal: AbortSignal): Promise<Endpoint>
  /** Makes a table with an integer key `id` and a text column `note` that may be NULL. */
  createNotes(table: string, rows: readonly Texts[]): Promise<void>
  /** The rows in the order of the first column, as canonical text. */
  rows(table: string, columns: Readonly<Record<string, LogicalType>>): Promise<Texts[]>
  /** Every table, the connector's own included. */
  tables(): Promise<string[]>
  /** Left out by a system with no SQL; the checks of queries, views, keys and rights then do not apply. */
  readonly sql?: SqlSubject
  drop(): Promise<void>
}

export interface SqlSubject {
  run(statements: string): Promise<Texts[]>
  quote(name: string): string
  /** Comments on a table that `createNotes` made, and on its `note`. */
  comment(table: string, onTable: string, onNote: string): string
  /** Makes each insert into `table` add its `id` to the table `audit`. */
  auditTrigger(table: string): string
  /** Lets another user read the table, and gives the query that counts such rights. */
  grant(table: string): Promise<string>
  /** A query that does not end in a test's time. */
  readonly endlessQuery: string
  /** Counts the connections that are running it. */
  readonly countEndlessQueries: string
}

/** All that a connector needs to join the conformance suite. */
export interface Driver {
  readonly name: string
  readonly needs: readonly Need[]
  /** Whether its subjects have `sql`. */
  readonly hasSql: boolean
  create(): Promise<Subject>
}
