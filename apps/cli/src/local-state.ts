import { appendFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { PenstockError, say, type RejectedRow, type StateEntry, type StateStore } from '@penstock/core'

const SQLITE_BUSY = 5
/** A range of the index, since no key holds the last code point. */
const UNDER_PREFIX = 'key >= :prefix and key < :prefix || char(1114111)'
const BUSY_MILLISECONDS = 10_000

/** The state of every job that runs from the command line. */
export class LocalState implements StateStore {
  /** Where this run's rejected rows are, once there are any. */
  rejectsFile: string | undefined
  private readonly dataDir: string
  private readonly folder: string
  private readonly database: DatabaseSync
  private lockFile: DatabaseSync | undefined

  constructor(dataDir: string) {
    this.dataDir = dataDir
    this.folder = join(dataDir, 'sync')
    try {
      // The data folder stays open to others, since embedded Postgres may run in it as another user.
      mkdirSync(dataDir, { recursive: true })
      mkdirSync(join(this.folder, 'locks'), { recursive: true, mode: 0o700 })
      this.database = new DatabaseSync(join(this.folder, 'state.sqlite'), { timeout: BUSY_MILLISECONDS })
      this.database.exec(`pragma journal_mode = wal; pragma synchronous = full;
        create table if not exists state (key text primary key, value text not null, revision integer not null)`)
    } catch (error) {
      throw folderError(dataDir, error)
    }
  }

  /** Keeps a second run of the job from starting. The lock dies with the process. */
  lock(jobKey: string): void {
    try {
      this.lockFile = new DatabaseSync(join(this.folder, 'locks', jobKey), { timeout: 1_000 })
      this.lockFile.exec('pragma journal_mode = memory; begin exclusive')
    } catch (error) {
      if (!(error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY))
        throw folderError(this.dataDir, error)
      throw new PenstockError(
        'busy',
        say('This job is already running in another process.', '此作业正在另一个进程中运行。'),
        say('Wait for it to end, or stop it.', '请等待其结束，或将其停止。'),
      )
    }
  }

  async list(prefix: string): Promise<StateEntry[]> {
    return this.database
      .prepare(`select key, value, revision from state where ${UNDER_PREFIX}`)
      .all({ prefix }) as unknown as StateEntry[]
  }

  async put(key: string, value: string, revision: number): Promise<boolean> {
    const { changes } =
      revision === 0
        ? this.database.prepare('insert or ignore into state values (?, ?, 1)').run(key, value)
        : this.database
            .prepare('update state set value = ?, revision = revision + 1 where key = ? and revision = ?')
            .run(value, key, revision)
    return changes === 1
  }

  async remove(prefix: string): Promise<void> {
    this.database.prepare(`delete from state where ${UNDER_PREFIX}`).run({ prefix })
  }

  async keepRejects(runId: string, rows: readonly RejectedRow[]): Promise<void> {
    this.rejectsFile = join(this.folder, `rejected-${runId}.jsonl`)
    const lines = rows.map((row) => `${JSON.stringify({ ...row, reason: row.reason.en })}\n`)
    appendFileSync(this.rejectsFile, lines.join(''), { flush: true })
  }

  close(): void {
    this.database.close()
    this.lockFile?.close()
  }
}

function folderError(dataDir: string, error: unknown): PenstockError {
  const detail = error instanceof Error ? error.message : String(error)
  return new PenstockError(
    'server',
    say(`The job’s state cannot be kept in ${dataDir} (${detail}).`, `无法在 ${dataDir} 中保存作业状态（${detail}）。`),
    say(
      'Choose a writable folder with --data-dir or PENSTOCK_DATA_DIR.',
      '请用 --data-dir 或 PENSTOCK_DATA_DIR 指定可写的目录。',
    ),
  )
}
