import { availableParallelism } from 'node:os'
import duckdb, { type Database as Handle } from '@duckdb/node-bindings'
import { Connection } from './connection.ts'
import type { Duck, DuckSettings, ResultColumn, SqlTable, SyntaxNode } from './contract.ts'
import { nativeCall, stopQueries } from './ending.ts'
import { sortError, stopped } from './errors.ts'
import { DuckSession } from './session.ts'
import { makeSpillFolder, type SpillFolder } from './spill-folder.ts'
import { quoteText } from './sql-text.ts'
import { functionName, nodesOf } from './syntax.ts'

/** Each thread needs its own share of the memory. */
const MOST_THREADS = 2
const BLOCK_BYTES = '262144'
/** DuckDB marks its other functions itself. These are macros, keywords, or marked as steady though they read the clock. */
const CLOCKS = ['ago', 'current_localtime', 'current_localtimestamp']
const CLOCK_WORDS = new Set(['current_date', 'current_time', 'current_timestamp', 'localtime', 'localtimestamp'])
/** They are marked so that they are not folded, and give the same result each time. */
const STEADY = ['error']

// A process that exits waits for the queries that are running.
process.once('exit', () => void stopQueries())

function configuration({ small }: DuckSettings, folder: string): Record<string, string> {
  return {
    memory_limit: small ? '128MiB' : '160MiB',
    threads: String(Math.min(availableParallelism(), MOST_THREADS)),
    temp_directory: folder,
    // A segment smaller than a block never leaves memory, and a long table has thousands of them.
    default_block_size: BLOCK_BYTES,
    initial_column_segment_size: BLOCK_BYTES,
    ...(small && { max_temp_directory_size: '256MiB' }),
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    allow_community_extensions: 'false',
    allow_persistent_secrets: 'false',
  }
}

export class Database implements Duck {
  private readonly handle: Handle
  private readonly folder: SpillFolder
  private readonly sessions = new Set<DuckSession>()
  private unsteady: Promise<Set<string>> | undefined
  private isClosed = false

  private constructor(handle: Handle, folder: SpillFolder) {
    this.handle = handle
    this.folder = folder
  }

  static async open(settings: DuckSettings): Promise<Database> {
    const folder = await makeSpillFolder()
    try {
      const config = duckdb.create_config()
      for (const [name, value] of Object.entries(configuration(settings, folder.path)))
        duckdb.set_config(config, name, value)
      const handle = await nativeCall(() => duckdb.open(':memory:', config))
      const connection = new Connection(await nativeCall(() => duckdb.connect(handle)))
      await connection.run(`
        SET GLOBAL TimeZone = ${quoteText(settings.timeZone)};
        SET GLOBAL Calendar = 'gregorian';
        SET GLOBAL errors_as_json = true;
        SET enable_external_access = false;
        SET lock_configuration = true`)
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
    const session: DuckSession = new DuckSession(connection, () => this.sessions.delete(session))
    this.sessions.add(session)
    return session
  }

  private async briefly<Result>(
    use: (session: DuckSession) => Promise<Result>,
    tables: readonly SqlTable[] = [],
  ): Promise<Result> {
    const session = await this.session()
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
    this.unsteady ??= this.briefly(async (session) => {
      const names = await session.texts("SELECT function_name FROM duckdb_functions() WHERE stability <> 'CONSISTENT'")
      return new Set([...names.filter((name) => !STEADY.includes(name)), ...CLOCKS])
    })
    const unsteady = await this.unsteady
    return nodesOf(tree).some((node) => {
      const [word = '', ...rest] = (node.column_names ?? []) as string[]
      const name = functionName(node) ?? ''
      const isAgeToday = name === 'age' && (node.arguments as unknown[]).length === 1
      return (
        unsteady.has(name) ||
        isAgeToday ||
        Boolean(node.sample) ||
        (rest.length === 0 && CLOCK_WORDS.has(word.toLowerCase()))
      )
    })
  }

  async close(): Promise<void> {
    this.isClosed = true
    await Promise.all([...this.sessions].map((session) => session.close()))
    duckdb.close_sync(this.handle)
    await this.folder.remove()
  }
}
