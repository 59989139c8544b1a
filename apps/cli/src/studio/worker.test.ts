import { refusalOf, runEnd, testStudio, type TestStudio } from '@penstock/studio/testing'
import { scratchDatabase, wecomStandIn, type ScratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { Command, newDataDir } from './testing/command.ts'

const CANARY = 'Canary-91x'

async function fixture(options?: Parameters<typeof testStudio>[0]) {
  const [app, source, target] = await Promise.all([
    testStudio(options),
    scratchDatabase('mariadb'),
    scratchDatabase('postgres'),
  ])
  onTestFinished(async () => {
    await Promise.all([app[Symbol.asyncDispose](), source.drop(), target.drop()])
  })
  await source.sql(`
    create table orders (id bigint unsigned primary key, maker varchar(32), price decimal(12, 2), made datetime(6)) charset utf8mb4;
    insert into orders values (1, '西安金属 😀', 5000.10, '2018-12-13 01:02:03.456789'), (18446744073709551615, null, -0.01, null);
    create table slow (id int primary key, label varchar(40));
    insert into slow select seq, md5(seq) from seq_1_to_5000`)
  const startWorker = () => new Command(['worker', '--data-dir', newDataDir()], app.environment).ready()
  return { app, client: app.client, source, target, startWorker }
}

async function expectEqualByValue(source: ScratchDatabase, target: ScratchDatabase) {
  for (const table of ['orders', 'slow']) {
    const query = `select * from ${table} order by id`
    expect(await target.sql(query)).toEqual(await source.sql(query))
  }
}

/** Appends both tables, and returns once `orders` has landed and `slow` is held in the middle of its load. */
async function startHeldRun(app: TestStudio, source: ScratchDatabase, target: ScratchDatabase) {
  await target.sql(`
    create table slow (id int, label text);
    create table gate as select;
    create function hold() returns trigger language plpgsql as $$
      begin while exists (select from public.gate) loop perform pg_sleep(0.05); end loop; return null; end $$;
    create trigger hold after insert on slow execute function hold()`)
  const job = await app.addJob(source.connection, target.connection, { settings: { parallelism: 2 } })
  const run = await app.client.startRun({ params: job })
  const sleepers = "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"
  await expect.poll(() => target.sql(sleepers)).toEqual([['1']])
  await expect.poll(async () => (await app.client.getRun({ params: run })).totals.tablesDone).toBe(1)
  return { job, run, release: () => target.sql('delete from gate') }
}

for (const queue of ['postgres', 'redis'] as const) {
  describeWith(['postgres', 'mariadb', queue], `penstock worker, with its queues in ${queue}`, () => {
    test('browses MariaDB and copies it into Postgres', async () => {
      const { app, client, source, target, startWorker } = await fixture({ queue })
      await startWorker()
      const job = await app.addJob(source.connection, target.connection)
      const { document } = await client.getJob({ params: job })
      const params = { id: document.nodes[0]!.connection }

      expect((await client.testConnection({ params })).server).toContain('MariaDB')
      expect(await client.listNamespaces({ params, query: { level: 'database' } })).toContain(source.database)
      expect(await client.listTables({ params })).toMatchObject([{ name: 'orders' }, { name: 'slow' }])
      expect((await client.describeTable({ params, body: { table: { name: 'orders' } } })).primaryKey).toEqual(['id'])
      const table = { name: 'makers', query: 'select maker from orders where id = 1' }
      expect((await client.previewTable({ params, body: { table } })).rows).toEqual([['西安金属 😀']])
      expect(await client.mapTable({ body: { document, table: 'orders' } })).toMatchObject({
        exists: false,
        ddl: expect.stringMatching(/create table/i),
      })

      await client.submitVersion({ params: job, body: { baseRevision: 1 } })
      const run = await runEnd(client, await client.startRun({ params: job, body: { version: 1 } }))
      expect(run).toMatchObject({
        status: 'succeeded',
        version: 1,
        attempt: 1,
        totals: { tablesDone: 2, written: 5_002 },
      })
      await expectEqualByValue(source, target)
    })

    test('finishes the run of a worker that was killed, with no row lost or doubled', async () => {
      const { app, client, source, target, startWorker } = await fixture({ queue, leaseSeconds: 3 })
      const doomed = await startWorker()
      const { run, release } = await startHeldRun(app, source, target)
      await doomed.stop('SIGKILL')
      await release()
      await startWorker()
      expect(await runEnd(client, run)).toMatchObject({
        status: 'succeeded',
        attempt: 2,
        resumed: true,
        totals: { written: 5_002 },
      })
      await expectEqualByValue(source, target)
    })
  })
}

describeWith(['postgres', 'mariadb'], 'penstock worker', () => {
  test.for(['Stop', 'Ctrl-C'])(
    'leaves the unfinished table unchanged on %s, and the next run finishes the work',
    async (how) => {
      const { app, client, source, target, startWorker } = await fixture()
      const worker = await startWorker()
      const { job, run, release } = await startHeldRun(app, source, target)
      const stopped = how === 'Stop' ? client.stopRun({ params: run }) : worker.stop('SIGINT')
      expect(await runEnd(client, run)).toMatchObject({ status: 'stopped', totals: { tablesDone: 1 } })
      await stopped
      await release()
      expect(await target.sql('select count(*) from slow')).toEqual([['0']])

      expect(await worker.stop('SIGINT')).toBe(0)
      await startWorker()
      expect((await runEnd(client, await client.startRun({ params: job }))).status).toBe('succeeded')
      await expectEqualByValue(source, target)
    },
  )

  test('changes nothing when it wakes after its run was taken over', async () => {
    const { app, client, source, target, startWorker } = await fixture({ leaseSeconds: 3 })
    const frozen = await startWorker()
    const { run, release } = await startHeldRun(app, source, target)
    frozen.signal('SIGSTOP')
    await release()
    await startWorker()
    const finished = await runEnd(client, run)
    expect(finished).toMatchObject({ status: 'succeeded', attempt: 2 })

    frozen.signal('SIGCONT')
    await expect.poll(() => frozen.output).toContain(`Could not record run ${run.id}`)
    await frozen.stop('SIGTERM')
    expect(await client.getRun({ params: run })).toEqual(finished)
    await expectEqualByValue(source, target)
  })

  test('shows a password in no reply, log or database row, after a good and a failing run', async () => {
    const { app, client, source, target, startWorker } = await fixture()
    const user = source.database
    await source.sql(
      `create user ${user}@'127.0.0.1' identified by '${CANARY}'; grant select on ${source.database}.* to ${user}@'127.0.0.1'`,
    )
    onTestFinished(async () => {
      await source.sql(`drop user ${user}@'127.0.0.1'`)
    })
    const worker = await startWorker()
    const withCanary = ({ connection }: ScratchDatabase, more = {}) => ({
      ...connection,
      options: { ...connection.options, password: CANARY, ...more },
    })

    const statuses = []
    for (const into of [target.connection, withCanary(target)]) {
      const params = await app.addJob(withCanary(source, { user }), into)
      await client.submitVersion({ params, body: { baseRevision: 1 } })
      const run = await runEnd(client, await client.startRun({ params }))
      statuses.push([run.status, run.error?.code])
      expect((await client.listRunLogs({ params: run })).lines).not.toEqual([])
      await Promise.all([
        client.getRunDocument({ params: run }),
        client.getVersion({ params: { ...params, number: 1 } }),
      ])
    }
    expect(statuses).toEqual([
      ['succeeded', undefined],
      ['failed', 'login'],
    ])
    expect((await refusalOf(client.testConnectionOptions({ body: withCanary(target) }))).problem.code).toBe('login')
    await Promise.all([client.listConnections(), client.listRuns(), client.getOverview()])

    const tables = await app.scratch.sql(
      "select format('%I.%I', schemaname, tablename) from pg_tables where schemaname in ('public', 'bullmq')",
    )
    const stored = await app.scratch.sql(
      tables.map(([name]) => `select everything::text from ${name} everything`).join(';'),
    )
    const seen = [...stored.flat(), ...app.jar.replies, worker.output].join('\n')
    expect(seen).toContain(user)
    expect(seen).not.toContain(CANARY)
    expect(seen).not.toContain(Buffer.from(CANARY).toString('hex'))
  })

  test('says so when there is no studio to join', async () => {
    const worker = new Command(['worker', '--data-dir', newDataDir()])
    expect(await worker.exitCode).toBeGreaterThan(0)
    expect(worker.output).toContain('found no studio to join')
  })
})

describeWith(['postgres'], 'two workers', () => {
  test('share the turns of one robot', async () => {
    const [app, robot] = await Promise.all([
      testStudio({ environment: { PENSTOCK_WORKER_CONCURRENCY: '1' } }),
      wecomStandIn(),
    ])
    onTestFinished(async () => {
      await Promise.all([app[Symbol.asyncDispose](), robot.close()])
    })
    await Promise.all([1, 2].map(() => new Command(['worker', '--data-dir', newDataDir()], app.environment).ready()))
    // Either job alone has more rows than a minute takes, so each keeps one worker.
    const options = { columns: [{ name: 'n', type: 'int32' }], rows: Array.from({ length: 25 }, (_, n) => [n]) }
    const source = { allTables: false, tables: [{ name: 'alarms', options }] }
    const start = async () =>
      app.client.startRun({
        params: await app.addJob({ connector: 'generator', options: {} }, robot.connection, { source }),
      })
    const runs = [await start(), await start()]
    const waits = async (params: { id: string }) =>
      JSON.stringify(await app.client.listRunLogs({ params })).includes('all the messages that it takes in a minute')
    for (const run of runs) await expect.poll(() => waits(run), { timeout: 40_000 }).toBe(true)
    expect(robot.codes).toEqual(Array(20).fill(0))
  })
})
