import duckdb, { type Database as Handle } from '@duckdb/node-bindings'
import { Connection } from './connection.ts'
import type { Duck, DuckSettings, ResultColumn, SqlTable, SyntaxNode } from './contract.ts'
import { nativeCall, stopQueries } from './ending.ts'
import { sortError, stopped } from './errors.ts'
import { DuckSession } from './session.ts'
import { configuration, lockingSql, MEMORY_MEGABYTES } from './settings.ts'
import { makeSpillFolder, type SpillFolder } from './spill-folder.ts'
import { varies } from './varies.ts'

/** Binding a query computes its constants, which may have no end. */
const BIND_MILLISECONDS = 10_000
const BLOCK_BYTES = 256 << 10

// A process that exits waits for the queries that are running.
process.once('exit', () => void stopQueries())

export class Database implements Duck {
  private readonly handle: Handle
  private readonly folder: SpillFolder
  private readonly sessions = new Set<DuckSession>()
  private mostStreams = 0
  private isClosed = false

  private constructor(handle: Handle, folder: SpillFolder) {
    this.handle = handle
    this.folder = folder
  }

  static async open(settings: DuckSettings): Promise<Database> {
    const locking = lockingSql(settings)
    const folder = await makeSpillFolder()
    try {
      const config = duckdb.create_config()
      for (const [name, value] of Object.entries(configuration(settings, folder.path)))
        duckdb.set_config(config, name, value)
      const handle = await nativeCall(() => duckdb.open(':memory:', config))
      const connection = new Connection(await nativeCall(() => duckdb.connect(handle)))
      await connection.run(locking)
      await connection.close()
      return new Database(handle, folder)
    } catch (error) {
      await folder.remove()
      throw sortError(error)
    }
  }

  async session(signal?: AbortSignal): Promise<DuckSession> {
    if (this.isClosed) throw stopped()
    const connection = new Connection(await nativeCall(() => duckdb.connect(this.handle)), signal)
    const session: DuckSession = new DuckSession(connection, {
      roomFor: (streams) => this.roomFor(streams),
      onClose: () => this.sessions.delete(session),
    })
    this.sessions.add(session)
    return session
  }

  /**
   * A segment smaller than a block never leaves memory, and a long table would have thousands. But each stream of values
   * then holds blocks while it is written or read, so the budget grows with the widest table.
   */
  private roomFor(streams: number): string {
    this.mostStreams = Math.max(this.mostStreams, streams)
    const megabytes = Math.max(MEMORY_MEGABYTES, MEMORY_MEGABYTES / 2 + this.mostStreams)
    return `SET initial_column_segment_size = ${BLOCK_BYTES}; SET memory_limit = '${megabytes}MiB'`
  }

  private async briefly<Result>(
    use: (session: DuckSession) => Promise<Result>,
    tables: readonly SqlTable[] = [],
  ): Promise<Result> {
    const session = await this.session(AbortSignal.timeout(BIND_MILLISECONDS))
    try {
      for (const table of tables) await session.define(table)
      return await use(session)
    } finally {
      await session.close()
    }
  }

  parse(sql: string): Promise<SyntaxNode> {
    return this.briefly((session) => session.parse(sql))
  }

  describe(sql: string, tables: readonly SqlTable[]): Promise<ResultColumn[]> {
    return this.briefly((session) => session.describe(sql), tables)
  }

  plan(sql: string, tables: readonly SqlTable[]): Promise<SyntaxNode> {
    return this.briefly((session) => session.plan(sql), tables)
  }

  print(tree: SyntaxNode): Promise<string> {
    return this.briefly((session) => session.print(tree))
  }

  async varies(tree: SyntaxNode): Promise<boolean> {
    return varies(tree)
  }

  async close(): Promise<void> {
    this.isClosed = true
    await Promise.all([...this.sessions].map((session) => session.close()))
    duckdb.close_sync(this.handle)
    await this.folder.remove()
  }
}
