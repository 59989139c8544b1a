import duckdb, { type Connection as Handle, type PreparedStatement } from '@duckdb/node-bindings'
import { batchBytes, type Batch, type LogicalType } from '@penstock/core'
import { concatBatches } from '@penstock/formats/columnar/rows'
import { ending, nativeCall } from './ending.ts'
import { sortError, stopped } from './errors.ts'
import { readChunk } from './vectors/read.ts'

const BATCH_BYTES = 1 << 20
/** An interrupt that comes just before a query begins is forgotten, so it is repeated. */
const INTERRUPT_EVERY_MS = 20

export interface Statement {
  readonly prepared: PreparedStatement
  /** The text that errors point into, and the bytes that were put before it. */
  readonly sql: string
  readonly shift: number
}

/** One connection, whose calls can be stopped and whose errors are sorted. */
export class Connection {
  readonly handle: Handle
  private readonly closing = new AbortController()
  private readonly signal: AbortSignal
  private readonly statements = new Set<Statement>()
  private running: Promise<unknown> | undefined

  constructor(handle: Handle, signal?: AbortSignal) {
    this.handle = handle
    this.signal = AbortSignal.any([ending, this.closing.signal, ...(signal ? [signal] : [])])
    this.signal.addEventListener('abort', this.interrupt)
  }

  private readonly interrupt = (): void => {
    if (!this.running) return
    duckdb.interrupt(this.handle)
    setTimeout(this.interrupt, INTERRUPT_EVERY_MS).unref()
  }

  checkOpen(): void {
    if (this.signal.aborted) throw stopped()
  }

  private async call<Result>(start: () => Promise<Result>, sql?: string, shift?: number): Promise<Result> {
    this.checkOpen()
    try {
      return await (this.running = nativeCall(start))
    } catch (error) {
      this.checkOpen()
      throw sortError(error, sql, shift)
    } finally {
      this.running = undefined
    }
  }

  /** For statements of our own. */
  async run(sql: string): Promise<void> {
    duckdb.destroy_result_sync(await this.call(() => duckdb.query(this.handle, sql)))
  }

  async prepare(sql: string, before = '', after = ''): Promise<Statement> {
    const shift = Buffer.byteLength(before)
    const prepared = await this.call(() => duckdb.prepare(this.handle, before + sql + after), sql, shift)
    const statement = { prepared, sql, shift }
    this.statements.add(statement)
    return statement
  }

  forget(statement: Statement): void {
    if (this.statements.delete(statement)) duckdb.destroy_prepare_sync(statement.prepared)
  }

  private async *pieces({ prepared, sql, shift }: Statement, types: readonly LogicalType[]): AsyncGenerator<Batch> {
    const result = await this.call(() => duckdb.execute_prepared_streaming(prepared), sql, shift)
    try {
      for (;;) {
        const chunk = await this.call(() => duckdb.fetch_chunk(result), sql, shift)
        if (!chunk || duckdb.data_chunk_get_size(chunk) === 0) return this.checkOpen()
        yield* readChunk(chunk, types, BATCH_BYTES)
        duckdb.data_chunk_reset(chunk)
      }
    } finally {
      duckdb.destroy_result_sync(result)
    }
  }

  /** DuckDB works only as far ahead as its buffer allows. */
  async *rows(statement: Statement, types: readonly LogicalType[]): AsyncGenerator<Batch> {
    let held: Batch[] = []
    let bytes = 0
    for await (const piece of this.pieces(statement, types)) {
      const size = batchBytes(piece)
      if (held.length > 0 && bytes + size > BATCH_BYTES) {
        yield concatBatches(held)
        ;[held, bytes] = [[], 0]
      }
      held.push(piece)
      bytes += size
    }
    if (held.length > 0) yield concatBatches(held)
  }

  async close(): Promise<void> {
    this.closing.abort()
    await this.running?.catch(() => {})
    this.signal.removeEventListener('abort', this.interrupt)
    for (const statement of this.statements) this.forget(statement)
    duckdb.disconnect_sync(this.handle)
  }
}
