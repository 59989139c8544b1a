import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { createServer as createTlsServer, type TlsOptions } from 'node:tls'
import { openEndpoint } from '@penstock/connectors'
import { rowTexts, type ConnectionOptions, type ReadRequest, type Relation, type TableOptions } from '@penstock/core'
import type { ScratchIotdb } from '@penstock/testing'
import { onTestFinished } from 'vitest'
import type { Place } from '../support/run.ts'

const LOOPBACK = '127.0.0.1'

export function withOptions({ connection: { connector, options } }: Place, more: ConnectionOptions): Place {
  return { connection: { connector, options: { ...options, ...more } } }
}

/** The connector's source side. What has a space in it is a query; anything else names a table. */
export async function reader({ connection }: Place, options: TableOptions = {}) {
  const notices: string[] = []
  const stop = new AbortController()
  const endpoint = await openEndpoint(connection, {}, { signal: stop.signal, notice: ({ en }) => notices.push(en) })
  onTestFinished(() => endpoint.close())
  const [{ catalog }, source] = [endpoint, endpoint.source!]
  const relation = async (what: string): Promise<Relation> => {
    if (what.includes(' ')) return { schema: await catalog.describeQuery('q', what, options), query: what }
    const [schema] = await catalog.describeTables([what], { side: 'source', optionsOf: () => options })
    if (!schema || schema.unreadable) throw new Error(schema?.unreadable?.message.en ?? 'no such table')
    return { schema }
  }
  const batches = async (what: string | Relation, request: Partial<ReadRequest> = {}) => {
    const found = typeof what === 'string' ? await relation(what) : what
    const columns = found.schema.columns.map(({ name }) => name)
    return Array.fromAsync(source.read({ relation: found, columns, ...request }))
  }
  return {
    catalog,
    source,
    notices,
    stop,
    relation,
    batches,
    columns: async (what: string) => (await relation(what)).schema.columns.map((c) => `${c.name} ${c.nativeType}`),
    /** Each row's values joined by `|`, with `∅` for NULL. */
    lines: async (what: string | Relation, request?: Partial<ReadRequest>) =>
      (await batches(what, request))
        .flatMap((batch) => rowTexts(batch))
        .map((row) => row.map((v) => v ?? '∅').join('|')),
  }
}

/** A second address for the server, which notes each call. It goes down for good at the first that `dies` accepts. */
export async function node({ server }: ScratchIotdb, dies: (call: string) => boolean = () => false, tls?: TlsOptions) {
  const calls: string[] = []
  const sockets: Socket[] = []
  const holds = { calls: (_: string): boolean => false }
  const down = () => {
    listener.close()
    for (const socket of sockets) socket.destroy()
  }
  const relay = (client: Socket): void => {
    const upstream = connect(server.place.port, LOOPBACK)
    for (const socket of [client, upstream]) sockets.push(socket.setNoDelay().on('error', () => client.destroy()))
    client.on('data', (bytes: Buffer) => {
      calls.push(bytes.toString('latin1'))
      if (dies(calls.at(-1)!)) down()
      else if (!holds.calls(calls.at(-1)!)) upstream.write(bytes)
    })
    client.on('end', () => upstream.end())
    upstream.pipe(client)
  }
  const listener = tls ? createTlsServer(tls, relay) : createServer(relay)
  onTestFinished(down)
  await once(listener.listen(0, LOOPBACK), 'listening')
  return {
    nodeUrls: `${LOOPBACK}:${(listener.address() as AddressInfo).port}`,
    down,
    /** The calls that `test` accepts get no answer from now on, and their sockets stay open. */
    hold: (test: (call: string) => boolean) => void (holds.calls = test),
    count: (text: string) => calls.filter((call) => call.includes(text)).length,
  }
}
