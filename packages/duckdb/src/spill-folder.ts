import { spawn } from 'node:child_process'
import { mkdtemp, rm } from 'node:fs/promises'
import type { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { noTemporaryRoom } from './errors.ts'

export interface SpillFolder {
  readonly path: string
  remove(): Promise<void>
}

/**
 * A folder that only its owner can open. DuckDB opens its files by name, so they cannot be unlinked in advance: a shell
 * waits for its input to close, as it does however this thread ends, and then removes the folder.
 */
export async function makeSpillFolder(): Promise<SpillFolder> {
  const path = await mkdtemp(join(tmpdir(), 'penstock-transform-')).catch((error: unknown) => {
    throw noTemporaryRoom(error)
  })
  const sweeper = spawn('/bin/sh', ['-c', 'read _; rm -rf -- "$0"', path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  // Windows has no such shell, and there a crash leaves the folder behind.
  sweeper.on('error', () => {}).unref()
  ;(sweeper.stdin as Socket).unref()
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true })
      sweeper.stdin.destroy()
    },
  }
}
