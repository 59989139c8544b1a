// Schedules and backfills with real worker processes and the real engine.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Connection, DatabaseSync } from '@penstock/core'
import { runEnd, testStudio } from '@penstock/studio/testing'
import { scratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { Command, newDataDir } from './testing/command.ts'

async function fixture(queue: 'postgres' | 'redis') {
  const root = dirname(newDataDir())
  const [app, source, target] = await Promise.all([
    testStudio({ queue, leaseSeconds: 2, environment: { PENSTOCK_FILE_ROOTS: root } }),
    scratchDatabase('mariadb'),
    scratchDatabase('postgres'),
  ])
  onTestFinished(async () => {
    await Promise.all([app[Symbol.asyncDispose](), source.drop(), target.drop()])
  })
  const startWorker = () => new Command(['worker', '--data-dir', newDataDir()], app.environment).ready()
  async function submit(sync: DatabaseSync, into: Connection = target.connection) {
    const params = await app.addJob(source.connection, into, { ...sync, source: { allTables: false, ...sync.source } })
    await app.client.submitVersion({ params, body: { baseRevision: 1 } })
    return params
  }
  return { client: app.client, source, target, root, startWorker, submit }
}

describeWith(['postgres', 'mariadb', 'redis'], 'workers', () => {
  test('make one run of each firing between them, though one is killed', async () => {
    const { client, target, startWorker, submit } = await fixture('redis')
    const params = await submit({ source: { tables: [{ name: 'ticks', query: "select '${system.datetime}' as at" }] } })
    const [doomed] = await Promise.all([startWorker(), startWorker()])
    await client.saveSchedule({ params, body: { cron: '* * * * * ?', enabled: true } })
    const runs = async () => (await client.listRuns()).runs.toReversed()
    await expect.poll(runs).not.toEqual([])
    await doomed.stop('SIGKILL')
    await expect.poll(async () => (await runs()).length).toBeGreaterThan(2)
    await client.switchSchedule({ params, body: { enabled: false } })
    const times = (await runs()).map((_, second, [first]) =>
      new Date(Date.parse(first!.inputs.time) + second * 1_000).toISOString(),
    )
    await expect.poll(runs).toMatchObject(times.map((time) => ({ status: 'succeeded', inputs: { time } })))
    expect(await target.sql('select at from ticks order by at')).toEqual(
      times.map((time) => [time.replace(/\D/g, '').slice(0, 14)]),
    )
  })

  test('backfill in parallel, reload without duplicates, and retry from what was committed', async () => {
    const { client, source, target, root, startWorker, submit } = await fixture('postgres')
    await source.sql(`
      create table orders (id int primary key, made datetime(6), day date);
      insert into orders select seq, '2024-03-01' + interval seq hour, date('2024-03-01' + interval seq hour) from seq_0_to_119`)
    await startWorker()
    const settings = { timeZone: 'Asia/Shanghai' }
    async function backfill(params: { id: string }, from: string, to: string) {
      const body = { from: `2024-03-${from}:00:00+08:00`, to: `2024-03-${to}:00:00+08:00`, parallelism: 2 }
      const started = await client.startBackfill({ params, body })
      await expect.poll(async () => (await client.getBackfill({ params: started })).status).not.toBe('running')
      const { runs } = await client.listRuns({ query: { backfillId: started.id } })
      expect(runs.filter(({ status }) => status !== 'succeeded')).toEqual([])
    }
    const expectRows = async (table: string, where: string) =>
      expect(await target.sql(`select id, to_char(made, 'MMDDHH24'), day from ${table} order by id`)).toEqual(
        await source.sql(`select id, date_format(made, '%m%d%H'), day from orders where ${where} order by id`),
      )
    const yesterday = { tables: [{ name: 'orders', filter: "day = '$[yyyy-MM-dd-1]'" }] }

    async function intoOneTable() {
      await backfill(await submit({ source: yesterday, settings }), '02T00', '04T00')
      await expectRows('orders', "day <= '2024-03-03'")
    }

    async function intoPartitions() {
      const partitions = [{ name: 'dt', value: '${system.biz.date}' }]
      const sink = { mode: 'overwrite' as const, partitions, options: { format: 'csv' } }
      const files = { connector: 'file', options: { path: join(root, 'lake') } }
      await backfill(await submit({ source: yesterday, sink, settings }, files), '02T00', '04T00')
      for (const day of [1, 2, 3]) {
        const folder = join(root, 'lake', 'orders', `dt=2024030${day}`)
        const lines = readdirSync(folder).flatMap((name) =>
          readFileSync(join(folder, name), 'utf8').split('\n').slice(1, -1),
        )
        expect(lines.map((line) => [line.split(',')[0]])).toEqual(
          await source.sql(`select id from orders where day = '2024-03-0${day}' order by id`),
        )
      }
    }

    async function incrementally() {
      const sync = { source: { tables: [{ name: 'orders' }], cursor: 'made' }, sink: { naming: { prefix: 'all_' } } }
      const params = await submit({ ...sync, settings })
      await runEnd(client, await client.runNow({ params }))
      const { document } = await client.getJob({ params })
      const cursors = await client.listCursors({ body: { document } })
      await target.sql('delete from all_orders where id % 2 = 0 and id < 100')
      await backfill(params, '02T00', '03T12')
      await expectRows('all_orders', 'id % 2 = 1 or id >= 100 or id between 24 and 60')
      expect(await client.listCursors({ body: { document } })).toEqual(cursors)
    }

    async function withRetry() {
      // A sequence does not roll back, so the table refuses only its first load.
      await target.sql(`
        create sequence loads;
        create table again_flaky (id int);
        create function refuse() returns trigger language plpgsql as $$
          begin if nextval('public.loads') = 1 then raise insufficient_privilege; end if; return null; end $$;
        create trigger refuse after insert on again_flaky execute function refuse()`)
      const params = await submit({
        source: { tables: [{ name: 'orders' }, { name: 'flaky', query: 'select 7 as id' }] },
        sink: { naming: { prefix: 'again_' } },
        settings: { retry: { times: 1, intervalSeconds: 0 } },
      })
      const run = await runEnd(client, await client.runNow({ params }))
      expect(run).toMatchObject({ status: 'succeeded', retries: 1, totals: { written: 121 } })
      await expectRows('again_orders', 'true')
      expect(await target.sql('select id from again_flaky')).toEqual([['7']])
    }

    await Promise.all([intoOneTable(), intoPartitions(), incrementally(), withRetry()])
  })
})
