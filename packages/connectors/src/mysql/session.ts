import { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { rowsWhere, takeRows, type Batch, type ColumnSchema } from '@penstock/core'
import type { FieldPacket, PrepareStatementInfo, QueryOptions, ResultSetHeader } from 'mysql2'
import type { Batches, SqlSession, TextRow } from '../sql/dialect.ts'
import { driverCode, preferringTls, type TlsPlan } from '../sql/network.ts'
import type { ServerOptions } from '../sql/options.ts'
import { Lifeline } from '../sql/pool.ts'
import { tapRows } from '../sql/row-tap.ts'
import { serverError } from '../sql/server-errors.ts'
import { openConnection, type DriverConnection } from './connection.ts'
import { decodeRows } from './decode.ts'
import { encodeLoadData, insertStatement, loadDataStatement } from './encode.ts'
import { connectError, errorNumber, faultOf, LOCAL_INFILE_REFUSED, ROW_TOO_LARGE, statementError } from './errors.ts'
import { resultScanner } from './packets.ts'

/** Strict, but taking any date that a MySQL source can hold. The two modes that change how users' SQL reads are kept. */
const SETTINGS = `set sql_mode = concat_ws(',', 'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
    if(find_in_set('ANSI_QUOTES', @@sql_mode), 'ANSI_QUOTES', null), if(find_in_set('PIPES_AS_CONCAT', @@sql_mode), 'PIPES_AS_CONCAT', null)),
  character_set_client = utf8mb4, character_set_connection = utf8mb4, character_set_results = utf8mb4,
  autocommit = 1, sql_safe_updates = 0, sql_select_limit = 18446744073709551615, sql_notes = 1,
  net_read_timeout = 86400, net_write_timeout = 86400, wait_timeout = 604800`

/** LOAD DATA is sent in packets that any server's `max_allowed_packet` takes. */
const PACKET_BYTES = 512 * 1024
/** Warnings about the binary log, which say nothing of the rows. */
const HARMLESS_WARNINGS = ['1592']

export interface ServerFacts {
  readonly version: string
  readonly isMariaDb: boolean
  readonly maxPacket: number
  readonly localInfile: boolean
}

export class MysqlSession implements SqlSession {
  readonly tls: TlsPlan | undefined
  server: ServerFacts = { version: '', isMariaDb: false, maxPacket: 0, localInfile: false }
  id = ''
  private readonly options: ServerOptions
  private readonly connection: DriverConnection
  private readonly lifeline = new Lifeline()

  private constructor(options: ServerOptions, tls: TlsPlan | undefined) {
    this.options = options
    this.tls = tls
    this.connection = openConnection(options, tls)
    this.connection.on('error', (error: Error) => this.lifeline.cut(error))
  }

  static connector(options: ServerOptions): () => Promise<MysqlSession> {
    const connect = preferringTls(
      options,
      (tls) => new MysqlSession(options, tls).open(),
      (error) => driverCode(error) === 'HANDSHAKE_NO_SSL_SUPPORT',
    )
    return () => connect().catch((error: unknown) => Promise.reject(connectError(options, error)))
  }

  get usable(): boolean {
    return this.lifeline.intact && !this.connection.stream.destroyed
  }

  async query(sql: string): Promise<TextRow[]> {
    const result = await this.call(() => this.send({ sql }))
    return Array.isArray(result) ? result : []
  }

  async execute(sql: string): Promise<number> {
    const result = await this.call(() => this.sendChange(sql))
    if (Array.isArray(result)) return result.length
    // A note on an insert or update means that the server changed a value.
    if (result.warningStatus > 0 && /^(?:insert|update)/.test(sql)) await this.failOnWarnings()
    return result.affectedRows
  }

  async executeAsWritten(sql: string): Promise<number> {
    const result = await this.call(() => this.send({ sql }))
    return Array.isArray(result) ? result.length : result.affectedRows
  }

  /** Runs a statement, and takes one particular refusal to mean that it was not needed. */
  async executeUnless(errorToIgnore: number, sql: string): Promise<void> {
    await this.call(() =>
      this.sendChange(sql).catch((error: unknown) => errorNumber(error) === errorToIgnore || Promise.reject(error)),
    )
  }

  /** The result columns of a statement, which is not run. */
  async fields(sql: string): Promise<FieldPacket[]> {
    const statement = await this.prepare(sql)
    this.connection.unprepare(sql)
    return (statement as PrepareStatementInfo & { columns: FieldPacket[] }).columns
  }

  async *read(sql: string, columns: readonly ColumnSchema[]): AsyncGenerator<Batch> {
    const { connection } = this
    const statement = await this.prepare(sql)
    let fields: FieldPacket[] = []
    const protocol = {
      columnCount: columns.length,
      scan: resultScanner((sequence) => (connection.sequenceId = sequence)),
    }
    const run = (): Promise<void> =>
      new Promise((resolve, reject) => {
        const command = statement.execute([], (error) => (error ? reject(error) : resolve()))
        command.on('fields', (described: FieldPacket[]) => (fields = described))
      })
    yield* tapRows(
      connection.stream,
      { ...protocol, decode: (cells, rowStarts) => decodeRows(cells, rowStarts, columns, fields) },
      () => this.call(run, true),
    )
    connection.unprepare(sql)
  }

  load(table: string, columns: readonly ColumnSchema[], batches: Batches): Promise<void> {
    return this.keepingInstants(columns, async () => {
      if (this.server.localInfile && (await this.loadData(table, columns, batches))) return
      for await (const batch of batches) await this.insert(table, columns, batch)
    })
  }

  /** The server passes a TIMESTAMP through the session's zone, where two instants may read alike, so this is in UTC. */
  async keepingInstants(columns: readonly ColumnSchema[], work: () => Promise<void>): Promise<void> {
    if (!columns.some(({ type }) => type.kind === 'instant')) return work()
    await this.execute(`set time_zone = '+00:00'`)
    await work()
    await this.execute('set time_zone = default')
  }

  async end(): Promise<void> {
    if (this.usable) await this.lifeline.hold(promisify((done) => this.connection.end(done))).catch(() => {})
    this.destroy()
  }

  destroy(reason = new Error('closed by Penstock')): void {
    this.lifeline.cut(reason)
    this.connection.destroy()
    this.connection.stream.destroy()
  }

  private async open(): Promise<this> {
    try {
      await this.lifeline.hold(promisify((done: (error: unknown) => void) => this.connection.connect(done)))
      this.connection.stream.on('close', () => this.lifeline.cut(new Error('the server closed it')))
      await this.execute(SETTINGS)
      const [[id, version, maxPacket, localInfile, implicitDefaults] = []] = await this.query(
        'select connection_id(), version(), @@max_allowed_packet, @@local_infile, not @@explicit_defaults_for_timestamp',
      )
      const isMariaDb = String(version).includes('MariaDB')
      this.id = String(id)
      this.server = {
        version: String(version),
        isMariaDb,
        maxPacket: Number(maxPacket),
        localInfile: localInfile === '1',
      }
      // Older servers would make a NOT NULL TIMESTAMP set itself on every update. Some may not turn that off.
      if (implicitDefaults === '1') await this.execute('set explicit_defaults_for_timestamp = 1').catch(() => {})
      return this
    } catch (error) {
      this.destroy()
      throw error
    }
  }

  /** False if the server refused the statement, before any batch was taken. */
  private async loadData(table: string, columns: readonly ColumnSchema[], batches: Batches): Promise<boolean> {
    let sent = 0
    async function* packets(): AsyncGenerator<Buffer> {
      for await (const batch of batches) {
        const bytes = encodeLoadData(batch)
        sent += batch.length
        for (let at = 0; at < bytes.length; at += PACKET_BYTES) yield bytes.subarray(at, at + PACKET_BYTES)
      }
    }
    // Whatever file the server names, it gets this stream.
    const stream = Readable.from(packets(), { highWaterMark: 1 })
    const sql = loadDataStatement(table, columns)
    try {
      const result = await this.call(() =>
        this.send({ sql, infileStreamFactory: () => stream }).catch((error: unknown) =>
          LOCAL_INFILE_REFUSED.includes(errorNumber(error) ?? 0) ? undefined : Promise.reject(error),
        ),
      )
      if (result === undefined || Array.isArray(result)) return false
      // LOAD DATA LOCAL skips or alters a bad row, and only warns.
      if (result.warningStatus > 0) await this.failOnWarnings()
      if (result.affectedRows === sent) return true
      throw serverError(this.options, 'value', `it stored ${result.affectedRows} of ${sent} rows`)
    } finally {
      stream.destroy()
    }
  }

  private async insert(table: string, columns: readonly ColumnSchema[], batch: Batch): Promise<void> {
    const sql = insertStatement(table, columns, batch)
    const limit = this.server.maxPacket - 1024
    if (sql.length * 3 < limit || Buffer.byteLength(sql) < limit) return void (await this.execute(sql))
    if (batch.length === 1)
      throw serverError(this.options, 'value', `a row is larger than max_allowed_packet (${this.server.maxPacket})`)
    const rows = rowsWhere(batch.length, () => true)
    const half = batch.length >> 1
    for (const part of [rows.slice(0, half), rows.slice(half)]) await this.insert(table, columns, takeRows(batch, part))
  }

  private async failOnWarnings(): Promise<void> {
    const [, code, message] =
      (await this.query('show warnings')).find(([, number]) => !HARMLESS_WARNINGS.includes(String(number))) ?? []
    if (code)
      throw serverError(this.options, faultOf(Number(code)) === 'duplicate' ? 'duplicate' : 'value', String(message))
  }

  private prepare(sql: string): Promise<PrepareStatementInfo> {
    return this.call(
      promisify<PrepareStatementInfo>((done) => this.connection.prepare(sql, done)),
      true,
    )
  }

  /**
   * InnoDB refuses a table of a few hundred columns whose fullest row might not fit a page. Where this user may lift
   * that check, the table is made, and only a row that really is too large is refused.
   */
  private async sendChange(sql: string): Promise<TextRow[] | ResultSetHeader> {
    try {
      return await this.send({ sql })
    } catch (error) {
      if (errorNumber(error) !== ROW_TOO_LARGE || !/^(?:create|alter) /i.test(sql)) throw error
      await this.send({ sql: 'set innodb_strict_mode = 0' }).catch(() => Promise.reject(error))
      return this.send({ sql })
    }
  }

  private send(options: QueryOptions): Promise<TextRow[] | ResultSetHeader> {
    return new Promise((resolve, reject) => {
      this.connection.query(options, (error, result) =>
        error ? reject(error) : resolve(result as TextRow[] | ResultSetHeader),
      )
    })
  }

  private async call<Result>(work: () => Promise<Result>, reading = false): Promise<Result> {
    try {
      return await this.lifeline.hold(work)
    } catch (error) {
      if (error instanceof Error && 'fatal' in error && error.fatal === true) this.lifeline.cut(error)
      throw statementError(this.options, error, this.usable, reading)
    }
  }
}
