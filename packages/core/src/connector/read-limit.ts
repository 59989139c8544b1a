// An option that connections share. The engine enforces it, so no connector's implementation sees it.
import * as z from 'zod'
import { say } from '../localized.ts'
import type { Connection, ConnectionOptions, Manifest } from './manifest.ts'
import { option } from './options.ts'

const maxConcurrentReads = option(z.int().min(1).max(1_000).optional(), {
  label: say('Most reads at once', '最大并发读取数'),
  help: say(
    'Over all runs and workers; further reads wait their turn. Empty means no limit.',
    '对所有运行和 Worker 生效，超出的读取将排队等待。留空表示不限制。',
  ),
  advanced: true,
})

export function withReadLimit(manifest: Manifest): Manifest {
  return { ...manifest, options: manifest.options.safeExtend({ maxConcurrentReads }) }
}

export function readLimitOf({ options }: Connection): number | undefined {
  return maxConcurrentReads.parse(options.maxConcurrentReads)
}

export function withoutReadLimit({ maxConcurrentReads: _, ...own }: ConnectionOptions): ConnectionOptions {
  return own
}
