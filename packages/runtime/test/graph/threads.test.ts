import { mkdtemp, readdir, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { RunThreads } from '@penstock/runtime'
import { expect, onTestFinished, test, vi } from 'vitest'
import { MemoryStore } from '../support/run.ts'
import { graph, sink, source, step } from './support.ts'

test.each(['stopped', 'closed'])('a run that is %s inside an endless query ends, and leaves no files', async (way) => {
  const folder = await mkdtemp(join(tmpdir(), 'penstock-threads-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  vi.stubEnv('TMPDIR', folder)
  onTestFinished(() => void vi.unstubAllEnvs())
  const connections = {
    from: { connector: 'generator', options: {} },
    to: { connector: 'file', options: { path: join(folder, 'out') } },
  }
  const { document } = graph(
    {
      from: source({ connection: connections.from }, ['sample_orders']),
      sql: step('sql', { query: 'select max(hash(range + id)) as h from sample_orders, range(1_000_000_000_000_000)' }),
      to: sink({ connection: connections.to }, { options: { format: 'csv' } }),
    },
    ['from > sql > to'],
  )
  const [threads, stop, loaded] = [new RunThreads(), new AbortController(), Promise.withResolvers<unknown>()]
  onTestFinished(() => threads.close())
  const report = threads.run(
    { jobKey: 'job', runId: 'run', document, connections },
    {
      store: new MemoryStore(),
      signal: stop.signal,
      onEvent: (event) => event.kind === 'flow' && event.ports.some(({ rows }) => rows > 0) && loaded.resolve('loaded'),
    },
  )
  expect(await Promise.race([loaded.promise, report])).toBe('loaded')
  await setTimeout(200)
  const spilling = async () => (await readdir(folder)).filter((name) => name !== 'out')
  expect(await spilling()).toHaveLength(1)
  if (way === 'stopped') stop.abort()
  else await threads.close()
  expect((await report).status).toBe(way === 'stopped' ? 'stopped' : 'failed')
  await expect.poll(spilling, { timeout: 10_000 }).toEqual([])
})
