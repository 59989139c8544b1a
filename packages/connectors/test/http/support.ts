import type { IncomingHttpHeaders, ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'
import { openEndpoint } from '@penstock/connectors'
import { PenstockError, rowTexts, type ConnectionOptions, type Endpoint, type TableOptions } from '@penstock/core'
import { standIn } from '@penstock/testing'
import { onTestFinished } from 'vitest'

export const CANARY = 'Canary-91x'

export interface Asked {
  readonly method: string
  readonly url: URL
  readonly query: Record<string, string | undefined>
  readonly headers: IncomingHttpHeaders
  readonly body: string
  /** How many came before it. */
  readonly number: number
}

/** Text is sent as it is, and any other value as JSON. A handler that returns the response has answered itself. */
export type Handler = (asked: Asked, response: ServerResponse) => unknown

export interface TestApi {
  readonly origin: string
  readonly asked: Asked[]
}

export async function serve(handle: Handler): Promise<TestApi> {
  const asked: Asked[] = []
  const server = await standIn(async (request, response) => {
    const url = new URL(request.url!, `http://${request.headers.host}`)
    const [body, query] = [await text(request), Object.fromEntries(url.searchParams)]
    const own = { method: request.method!, url, query, headers: request.headers, body, number: asked.length }
    asked.push(own)
    const reply = await handle(own, response)
    if (reply !== response)
      response.end(typeof reply === 'string' || Buffer.isBuffer(reply) ? reply : JSON.stringify(reply))
  })
  onTestFinished(server.close)
  return { origin: `http://${server.host}`, asked }
}

export async function connect(
  { origin }: TestApi,
  options: ConnectionOptions = {},
  notices: string[] = [],
): Promise<Endpoint> {
  const endpoint = await openEndpoint(
    { connector: 'http', options: { url: `${origin}/v1`, retryBackoffMultiplierMs: 0, ...options } },
    {},
    { signal: new AbortController().signal, notice: ({ en }) => void notices.push(en) },
  )
  onTestFinished(() => endpoint.close())
  return endpoint
}

export interface Read {
  /** As `name type`. */
  readonly columns: string[]
  readonly rows: (string | null)[][]
  readonly reasons: string[]
}

export async function readTable({ catalog, source }: Endpoint, options: TableOptions = {}): Promise<Read> {
  const [schema] = await catalog.describeTables(['items'], { side: 'source', optionsOf: () => options })
  if (schema!.unreadable) throw PenstockError.from(schema!.unreadable)
  const columns = schema!.columns.map(({ name }) => name)
  const batches = await Array.fromAsync(source!.read({ relation: { schema: schema! }, columns }))
  return {
    columns: schema!.columns.map(({ name, nativeType }) => `${name} ${nativeType}`),
    rows: batches.flatMap((batch) => rowTexts(batch)),
    reasons: batches.flatMap(({ unreadable }) => [...(unreadable?.values() ?? [])].map(({ en }) => en)),
  }
}

export async function read(handle: Handler, options?: TableOptions, connection?: ConnectionOptions): Promise<Read> {
  return readTable(await connect(await serve(handle), connection), options)
}

export const idsOf = ({ rows }: Read): number[] => rows.map(([id]) => Number(id))

export const range = (count: number): number[] => Array.from({ length: count }, (_, id) => id)

/** Rows of a table of `count`, from an offset. */
export function items(count: number, from: number, size: number): { id: number }[] {
  return range(count)
    .slice(from, from + size)
    .map((id) => ({ id }))
}
