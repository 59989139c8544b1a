// Postgres refuses to run as root, so root runs it as "nobody", who cannot pass through a private folder.
import { spawn, type ChildProcess } from 'node:child_process'
import { chownSync, closeSync, openSync, realpathSync, statSync } from 'node:fs'
import { dirname } from 'node:path'

const NOBODY = 65_534
const isRoot = process.getuid?.() === 0

export function postgresCanReach(folder: string): boolean {
  if (!isRoot) return true
  for (let path = realpathSync(folder); ; path = dirname(path)) {
    if ((statSync(path).mode & 0o001) === 0) return false
    if (path === dirname(path)) return true
  }
}

export function giveToPostgres(path: string): void {
  if (isRoot) chownSync(path, NOBODY, NOBODY)
}

/**
 * Starts a Postgres program with its output in `logOf(home)`. `args` gets the path by which that program reaches `home`:
 * below a private folder on Linux, an open descriptor of it, so that no folder's permissions need loosening.
 */
export function spawnPostgres(program: string, home: string, args: (home: string) => string[]): ChildProcess {
  const byDescriptor = process.platform === 'linux' && !postgresCanReach(dirname(home))
  const log = openSync(logOf(home), 'a', 0o600)
  const inherited = byDescriptor ? [openSync(home, 'r')] : []
  try {
    return spawn(program, args(byDescriptor ? '/proc/self/fd/3' : home), {
      stdio: ['ignore', log, log, ...inherited],
      detached: true,
      cwd: dirname(program),
      // None of the studio's secrets, and no PG* variable that was meant for another server.
      env: { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, LC_ALL: 'C', TZ: 'UTC' },
      ...(isRoot && { uid: NOBODY, gid: NOBODY }),
    })
  } finally {
    for (const descriptor of [log, ...inherited]) closeSync(descriptor)
  }
}

export function logOf(home: string): string {
  return `${home}.log`
}
