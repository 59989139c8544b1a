import { text } from 'node:stream/consumers'
import { openEndpoint } from '@penstock/connectors'
import { isNested, typeText, type LogicalType, type TableOptions } from '@penstock/core'
import { standIn } from '@penstock/testing'
import { NOTES } from '../conformance/bench.ts'
import type { MessageDriver, ReadOnlySubject, SourceDriver } from '../conformance/driver.ts'

const TOKEN = 'Canary-91x'
const PAGE_SIZE = 1_500

function isBare(type: LogicalType): boolean {
  return isNested(type) || ['boolean', 'int', 'float', 'decimal', 'numeric', 'json'].includes(type.kind)
}

function jsonOf(value: string | null | undefined, type: LogicalType): string {
  return value === null || value === undefined ? 'null' : isBare(type) ? value : JSON.stringify(value)
}

/** Canonical text with RFC 3339's spelling of times. */
export function isoText(value: string, { kind }: LogicalType): string {
  return kind === 'timestamp' || kind === 'instant' ? value.replace(' ', 'T').replace(/\+00$/, 'Z') : value
}

export const httpSourceDriver: SourceDriver = {
  name: 'HTTP source',
  needs: [],
  keyed: false,
  // JSON's null is NULL.
  samples: { json: ['[null]', '{"n": 9007199254740993}'] },
  async create() {
    const tables = new Map<string, { objects: string[]; options: TableOptions }>()
    const server = await standIn((request, response) => {
      const { pathname, searchParams } = new URL(request.url!, 'http://api')
      const objects = tables.get(decodeURIComponent(pathname.slice('/v1/'.length)))?.objects
      const offset = Number(searchParams.get('offset'))
      if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end()
      if (!objects) return response.writeHead(404).end()
      return response.end(`{"total":${objects.length},"data":[${objects.slice(offset, offset + PAGE_SIZE).join()}]}`)
    })
    const connection = { connector: 'http', options: { url: `http://${server.host}/v1`, token: TOKEN } }
    const subject: ReadOnlySubject = {
      open: (signal) => openEndpoint(connection, {}, { signal, notice: () => {} }),
      async createTable(table, columns, rows) {
        const entries = Object.entries(columns)
        const objects = rows.map(
          (row) => `{${entries.map(([name, type], i) => `"${name}":${jsonOf(row[i], type)}`).join()}}`,
        )
        const types =
          columns === NOTES ? undefined : Object.fromEntries(entries.map(([name, type]) => [name, typeText(type)]))
        tables.set(table, { objects, options: { paging: 'offset', samplePages: 1, types } })
      },
      createNotes: (table, rows) => subject.createTable(table, NOTES, rows),
      optionsOf: (table) => tables.get(table)?.options ?? {},
      drop: server.close,
    }
    return subject
  },
}

/** Compact, with each number as it was written. */
function exactly(json: string): unknown {
  const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown }
  return JSON.parse(json, (_, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' ? rawJSON(context!.source!) : value,
  )
}

export const httpSinkDriver: MessageDriver = {
  name: 'HTTP sink',
  options: { batchSize: 3, path: '/{table}' },
  spell: (value, type) => JSON.stringify(exactly(jsonOf(value && isoText(value, type), type))),
  async create() {
    const rows: object[] = []
    let state = 'accepting'
    const server = await standIn(async (request, response) => {
      const body = exactly(await text(request)) as object[]
      if (state === 'refusing') response.writeHead(403).end(`{"error":"${request.headers.authorization} has expired"}`)
      else if (state === 'accepting') response.end(`{"stored":${rows.push(...body)}}`)
    })
    return {
      connection: { connector: 'http', options: { url: `http://${server.host}/v1`, token: TOKEN, retry: 0 } },
      secret: TOKEN,
      rows: () =>
        rows.map((row) =>
          Object.fromEntries(Object.entries(row).map(([name, value]) => [name, JSON.stringify(value)])),
        ),
      turn: (to) => void (state = to),
      requests: () => server.requests.length,
      close: server.close,
    }
  },
}
