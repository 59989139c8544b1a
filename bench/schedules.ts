// node bench/schedules.ts [--schedules 1000] [--workers 2]
// Makes many schedules due at one instant, and times how long real workers take to queue all their runs.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempDisposable } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { leavingServersAsFound, sharedServer } from '@penstock/servers'
import { testStudio, type TestStudio } from '@penstock/studio/testing'
import { scratchDatabase, type ScratchDatabase } from '@penstock/testing'
import { LAUNCHER } from './tools/penstock-cli.ts'

const TARGET_SECONDS = 5
const GIVE_UP_MS = 60_000

const { values } = parseArgs({
  options: { schedules: { type: 'string', default: '1000' }, workers: { type: 'string', default: '2' } },
})
const [schedules, workers] = [Number(values.schedules), Number(values.workers)]

async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + GIVE_UP_MS
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`)
    await sleep(25)
  }
}

/** Returns when they are due. Each job copies one row, so the workers are busy from the first run on. */
async function addSchedules({ client, addJob }: TestStudio, { connection }: ScratchDatabase): Promise<number> {
  const began = Date.now()
  const source = { allTables: false, tables: [{ name: 'one', query: 'select 1 as id' }] }
  const { document } = await client.getJob({ params: await addJob(connection, connection, { source }) })
  const jobs = []
  for (let number = 1; number <= schedules; number++) {
    const nodes = document.nodes.map((node) =>
      node.kind === 'sink' ? { ...node, naming: { suffix: `_${number}` } } : node,
    )
    const { id } = await client.createJob({ body: { name: `Scheduled ${number}`, document: { ...document, nodes } } })
    await client.submitVersion({ params: { id }, body: { baseRevision: 1 } })
    jobs.push({ id })
  }
  const due = Math.ceil((2 * Date.now() - began) / 1_000 + 5) * 1_000
  const at = new Date(due).toISOString()
  const body = { cron: `${new Date(due).getUTCSeconds()} * * * * ?`, timeZone: 'UTC', startAt: at, enabled: true }
  for (const params of jobs) await client.saveSchedule({ params, body: { ...body, endAt: at } })
  if (Date.now() >= due) throw new Error('Saving the schedules took too long. Run this on an idle machine.')
  return due
}

async function measure(queue: 'postgres' | 'redis'): Promise<void> {
  await using cleanup = new AsyncDisposableStack()
  const folder = cleanup.use(await mkdtempDisposable(join(tmpdir(), 'penstock-bench-')))
  const data = cleanup.adopt(await scratchDatabase('postgres'), ({ drop }) => drop())
  await sharedServer(queue).up()
  const app = cleanup.use(await testStudio({ queue }))
  const { db } = app.studio
  for (let started = 1; started <= workers; started++) {
    const worker = spawn(process.execPath, [LAUNCHER, 'worker', '--data-dir', folder.path], {
      env: { ...process.env, ...app.environment },
      stdio: 'ignore',
    })
    const ended = once(worker, 'exit')
    cleanup.defer(async () => {
      worker.kill('SIGTERM')
      await ended
    })
    await until('a worker', async () => (await db.worker.count()) === started)
  }

  console.error(`Setting up ${schedules} schedules on ${queue}`)
  const due = await addSchedules(app, data)
  await sleep(due - Date.now())
  await until('the runs', async () => (await db.run.count({ where: { held: false } })) >= schedules)
  const seconds = (Date.now() - due) / 1_000
  await until('a run to succeed', async () => (await db.run.count({ where: { status: 'succeeded' } })) > 0)
  await sleep(3_000)
  const runs = await db.run.findMany({ select: { jobId: true } })
  const jobs = new Set(runs.map(({ jobId }) => jobId)).size
  console.log(`${queue}: ${runs.length} runs of ${jobs} jobs, all queued ${seconds.toFixed(2)} s after they were due`)
  if (runs.length !== schedules || jobs !== schedules || seconds > TARGET_SECONDS) process.exitCode = 1
}

await leavingServersAsFound(async () => {
  for (const queue of ['postgres', 'redis'] as const) await measure(queue)
}, ['postgres', 'redis'])
