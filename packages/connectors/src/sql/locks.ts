// Session locks. One keeps other work off a table; the others mark a load's connections, so that a later attempt
// can find and end those of a process that is frozen rather than dead.
import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { PenstockError, say, type LoadKey } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'

const EVICTION_POLL_MILLISECONDS = 50
const EVICTION_POLLS = 200
const RUN_LATER = say('Run again when it has finished.', '请在它结束后重新运行。')

export function digest(text: string): string {
  return hash('sha256', text).slice(0, 32)
}

function busyError(table: string): PenstockError {
  return new PenstockError(
    'busy',
    say(`Another run is writing table "${table}".`, `另一个运行正在写入表“${table}”。`),
    RUN_LATER,
  )
}

async function tryLocks({ sink }: Dialect, session: SqlSession, names: readonly string[]): Promise<boolean> {
  const [results = []] = await session.query(`select ${names.map((name) => sink.tryLock(digest(name))).join(', ')}`)
  return results.every((result) => result === '1')
}

/** Waits until the server has undone the holders' work. False if that takes too long. */
async function evict({ sink }: Dialect, session: SqlSession, names: readonly string[]): Promise<boolean> {
  for (let poll = 0; (await sink.evict(session, names.map(digest))) > 0; poll++) {
    if (poll === EVICTION_POLLS) return false
    await sleep(EVICTION_POLL_MILLISECONDS)
  }
  return true
}

export async function lockTable(dialect: Dialect, session: SqlSession, { id, table }: LoadKey): Promise<void> {
  if (!(await tryLocks(dialect, session, [`table ${dialect.text.table(table)}`, `load ${id}`]))) throw busyError(table)
}

export async function lockTask(dialect: Dialect, session: SqlSession, key: LoadKey, task: number): Promise<void> {
  if (!(await tryLocks(dialect, session, [`task ${key.id} ${task}`]))) throw busyError(key.table)
}

/** Ends every other connection of a load. */
export async function evictLoad(dialect: Dialect, session: SqlSession, key: LoadKey, tasks: number): Promise<void> {
  const names = [`load ${key.id}`, ...Array.from({ length: tasks }, (_, task) => `task ${key.id} ${task}`)]
  if (!(await evict(dialect, session, names))) throw busyError(key.table)
}

/** Makes this the one connection that sends a job's own statements. */
export async function takeOverJobSql(dialect: Dialect, session: SqlSession, job: string): Promise<void> {
  const names = [`sql ${dialect.text.namespace} ${job}`]
  if ((await evict(dialect, session, names)) && (await tryLocks(dialect, session, names))) return
  throw new PenstockError(
    'busy',
    say('Another run of this job is still running its SQL.', '此作业的另一个运行仍在执行其 SQL。'),
    RUN_LATER,
  )
}
