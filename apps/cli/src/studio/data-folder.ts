import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { PenstockError, say } from '@penstock/core'
import { reasonOf } from '@penstock/studio'

const SQLITE_BUSY = 5

function unusable(dataDir: string, error: unknown): PenstockError {
  return new PenstockError(
    'denied',
    say(
      `Could not use the data folder ${dataDir}: ${reasonOf(error)}.`,
      `无法使用数据目录 ${dataDir}：${reasonOf(error)}。`,
    ),
    say(
      'Run as the user who owns it, or choose another with --data-dir.',
      '请以该目录所有者的身份运行，或用 --data-dir 指定其他目录。',
    ),
  )
}

/** Creates the folder and keeps other studios out of it. SQLite's file lock ends with the process, however it dies. */
export function lockDataFolder(dataDir: string): Disposable {
  try {
    // Others may pass through but not list it: under root, Postgres runs as another user.
    mkdirSync(dataDir, { recursive: true, mode: 0o711 })
    const lock = new DatabaseSync(join(dataDir, 'studio.lock'))
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE')
    return lock
  } catch (error) {
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw unusable(dataDir, error)
    throw new PenstockError(
      'busy',
      say(`Another studio is using the data folder ${dataDir}.`, `另一个 Penstock 正在使用数据目录 ${dataDir}。`),
      say('Stop it first, or choose another folder with --data-dir.', '请先停止它，或用 --data-dir 指定其他目录。'),
    )
  }
}

export function readPrivateFile(dataDir: string, name: string): string | undefined {
  const path = join(dataDir, name)
  try {
    return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined
  } catch (error) {
    throw unusable(dataDir, error)
  }
}

/** Only the owner can read it, and a crash leaves the old text or the new. */
export function writePrivateFile(dataDir: string, name: string, text: string): void {
  const path = join(dataDir, name)
  writeFileSync(`${path}.new`, `${text}\n`, { mode: 0o600, flush: true })
  renameSync(`${path}.new`, path)
}
