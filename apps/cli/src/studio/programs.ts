import { spawn, type ChildProcess } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { PenstockError, say } from '@penstock/core'
import type { Environment } from '@penstock/studio'
import { installedPath } from './installed-path.ts'
import type { Program } from './supervised.ts'

export const WORKER_GRACE_MS = 20_000

// Loaded into the web server before its own code. The channel closes when the supervisor dies, even by SIGKILL.
const EXIT_WITH_SUPERVISOR = `
  process.execArgv.length = 0
  process.on('disconnect', () => {
    setTimeout(() => process.exit(1), 3000).unref()
    process.kill(process.pid, 'SIGTERM')
  })
  process.channel?.unref()`

function spawnNode(args: string[], env: Environment, output: 'inherit' | 'ignore', cwd?: string): ChildProcess {
  return spawn(process.execPath, args, { env, cwd, detached: true, stdio: ['ignore', output, 'inherit', 'ipc'] })
}

export function webProgram(environment: Environment, host: string, port: number): Program {
  const env = { ...environment, HOSTNAME: host, PORT: String(port), NEXT_TELEMETRY_DISABLED: '1' }
  const preload = `--import=data:text/javascript,${encodeURIComponent(EXIT_WITH_SUPERVISOR)}`
  const program = { title: 'The web server', stopSignal: 'SIGTERM', graceMs: 3_000 } as const

  if (process.env.PENSTOCK_WEB_DEV === '1') {
    const next = createRequire(installedPath('apps', 'web', 'package.json')).resolve('next/dist/bin/next')
    const args = [preload, next, 'dev', '--hostname', host, '--port', String(port)]
    return { ...program, spawn: () => spawnNode(args, env, 'inherit', installedPath('apps', 'web')) }
  }
  const server = installedPath('dist', 'web', 'apps', 'web', 'server.js')
  if (!existsSync(server)) {
    throw new PenstockError(
      'not-found',
      say(`The web app is not built: ${server} is missing.`, `Web 应用尚未构建：缺少 ${server}。`),
      say('Run `npm start`, which builds it.', '请运行 `npm start`，它会完成构建。'),
    )
  }
  return { ...program, spawn: () => spawnNode([preload, server], env, 'ignore') }
}

export function workerProgram(environment: Environment): Program {
  // Each run has a new thread, and glibc would keep each one's freed memory apart.
  // A transform's query holds one of Node's I/O threads for as long as it runs, and there are only four by default.
  const env = { MALLOC_ARENA_MAX: '1', UV_THREADPOOL_SIZE: '16', ...environment }
  return {
    title: 'The worker',
    spawn: () => spawnNode([...process.argv.slice(1, 2), 'worker'], env, 'ignore'),
    stopSignal: 'SIGTERM',
    graceMs: WORKER_GRACE_MS,
  }
}
