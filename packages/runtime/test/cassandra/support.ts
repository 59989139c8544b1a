import { scratchCassandra, type CqlValue, type ScratchCassandra } from '@penstock/testing'
import { onTestFinished } from 'vitest'
import type { Place } from '../support/run.ts'

export const NEEDS = ['cassandra', 'cassandra-client', 'postgres'] as const

/** A keyspace that `setUp` has run in, dropped when the running test ends. */
export async function keyspace(...setUp: string[]): Promise<ScratchCassandra> {
  const scratch = await scratchCassandra()
  onTestFinished(scratch.drop)
  await scratch.cql(...setUp)
  return scratch
}

const shown = (value: CqlValue): string => (Array.isArray(value) ? `[${value.map(shown).join()}]` : (value ?? '∅'))

/** Each row as one line, its values joined by `|`, with `∅` for NULL. They are sorted. */
export async function held({ cql }: ScratchCassandra, query: string): Promise<string[]> {
  return (await cql(query)).map((row) => row.map(shown).join('|')).sort()
}

/** Each column as `name|type|kind|position|order`. */
export function columnsOf(scratch: ScratchCassandra, table: string): Promise<string[]> {
  return held(
    scratch,
    `SELECT column_name, type, kind, position, clustering_order FROM system_schema.columns
     WHERE keyspace_name = '${scratch.keyspace}' AND table_name = '${table}'`,
  )
}

export function changed({ connection }: Place, options: Record<string, unknown>): Place {
  return { connection: { ...connection, options: { ...connection.options, ...options } } }
}
