import { rowTexts, type ConnectorContext, type Endpoint, type ReadRequest } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'
import { scratchHive, type ScratchHive, type Store } from '@penstock/testing'
import { onTestFinished } from 'vitest'
import type { Place } from '../support/run.ts'

export const FORMATS = ['orc', 'parquet', 'text'] as const
export const STORED_AS = { orc: 'orc', parquet: 'parquet', text: 'textfile' } as const

/** A database that `setUp` has run in, dropped when the running test ends. */
export async function hiveOn(on: Store, ...setUp: string[]): Promise<ScratchHive> {
  const hive = await scratchHive({ on })
  onTestFinished(hive.drop)
  if (setUp.length > 0) await hive.sql(...setUp)
  return hive
}

/** Each row as one line, as `lines` gives them. They are sorted here, since ORDER BY would start a Tez job. */
export async function selected(hive: ScratchHive, sql: string): Promise<string[]> {
  return (await hive.sql(sql)).map((row) => row.map((value) => value ?? '∅').join('|')).sort()
}

/** A table's or a partition's facts and properties, by name. */
export async function factsOf(hive: ScratchHive, what: string): Promise<Record<string, string | undefined>> {
  const rows = (await hive.sql(`describe formatted ${what}`)).map((row) => row.map((cell) => cell?.trim()))
  return Object.fromEntries(rows.map(([first, second, third]) => (first ? [first, second] : [second, third])))
}

export function withOptions({ connection }: Place, options: Record<string, unknown>): Place {
  return { connection: { ...connection, options: { ...connection.options, ...options } } }
}

export interface Opened extends Endpoint {
  /** In English. */
  readonly notices: string[]
}

export async function opened({ connection }: Place, context: Partial<ConnectorContext> = {}): Promise<Opened> {
  const notices: string[] = []
  const notice: ConnectorContext['notice'] = ({ en }) => void notices.push(en)
  const endpoint = await openEndpoint(connection, {}, { signal: new AbortController().signal, notice, ...context })
  onTestFinished(() => endpoint.close())
  return { ...endpoint, notices }
}

/** What Penstock reads of a table, as sorted lines. */
export async function readLines(
  { catalog, source }: Endpoint,
  table: string,
  { filter, ...request }: Partial<ReadRequest> & { readonly filter?: string } = {},
): Promise<string[]> {
  const [schema] = await catalog.describeTables([table])
  const columns = schema.columns.map(({ name }) => name)
  const batches = await Array.fromAsync(source!.read({ relation: { schema, filter }, columns, ...request }))
  return batches.flatMap((batch) => rowTexts(batch).map((row) => row.map((value) => value ?? '∅').join('|'))).sort()
}
