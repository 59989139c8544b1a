// One HiveServer2 session, on a connection of its own. Field ids are those of Hive's TCLIService.thrift.
import { setTimeout as sleep } from 'node:timers/promises'
import { PenstockError } from '@penstock/core'
import type { TextRow } from '../sql/dialect.ts'
import { connectionLost, driverMessage } from '../sql/network.ts'
import type { ServerOptions } from '../sql/options.ts'
import type { ThriftConnection } from '../thrift/connection.ts'
import type { Struct } from '../thrift/decode.ts'
import { bool, i32, i64, struct, text, textMap, type Encoded, type Fields } from '../thrift/encode.ts'
import { hiveError } from './errors.ts'
import { logIn } from './login.ts'
import { resultColumns, rowSetOf, textRows, type ResultColumn, type RowSet } from './row-set.ts'

/** Version 10, which Hive 2.1 and later speak. An older server answers with its own. */
const PROTOCOL = 9
const LAST_GOOD_STATUS = 2
const FINISHED = 2
/** Initialized, running and pending. */
const UNFINISHED = new Set([0, 1, 7])
const INFO = { product: 17, version: 18 } as const

const FIRST_FETCH_ROWS = 100
const MAX_FETCH_ROWS = 10_000
const FETCH_BYTES = 2 ** 20
/** The server holds each question about a status for a while, so this only keeps one that does not from being flooded. */
const POLL_MILLISECONDS = 20
const GOODBYE_MILLISECONDS = 2_000

/** Hive's settings, for one statement. */
export type Settings = Readonly<Record<string, string>>

export class HiveSession {
  private readonly options: ServerOptions
  private readonly connection: ThriftConnection
  private handle: Encoded = struct({})

  private constructor(options: ServerOptions, connection: ThriftConnection) {
    this.options = options
    this.connection = connection
  }

  static async open(options: ServerOptions): Promise<HiveSession> {
    const session = new HiveSession(options, await logIn(options))
    try {
      const opened = await session.call('OpenSession', { 1: i32(PROTOCOL), 2: text(options.user) })
      session.handle = opened.struct(3)
      return session
    } catch (error) {
      session.destroy()
      throw error
    }
  }

  get id(): string {
    return Buffer.concat(this.handle.parts).toString('base64')
  }

  get usable(): boolean {
    return this.connection.usable
  }

  /** Such as "Apache Hive 4.0.1". */
  async server(): Promise<string> {
    const ask = async (what: number): Promise<string> =>
      (await this.call('GetInfo', { 1: this.handle, 2: i32(what) })).struct(2).text(1)
    return `${await ask(INFO.product)} ${await ask(INFO.version)}`
  }

  async execute(sql: string, settings?: Settings): Promise<number> {
    await this.close(await this.start(sql, settings))
    return 0
  }

  /** For statements whose columns are all text. */
  async query(sql: string, settings?: Settings): Promise<TextRow[]> {
    return this.allRows(await this.start(sql, settings))
  }

  /** Rows of catalog, database, name, type and comment. */
  async tables(databasePattern: string): Promise<TextRow[]> {
    const reply = await this.call('GetTables', { 1: this.handle, 3: text(databasePattern), 4: text('%') })
    return this.allRows(reply.struct(2))
  }

  async columnsOf(sql: string): Promise<ResultColumn[]> {
    const operation = await this.start(sql)
    try {
      return resultColumns((await this.call('GetResultSetMetadata', { 1: operation })).struct(2))
    } finally {
      await this.close(operation)
    }
  }

  /** Leaving the loop early ends the query. */
  async *read(sql: string, settings?: Settings): AsyncGenerator<RowSet> {
    yield* this.fetch(await this.start(sql, settings), FIRST_FETCH_ROWS)
  }

  /** Ends another session, and with it whatever it is running. */
  async kill(id: string): Promise<void> {
    const handle: Encoded = { type: 'struct', parts: [Buffer.from(id, 'base64')] }
    await this.call('CloseSession', { 1: handle }).catch(() => {})
  }

  async end(): Promise<void> {
    const timer = setTimeout(() => this.destroy(), GOODBYE_MILLISECONDS)
    await this.kill(this.id)
    clearTimeout(timer)
    this.destroy()
  }

  destroy(reason?: Error): void {
    this.connection.destroy(reason)
  }

  private async call(method: string, request: Fields): Promise<Struct> {
    try {
      const reply = (await this.connection.call(method, { 1: struct(request) })).struct(0)
      const status = reply.struct(1)
      if (status.number(1) <= LAST_GOOD_STATUS) return reply
      const error = hiveError(this.options, status.has(5) ? status.text(5) : '')
      // The server may have forgotten the session.
      if (error.problem.code === 'transient') this.destroy(error)
      throw error
    } catch (error) {
      if (error instanceof PenstockError) throw error
      this.destroy()
      throw connectionLost(this.options, driverMessage(error))
    }
  }

  /** Runs a statement until its result can be fetched. It runs apart from the call, so that it can be cancelled. */
  private async start(sql: string, settings?: Settings): Promise<Struct> {
    const request = { 1: this.handle, 2: text(sql), 3: settings && textMap(settings), 4: bool(true) }
    const operation = (await this.call('ExecuteStatement', request)).struct(2)
    for (;;) {
      const status = await this.call('GetOperationStatus', { 1: operation })
      const state = status.number(2)
      if (state === FINISHED) return operation
      if (!UNFINISHED.has(state)) {
        await this.close(operation)
        throw hiveError(this.options, status.has(5) ? status.text(5) : 'the statement was cancelled or timed out')
      }
      await sleep(POLL_MILLISECONDS)
    }
  }

  /** The server never says that more rows follow, so only an empty answer ends them. */
  private async *fetch(operation: Struct, firstRows: number): AsyncGenerator<RowSet> {
    try {
      for (let wanted = firstRows; ;) {
        const reply = await this.call('FetchResults', { 1: operation, 2: i32(0), 3: i64(BigInt(wanted)) })
        const rows = rowSetOf(reply.struct(3))
        if (rows.length === 0) return
        yield rows
        wanted = Math.min(Math.ceil((FETCH_BYTES * rows.length) / rows.bytes), MAX_FETCH_ROWS)
      }
    } finally {
      await this.close(operation)
    }
  }

  private async allRows(operation: Struct): Promise<TextRow[]> {
    return (await Array.fromAsync(this.fetch(operation, MAX_FETCH_ROWS), textRows)).flat()
  }

  private async close(operation: Struct): Promise<void> {
    await this.call('CloseOperation', { 1: operation }).catch(() => this.destroy())
  }
}
