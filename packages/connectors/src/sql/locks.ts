// Session locks. One keeps other work off a table; the others mark a load's connections, so that a later attempt
// can find and end those of a process that is frozen rather than dead.
import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { PenstockError, say, type LoadKey } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'

const EVICTION_POLL_MILLISECONDS = 50
const EVICTION_POLLS = 200

export function digest(text: string): string {
  return hash('sha256', text).slice(0, 32)
}

function busyError(table: string): PenstockError {
  return new PenstockError(
    'busy',
    say(`Another run is writing table "${table}".`, `另一个运行正在写入表“${table}”。`),
    say('Run again when it has finished.', '请在它结束后重新运行。'),
  )
}

async function lock({ sink }: Dialect, session: SqlSession, table: string, names: readonly string[]): Promise<void> {
  const [results = []] = await session.query(`select ${names.map((name) => sink.tryLock(digest(name))).join(', ')}`)
  if (results.some((result) => result !== '1')) throw busyError(table)
}

export async function lockTable(dialect: Dialect, session: SqlSession, { id, table }: LoadKey): Promise<void> {
  await lock(dialect, session, table, [`table ${dialect.text.table(table)}`, `load ${id}`])
}

export async function lockTask(dialect: Dialect, session: SqlSession, key: LoadKey, task: number): Promise<void> {
  await lock(dialect, session, key.table, [`task ${key.id} ${task}`])
}

/** Ends every other connection of a load, and waits until the server has undone their work. */
export async function evictLoad(dialect: Dialect, session: SqlSession, key: LoadKey, tasks: number): Promise<void> {
  const names = [`load ${key.id}`, ...Array.from({ length: tasks }, (_, task) => `task ${key.id} ${task}`)].map(digest)
  for (let poll = 0; (await dialect.sink.evict(session, names)) > 0; poll++) {
    if (poll === EVICTION_POLLS) throw busyError(key.table)
    await sleep(EVICTION_POLL_MILLISECONDS)
  }
}
