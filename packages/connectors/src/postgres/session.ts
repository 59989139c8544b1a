import type { Duplex } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { Batch, ColumnSchema } from '@penstock/core'
import pg from 'pg'
import { from as copyFrom } from 'pg-copy-streams'
import type { Batches, SqlSession, TextRow } from '../sql/dialect.ts'
import { CONNECT_TIMEOUT_MILLISECONDS, driverMessage, preferringTls, type TlsPlan } from '../sql/network.ts'
import { Lifeline } from '../sql/pool.ts'
import { tapRows } from '../sql/row-tap.ts'
import { copyProtocol } from './decode.ts'
import { encodeBinaryRows, encodeTextRows } from './encode.ts'
import { connectError, statementError } from './errors.ts'
import type { PostgresOptions } from './manifest.ts'
import { quote } from './text.ts'
import { loadsAsBinary } from './types.ts'
import { COPY_HEADER, COPY_TRAILER } from './wire.ts'

/** Text forms that read back exactly, and no timeout that would end a long copy. */
const SETTINGS = `set client_encoding = 'UTF8'; set standard_conforming_strings = on; set datestyle = iso;
  set intervalstyle = postgres; set extra_float_digits = 3; set bytea_output = hex; set statement_timeout = 0;
  set idle_in_transaction_session_timeout = 0; set default_transaction_isolation = 'read committed'`

const AS_TEXT = { getTypeParser: () => String }

export class PostgresSession implements SqlSession {
  id = ''
  readonly tls: TlsPlan | undefined
  private readonly options: PostgresOptions
  private readonly client: pg.Client
  private readonly lifeline = new Lifeline()

  private constructor(options: PostgresOptions, tls: TlsPlan | undefined) {
    const { host, port, user, password = '', database = 'postgres' } = options
    this.options = options
    this.tls = tls
    this.client = new pg.Client({
      host,
      port,
      user,
      database,
      // A function, so that the driver never falls back on this machine's PGPASSWORD or .pgpass.
      password: () => password,
      ssl: tls
        ? {
            ...tls.files,
            rejectUnauthorized: tls.verify,
            ...(!tls.verifyHost && { checkServerIdentity: () => undefined }),
          }
        : false,
      application_name: 'penstock',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MILLISECONDS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      types: AS_TEXT,
    })
    this.client.on('error', (error) => this.lifeline.cut(error))
  }

  static connector(options: PostgresOptions): () => Promise<PostgresSession> {
    const connect = preferringTls(
      options,
      (tls) => new PostgresSession(options, tls).open(),
      (error) => driverMessage(error) === 'The server does not support SSL connections',
    )
    return () => connect().catch((error: unknown) => Promise.reject(connectError(options, error)))
  }

  get usable(): boolean {
    return this.lifeline.intact
  }

  async query(sql: string): Promise<TextRow[]> {
    return (await this.run(sql, true)).rows
  }

  async execute(sql: string): Promise<number> {
    return (await this.run(sql)).rowCount ?? 0
  }

  async executeAsWritten(sql: string): Promise<number> {
    return (await this.run(sql, true)).rowCount ?? 0
  }

  /** The result columns of a statement. */
  async fields(sql: string): Promise<pg.FieldDef[]> {
    return (await this.run(sql, true)).fields
  }

  read(sql: string, columns: readonly ColumnSchema[]): AsyncIterable<Batch> {
    return tapRows(this.socket, copyProtocol(columns), () => this.run(`copy (${sql}) to stdout (format binary)`, true))
  }

  async load(table: string, columns: readonly ColumnSchema[], batches: Batches): Promise<void> {
    const binary = columns.every(loadsAsBinary)
    async function* chunks(): AsyncGenerator<Buffer> {
      if (binary) yield COPY_HEADER
      for await (const batch of batches) yield binary ? encodeBinaryRows(batch, columns) : encodeTextRows(batch)
      if (binary) yield COPY_TRAILER
    }
    const names = columns.map(({ name }) => quote(name)).join(', ')
    const copy = `copy ${table} (${names}) from stdin (format ${binary ? 'binary' : 'text'})`
    await this.call(() => {
      const stream = this.client.query(copyFrom(copy))
      // Destroyed, the stream writes to a connection that it has already let go of after an error. Ending the
      // session is the caller's way to give a copy up.
      stream._destroy = (error, done) => done(error)
      return pipeline(chunks(), stream)
    })
  }

  keepingInstants(_columns: readonly ColumnSchema[], work: () => Promise<void>): Promise<void> {
    return work()
  }

  async end(): Promise<void> {
    if (this.usable) await this.client.end().catch(() => {})
    this.destroy()
  }

  destroy(reason = new Error('closed by Penstock')): void {
    this.lifeline.cut(reason)
    this.socket.destroy()
  }

  private get socket(): Duplex {
    return this.client.connection.stream
  }

  private async open(): Promise<this> {
    try {
      await this.client.connect()
      const results = (await this.client.query(
        `${SETTINGS}; select pg_backend_pid() as id`,
      )) as unknown as pg.QueryResult<{ id: string }>[]
      this.id = String(results.at(-1)?.rows[0]?.id)
      return this
    } catch (error) {
      this.destroy()
      throw error
    }
  }

  /** The extended protocol takes one statement only, whatever a filter or query holds. */
  private run(text: string, reading = false): Promise<pg.QueryArrayResult<TextRow>> {
    const config = { text, rowMode: 'array', queryMode: 'extended' } as const
    return this.call(() => this.client.query<TextRow>(config), reading)
  }

  private async call<Result>(work: () => Promise<Result>, reading = false): Promise<Result> {
    try {
      return await this.lifeline.hold(work)
    } catch (error) {
      throw statementError(this.options, error, this.usable && !this.socket.destroyed, reading)
    }
  }
}
