import { freePort } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch, tableNames, withRights } from './support/databases.ts'
import { CANARY, changed, expectExit, Penstock } from './support/penstock.ts'

const SHOP = `create table items (id int primary key, at timestamp null); create table other (id int);
  insert into items values (1, '2024-06-01 01:00:00'), (2, null); insert into other values (7);`

const shopAndTarget = (setUp?: string) => Promise.all([scratch('mariadb', SHOP), scratch('postgres', setUp)])

describeWith(['mariadb', 'postgres'], 'sync', () => {
  test('copies every table into a new schema, with a password from the environment, and reports as JSON', async () => {
    const [source, target] = await shopAndTarget()
    const password = `${CANARY}#/?@%`
    const { url } = await withRights(source, 'select', ['items', 'other'], password)
    const from = `jdbc:${url.replace(/:[^:]*@/, ':${SHOP_PASSWORD}@')}`
    const outcome = await new Penstock().run(['sync', '--from', from, '--to', `${target.url}?schema=Shop`, '--json'], {
      SHOP_PASSWORD: password,
    })
    expectExit(outcome, 0, /Finished: 3 rows written/)
    expect(JSON.parse(outcome.stdout).tables).toMatchObject([
      { name: 'items', read: 2, written: 2, rejected: 0 },
      { name: 'other', read: 1, written: 1, rejected: 0 },
    ])
    expect(await lines(target, 'select * from "Shop".items order by id; select * from "Shop".other')).toEqual([
      '1|2024-06-01 01:00:00+00',
      '2|∅',
      '7',
    ])
  })

  test('takes the tables named, and the machine’s zone unless given another', async () => {
    const [source, target] = await shopAndTarget('create table items (id int, at timestamp)')
    const penstock = new Penstock()
    const args = ['sync', '--from', source.url, '--to', target.url, '--tables', ' items, ']
    expectExit(await penstock.run(args, { TZ: 'America/New_York' }), 0)
    expectExit(
      await penstock.run([...args, '--time-zone', 'Asia/Shanghai'], { TZ: 'America/New_York' }),
      0,
      /is not empty/,
    )
    expect(await lines(target, 'select at from items where id = 1 order by at')).toEqual([
      '2024-05-31 21:00:00',
      '2024-06-01 09:00:00',
    ])
    expect(await tableNames(target)).toEqual(['items'])
  })

  test('with --dry-run prints DDL that works and what could be lost, and writes nothing', async () => {
    const [source, target] = await shopAndTarget('create table other (id smallint)')
    const { code, stdout } = await new Penstock().sync(source.url, target.url, '--dry-run')
    expect(code).toBe(0)
    expect(stdout).toContain('column "id": Values outside the target’s range are rejected.')
    expect(await tableNames(target)).toEqual(['other'])
    expect(await lines(target, `${stdout}\nselect * from items; select * from other`)).toEqual([])
  })

  test('stops at Ctrl-C with the target unchanged, and the next run does the work', async () => {
    const [source, target] =
      await shopAndTarget(`create table items (id int, at timestamptz); insert into items values (0, null);
      create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(600); return new; end';
      create trigger stall before insert on items for each row execute function stall()`)
    const penstock = new Penstock()
    const args = ['sync', '--from', source.url, '--to', target.url, '--tables', 'items', '--mode', 'overwrite']
    const { child, outcome } = penstock.start(args)
    const stalled = `select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`
    await expect.poll(() => lines(target, stalled)).toEqual(['1'])
    expectExit(await penstock.run(args), 1, /already running in another process/)
    child.kill('SIGINT')
    expectExit(await outcome, 1, /Stopped/)
    await expect.poll(() => lines(target, stalled)).toEqual(['0'])
    expect(await lines(target, 'drop trigger stall on items; select id from items')).toEqual(['0'])
    expectExit(await penstock.run(args), 0)
    expect(await lines(target, 'select id from items order by id')).toEqual(['1', '2'])
    expect(await tableNames(target)).toEqual(['items'])
  })
})

describeWith(['mariadb', 'postgres'], 'run', () => {
  test('takes YAML, with variables from -i before those of the environment', async () => {
    const [source, target] = await shopAndTarget()
    const { options } = (await withRights(source, 'select', ['items'], CANARY)).connection
    const penstock = new Penstock()
    const file = penstock.file(
      'job.yaml',
      `connections:
  shop:
    connector: mysql
    host: 127.0.0.1
    port: \${SHOP_PORT}
    user: ${String(options['user'])}
    password: ${CANARY}
    database: ${source.database}
  warehouse: \${WAREHOUSE}
nodes:
  - id: read
    kind: source
    connection: shop
    tables:
      - name: items
        filter: id >= \${least}
  - id: write
    kind: sink
    connection: warehouse
    tables:
      - source: items
        fields:
          - { source: id, target: id }
          - { constant: 007, target: code }
          - target: label
            constant: \${label} $\${kept}
`,
    )
    const env = { SHOP_PORT: String(options['port']), WAREHOUSE: target.url, least: '1' }
    expectExit(await penstock.run(['run', file, '-i', 'least=2', '-i', 'label=a=b: [c'], env), 0)
    expect(await lines(target, 'select * from items')).toEqual(['2|007|a=b: [c ${kept}'])
  })

  test('takes JSON, and with --check connects to nothing', async () => {
    const [source, target] = await shopAndTarget()
    const penstock = new Penstock()
    const job = (from: string) =>
      penstock.file(
        'job.json',
        JSON.stringify({
          connections: { from, to: target.url },
          nodes: [
            { id: 'a', kind: 'source', connection: 'from', tables: [{ name: 'other' }] },
            { id: 'b', kind: 'sink', connection: 'to', naming: { prefix: 'raw_' } },
          ],
          edges: [{ from: 'a', to: 'b' }],
        }),
      )
    expectExit(
      await penstock.run(['run', job(changed(source.url, { port: String(await freePort()) })), '--check']),
      0,
      /is valid/,
    )
    const planned = await penstock.run(['run', job(source.url), '--dry-run', '--json'])
    expect(JSON.parse(planned.stdout).tables).toMatchObject([{ name: 'other', target: 'raw_other', exists: false }])
    expect(await tableNames(target)).toEqual([])
    const done = await penstock.run(['run', job(source.url), '--json'])
    expect(JSON.parse(done.stdout)).toMatchObject({ status: 'succeeded', tables: [{ name: 'other', written: 1 }] })
    expect(await lines(target, 'select * from raw_other')).toEqual(['7'])
  })
})
