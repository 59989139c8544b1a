import { appendFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'
import { PenstockError, say, type RejectedRow, type StateEntry, type StateStore } from '@penstock/core'

const SQLITE_BUSY = 5

/** One job's state, in a file of its own. The file's lock also keeps a second run of the job from starting. */
export class LocalState implements StateStore {
  /** Where this run's rejected rows are, once there are any. */
  rejectsFile: string | undefined
  private readonly folder: string
  private readonly database: DatabaseSync

  constructor(dataDir: string, jobKey: string) {
    this.folder = join(dataDir, 'sync')
    const { DatabaseSync: Database } = process.getBuiltinModule('node:sqlite')
    try {
      // The data folder stays open to others, since embedded Postgres may run in it as another user.
      mkdirSync(dataDir, { recursive: true })
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
      this.database = new Database(join(this.folder, `${jobKey}.sqlite`), { timeout: 1_000 })
      this.database.exec(`pragma locking_mode = exclusive; begin exclusive;
        create table if not exists state (key text primary key, value text not null, revision integer not null); commit`)
    } catch (error) {
      throw openError(dataDir, error)
    }
  }

  async list(prefix: string): Promise<StateEntry[]> {
    return this.database
      .prepare('select key, value, revision from state where instr(key, ?) = 1')
      .all(prefix) as unknown as StateEntry[]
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
    this.database.prepare('delete from state where instr(key, ?) = 1').run(prefix)
  }

  async keepRejects(runId: string, rows: readonly RejectedRow[]): Promise<void> {
    this.rejectsFile = join(this.folder, `rejected-${runId}.jsonl`)
    const lines = rows.map((row) => `${JSON.stringify({ ...row, reason: row.reason.en })}\n`)
    appendFileSync(this.rejectsFile, lines.join(''), { flush: true })
  }

  close(): void {
    this.database.close()
  }
}

function openError(dataDir: string, error: unknown): PenstockError {
  if (error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY) {
    return new PenstockError(
      'busy',
      say('This job is already running in another process.', '此作业正在另一个进程中运行。'),
      say('Wait for it to end, or stop it.', '请等待其结束，或将其停止。'),
    )
  }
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
