import { openEndpoint } from '@penstock/connectors'
import {
  toProblem,
  type Endpoint,
  type LogicalType,
  type Message,
  type StateEntry,
  type TableSchema,
} from '@penstock/core'
import { expect, vi } from 'vitest'
import { AS_TARGET, AWKWARD_NAME, batchOf, failureCode, NOTES, notes, type Checks } from './bench.ts'
import type { MessageDriver, Receiver, Texts } from './driver.ts'
import { ALL_SAMPLES, sampleRows } from './read-only-checks.ts'

export type OpenConnection = typeof openEndpoint

type Types = Readonly<Record<string, LogicalType>>

/** What a check of a sink of messages works with. */
export class MessageBench {
  readonly driver: MessageDriver
  readonly receiver: Receiver
  readonly stop = new AbortController()
  endpoint!: Endpoint
  private readonly openConnection: OpenConnection

  constructor(driver: MessageDriver, receiver: Receiver, open: OpenConnection = openEndpoint) {
    this.driver = driver
    this.receiver = receiver
    this.openConnection = open
  }

  async open(): Promise<void> {
    const entries = new Map<string, StateEntry>()
    const shared = {
      list: async (prefix: string) => [...entries.values()].filter(({ key }) => key.startsWith(prefix)),
      put: async (key: string, value: string, revision: number) =>
        (entries.get(key)?.revision ?? 0) === revision &&
        Boolean(entries.set(key, { key, value, revision: revision + 1 })),
    }
    const context = { signal: this.stop.signal, notice: () => {}, shared }
    this.endpoint = await this.openConnection(this.receiver.connection, {}, context)
  }

  async close(): Promise<void> {
    await this.endpoint.close()
    await this.receiver.close()
  }

  async pack(rows: readonly Texts[], types: Types = NOTES): Promise<Message[]> {
    const [sink, { options }] = [this.endpoint.sink!, this.driver]
    const columns = Object.entries(types).map(([name, type]) => ({ name, type, nativeType: '', nullable: true }))
    const keys = { primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] }
    const wanted: TableSchema = { name: AWKWARD_NAME, kind: 'table', connector: 'another', columns, ...keys }
    const { schema } = await sink.designTable(wanted, new Map(), options)
    const messenger = sink.messenger!({ table: schema.name, columns: schema.columns, options, timeZone: 'UTC' })
    return [...messenger.pack(batchOf(schema, rows))]
  }

  /** The rows as the receiver should have them. */
  spelt(rows: readonly Texts[], types: Types = NOTES): Record<string, string | null>[] {
    const columns = Object.entries(types)
    return rows.map((row) =>
      Object.fromEntries(columns.map(([name, type], i) => [name, this.driver.spell(row[i] ?? null, type)])),
    )
  }
}

export const MESSAGE_CHECKS: Checks<MessageBench> = {
  async 'the catalog has no target, and packing sends nothing'(bench) {
    const { catalog } = bench.endpoint
    expect(await catalog.listTables(AS_TARGET)).toEqual([])
    expect(await catalog.describeTables([AWKWARD_NAME], AS_TARGET)).toEqual([])
    expect(await bench.pack(notes(1, 2))).not.toEqual([])
    expect(bench.receiver.requests()).toBe(0)
  },

  async 'once a message is sent, the receiver has exactly the rows that it counts'(bench) {
    const rows = notes(1, 11)
    let sent = 0
    for (const message of await bench.pack(rows)) {
      expect([1, 2, 3]).toContain(message.rows)
      await message.send()
      expect(bench.receiver.rows()).toEqual(bench.spelt(rows.slice(0, (sent += message.rows))))
    }
    expect(sent).toBe(rows.length)
  },

  async 'every logical type arrives exactly'(bench) {
    const types = Object.fromEntries(Object.entries(ALL_SAMPLES).map(([name, [type]]) => [name, type]))
    const rows = sampleRows(Object.values(ALL_SAMPLES))
    for (const message of await bench.pack(rows, types)) await message.send()
    expect(bench.receiver.rows()).toEqual(bench.spelt(rows, types))
  },

  async 'a refused message fails, with a remedy and without the secret'(bench) {
    const [message] = await bench.pack(notes(1, 2))
    bench.receiver.turn('refusing')
    const problem = await message!.send().catch(toProblem)
    expect(problem).toMatchObject({ code: expect.stringMatching(/^(?:login|denied|server)$/), remedy: {} })
    expect(JSON.stringify(problem) + bench.endpoint.address + bench.endpoint.label).not.toContain(bench.receiver.secret)
    expect(bench.receiver.rows()).toEqual([])
  },

  async 'a message to a receiver that is down fails'(bench) {
    const [message] = await bench.pack(notes(1, 2))
    await bench.receiver.close()
    expect(await failureCode(message!.send())).toBe('unreachable')
  },

  async 'a stop ends a message that is under way, and lets no other start'(bench) {
    const [first, second] = await bench.pack(notes(1, 6))
    bench.receiver.turn('silent')
    const sending = failureCode(first!.send())
    await vi.waitUntil(() => bench.receiver.requests() === 1, { timeout: 30_000, interval: 5 })
    bench.stop.abort()
    expect([await sending, await failureCode(second!.send())]).toEqual(['stopped', 'stopped'])
    expect(bench.receiver.requests()).toBe(1)
  },
}
