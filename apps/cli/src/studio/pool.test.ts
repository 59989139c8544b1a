import { setTimeout as sleep } from 'node:timers/promises'
import { refusalOf, runEnd, testStudio } from '@penstock/studio/testing'
import { privateServer, scratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { Command, newDataDir } from './testing/command.ts'

const ROWS = 40_000
const LEASE_SECONDS = 3

/** Three worker processes of one task each, with a Postgres and a Redis that the test may restart. */
async function startPool(queue: 'postgres' | 'redis') {
  const [postgres, redis, source, target] = await Promise.all([
    privateServer('postgres'),
    queue === 'redis' ? privateServer('redis') : undefined,
    scratchDatabase('postgres'),
    scratchDatabase('postgres'),
  ])
  onTestFinished(async () => void (await Promise.all([postgres.down(), redis?.down(), source.drop(), target.drop()])))
  const app = await testStudio({
    leaseSeconds: LEASE_SECONDS,
    databaseUrl: async () => (await scratchDatabase(postgres)).url,
    environment: { REDIS_URL: redis?.url() ?? '', PENSTOCK_WORKER_TASKS: '1' },
  })
  onTestFinished(() => app[Symbol.asyncDispose]())
  const { client } = app
  const workers = new Map<string, Command>()
  const addWorker = async () => {
    const worker = await new Command(['worker', '--data-dir', newDataDir()], app.environment).ready()
    workers.set(/Worker (\S+) is serving/.exec(worker.output)![1]!, worker)
  }
  // While the gate is shut, each read of the rows waits part of the way through. No snapshot hides a sequence.
  await Promise.all([
    source.sql(`
      create table big (id int primary key, label text, price numeric(12, 2));
      insert into big select n, md5(n::text), n / 7.0 from generate_series(1, ${ROWS}) n;
      create table tick as select 1 as id;
      create sequence gate minvalue 0;
      create function held() returns boolean language plpgsql as $$ begin
        while current_query() like '%label%' and (select last_value from public.gate) = 1 loop perform pg_sleep(0.05); end loop;
        return true; end $$;
      analyze`),
    ...[1, 2, 3].map(addWorker),
  ])
  const job = await app.addJob(source.connection, target.connection, {
    source: { allTables: false, tables: [{ name: 'big', filter: 'id % 5000 <> 0 or public.held()', splits: 4 }] },
    settings: { deployment: 'pool' },
  })
  const ticking = await app.addJob(source.connection, target.connection, {
    source: { allTables: false, tables: [{ name: 'tick' }] },
  })
  await client.submitVersion({ params: ticking, body: { baseRevision: 1 } })
  const tasksOf = (run: { id: string }) => client.listRunTasks({ params: { id: run.id } })
  const digest = "select count(*), md5(string_agg(big::text, ',' order by id)) from big"

  /** Appends the table to nothing, and returns once three of its four splits are held, each on a worker. */
  async function startHeld() {
    await Promise.all([source.sql("select setval('gate', 1)"), target.sql('drop table if exists big')])
    const expected = await source.sql(digest)
    const run = await client.startRun({ params: job })
    const sleepers =
      "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"
    await expect.poll(() => source.sql(sleepers)).toEqual([['3']])
    const own = (await client.getRun({ params: run })).worker!
    return {
      run,
      own,
      others: [...workers.keys()].filter((name) => name !== own),
      async finish() {
        await source.sql("select setval('gate', 0)")
        const ended = await runEnd(client, run)
        expect(ended).toMatchObject({ status: 'succeeded', totals: { written: ROWS } })
        expect(await target.sql(digest)).toEqual(expected)
        // The scheduled job may be staging its own table just now.
        const staging = "select tablename from pg_tables where tablename ~ '^_penstock_[0-9a-f]'"
        await expect.poll(() => target.sql(staging)).toEqual([])
        return ended
      },
    }
  }

  /** A schedule falls due while the server is away, and must then run once. */
  async function restart(away: () => Promise<void>, back: () => Promise<void>) {
    const due = new Date(Math.ceil(Date.now() / 1_000) * 1_000 + 1_000)
    const cron = `${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * ?`
    await client.saveSchedule({ params: ticking, body: { cron, timeZone: 'UTC', enabled: true } })
    await away()
    await sleep(due.getTime() - Date.now() + 100)
    await back()
  }
  const firings = async () => (await client.listRuns({ query: { jobId: ticking.id } })).runs.map(({ status }) => status)

  return { app, client, postgres, redis, source, target, workers, tasksOf, startHeld, restart, firings }
}

type Pool = Awaited<ReturnType<typeof startPool>>

/** One task's worker is killed and one frozen, while the run's own drains. Gives the name of a worker that is left. */
async function loseTheOthers({ workers, tasksOf, startHeld }: Pool): Promise<string> {
  const { run, own, others, finish } = await startHeld()
  const [killed, frozen] = others as [string, string]
  workers.get(frozen)!.signal('SIGSTOP')
  workers.get(own)!.signal('SIGUSR2')
  await workers.get(killed)!.stop('SIGKILL')
  expect((await finish()).attempt).toBe(1)
  expect(await workers.get(own)!.exitCode).toBe(0)
  const done = (await tasksOf(run)).filter(({ status }) => status === 'done')
  expect(done.map(({ worker }) => worker)).toEqual([own, own, own, own])
  workers.get(frozen)!.signal('SIGCONT')
  return frozen
}

/** One run is stopped, and the next loses its own worker. Gives the name of a worker that is left. */
async function loseItsOwn({ client, target, workers, tasksOf, startHeld }: Pool): Promise<string> {
  const stopped = await startHeld()
  await client.stopRun({ params: stopped.run })
  expect((await runEnd(client, stopped.run)).status).toBe('stopped')
  expect(new Set((await tasksOf(stopped.run)).map(({ status }) => status))).toEqual(new Set(['stopped']))
  expect(await target.sql("select tablename from pg_tables where tablename ~ '^(big|_penstock_[0-9a-f])'")).toEqual([])

  const { own, others, finish } = await startHeld()
  await workers.get(own)!.stop('SIGKILL')
  expect((await finish()).attempt).toBe(2)
  return others[0]!
}

for (const queue of ['postgres', 'redis'] as const) {
  describeWith(['postgres', queue], `three workers, with their queues in ${queue}`, () => {
    test('share one table, and outlive a lost worker and restarts of their servers', { timeout: 240_000 }, async () => {
      const pool = await startPool(queue)
      const { app, client, postgres, redis, source, target, workers, tasksOf, startHeld, restart, firings } = pool

      // The last split starts after this change, and must not see it.
      const spread = await startHeld()
      await source.sql(`update big set price = -1 where id = ${ROWS}`)
      expect(await client.listWorkers()).toMatchObject([{ activeTasks: 1 }, { activeTasks: 1 }, { activeTasks: 1 }])
      expect(await spread.finish()).toMatchObject({ attempt: 1, totals: { read: ROWS } })
      const tasks = await tasksOf(spread.run)
      expect(tasks.map(({ status }) => status)).toEqual(['done', 'done', 'done', 'done'])
      expect(new Set(tasks.map(({ worker }) => worker))).toEqual(new Set(workers.keys()))
      expect(tasks.reduce((sum, { read }) => sum + read, 0)).toBe(ROWS)

      const scheduled: string[] = []
      const restarts = [
        ...(redis ? [[() => redis.down(), () => redis.up()] as const] : []),
        [() => postgres.kill(), () => postgres.start()] as const,
      ]
      for (const [away, back] of restarts) {
        const held = await startHeld()
        await restart(away, back)
        await expect.poll(() => client.listWorkers().catch(() => [])).toHaveLength(3)
        await held.finish()
        scheduled.push('succeeded')
        await expect.poll(firings).toEqual(scheduled)
        expect(await target.sql('select count(*) from tick')).toEqual([[String(scheduled.length)]])
      }
      // Only the queue carries an inspection, so this shows that its consumers came back.
      expect((await client.testConnectionOptions({ body: source.connection })).server).toContain('PostgreSQL')

      const last = await (queue === 'redis' ? loseTheOthers : loseItsOwn)(pool)
      const busy = `select id from "Run" where status in ('queued', 'running')
        union select id from "RunTask" where status in ('queued', 'running')`
      await expect.poll(() => app.studio.db.$queryRawUnsafe(busy)).toEqual([])
      const { id } = (await client.listWorkers()).find(({ name }) => name === last)!
      await client.drainWorker({ params: { id } })
      expect(await workers.get(last)!.exitCode).toBe(0)
      expect((await refusalOf(client.drainWorker({ params: { id } }))).status).toBe(404)
      expect(await target.sql('select count(*), count(distinct id) from big')).toEqual([[`${ROWS}`, `${ROWS}`]])
    })
  })
}
