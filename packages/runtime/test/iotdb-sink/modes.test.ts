import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { errorsOf, failure, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { csv, joined, MODELS, NEEDS, targetIn, type Model } from './support.ts'

const READINGS = `create table t (dev text, ts bigint, a int, b int, primary key (dev, ts));
                  insert into t values ('*', 1, 1, 1), ('*', 2, 2, 2), ('e', 1, 3, 3), ('e', 2, 4, 4)`

const both = (model: Model, rows = READINGS) => Promise.all([scratch('postgres', rows), targetIn(model)])

for (const model of MODELS) {
  const emptyRow = (point: string): string[] => (model === 'tree' ? [] : [`${point}|∅|∅`])

  describeWith([...NEEDS, 'iotdb-ns'], `write modes of IoTDB’s ${model} model`, () => {
    test('overwrite and recreate leave only the new rows, and require-empty refuses old ones', async () => {
      const [from, to] = await both(model)
      await synced(from, to, { sink: to.sink({}, { mode: 'require-empty' }) })
      expect(await failure(from, to, { sink: to.sink({}, { mode: 'require-empty' }) })).toContain('is not empty')
      await from.sql("delete from t where dev = 'e' or ts = 2; update t set b = null")
      await synced(from, to, { sink: to.sink({}, { mode: 'overwrite' }) })
      expect(await to.held('a, b')).toEqual(['*|1|1|∅'])
      await from.sql("alter table t alter a type text using 'one'; update t set ts = 3")
      await synced(from, to, { sink: to.sink({}, { create: 'recreate' }) })
      expect(await to.held('a, b')).toEqual(['*|3|one|∅'])
    })

    test('upsert clears what has become NULL, at those points only', async () => {
      const [from, to] = await both(model)
      const job = jobOf(from, to, { sink: to.sink({}, { mode: 'upsert' }) })
      await job.ok()
      await from.sql(`update t set b = null where a = 1; update t set a = null, b = null where a = 4;
                      delete from t where a in (2, 3); insert into t values ('f', 1, null, 5)`)
      await job.ok()
      expect(await to.held('a, b')).toEqual(['*|1|1|∅', '*|2|2|2', 'e|1|3|3', ...emptyRow('e|2'), 'f|1|∅|5'])
    })

    test.each(['iotdb', 'iotdb-ns'] as const)('upsert clears hundreds of recent points on %s', async (server) => {
      const rows = `create table t as select 'd' || n % 3 as dev, timestamptz '2024-01-01' + n * interval '1 hour' as ts, n, 1 as v
                    from generate_series(1, 240) n`
      const [from, to] = await Promise.all([scratch('postgres', rows), targetIn(model, server)])
      const job = jobOf(from, to, { sink: to.sink({}, { mode: 'upsert' }) })
      await job.ok()
      await from.sql('update t set v = null where n % 2 = 0')
      await job.ok()
      const values = (await to.held('n, v')).map((row) => row.split('|').slice(2).join())
      expect(values.sort()).toEqual(Array.from({ length: 240 }, (_, i) => `${i + 1},${i % 2 ? '∅' : 1}`).sort())
    })

    test.each([undefined, 1])('upsert keeps a point’s latest row whole, in batches of %s', async (batchSize) => {
      const rows = `create table t (dev text, ts bigint, a int, b int);
                    insert into t values ('d', 1, 1, 7), ('d', 1, 3, null), ('d', 1, 2, 8)`
      const [from, to] = await both(model, rows)
      const job = jobOf(from, to, { source: { cursor: 'a' }, sink: to.sink({ batchSize }, { mode: 'upsert' }) })
      expect((await job.ok()).merged).toBe(2)
      expect(await to.held('a, b')).toEqual(['d|1|3|∅'])
      expect((await job.ok()).written).toBe(0)
    })

    test('verify finds each kind of difference, and repair mends it', async () => {
      const [from, to] = await both(model)
      const job = jobOf(from, to, { sink: to.sink() })
      await job.ok()
      await from.sql(
        "update t set b = null where a = 3; delete from t where a = 2; insert into t values ('f', 9, 5, 5)",
      )
      const { report } = await job.run({ kind: 'verify' })
      expect(report.tables[0]!.verification).toMatchObject({ missing: 1, different: 1, extra: 1 })
      await job.ok({ kind: 'verify', repair: true, deleteExtras: true })
      expect(await to.held('a, b')).toEqual(['*|1|1|1', 'e|1|3|∅', 'e|2|4|4', 'f|9|5|5'])
    })

    test('repair does not delete the devices or tables that another job wrote beside its own', async () => {
      const [from, to] = await both(model, 'create table t (dev text, ts bigint, a int, primary key (dev, ts))')
      const [theirs, ours] = ['theirs', 'ours'].map((name) => to.scratch.table.prefix + name)
      const options = model === 'tree' ? { storageGroup: to.name } : { keyDevice: 'dev', keyTagFields: [] }
      await from.sql(`insert into t values ('${theirs}', 1, 7)`)
      await synced(from, to, { sink: to.sink(options) })
      await from.sql(`update t set dev = '${ours}'`)
      const job = jobOf(from, to, { sink: to.sink(options) })
      await job.ok()
      const { report } = await job.run({ kind: 'verify', repair: true, deleteExtras: true })
      expect(errorsOf(report).join()).toContain('that another job writes')
      const place = model === 'tree' ? `${to.name}.${theirs}` : theirs
      expect(joined(await to.sql(`select count(a) from ${place}`))).toEqual(['1'])
    })

    test('an incremental run writes only what is new, and follows a new column', async () => {
      const rows = `create table t (dev text, ts timestamptz(3), a int, b int);
        insert into t values ('d', to_timestamp(1), 1, null), ('d', to_timestamp(1), 2, 3), ('d', to_timestamp(2), null, null)`
      const [from, to] = await both(model, rows)
      const job = jobOf(from, to, { source: { cursor: 'ts' }, sink: to.sink() })
      await job.ok()
      expect((await job.ok()).written).toBe(0)
      await from.sql('alter table t add c text; alter table t alter a type bigint')
      expect((await job.ok()).written).toBe(0)
      await job.ok({ kind: 'verify' })
      await from.sql("insert into t values ('e', to_timestamp(1), 4, null, 'x')")
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
      const empty = emptyRow('d|2000').map((row) => `${row}|∅`)
      expect(await to.held('a, b, c')).toEqual(['d|1000|2|3|∅', ...empty, 'e|1000|4|∅|x'])
    })

    test('an incremental run with generated times adds each row once', async () => {
      const [from, to] = await both(model)
      const job = jobOf(from, to, { source: { cursor: 'a' }, sink: to.sink({ keyTimestamp: undefined }) })
      await job.ok()
      await from.sql("insert into t values ('e', 3, 5, null)")
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
      expect((await to.held('a')).map((row) => row.replace(/\|\d+/, ''))).toEqual(['*|1', '*|2', 'e|3', 'e|4', 'e|5'])
    })

    test('shards stay apart, and one is overwritten without the other', async () => {
      const [[east, to], west] = await Promise.all([both(model), scratch('postgres', READINGS)])
      const source = { shardName: 'east', shards: [{ connection: 'west', name: 'west' }] }
      const job = jobOf(east, to, {
        source,
        sink: to.sink({}, { mode: 'overwrite' }),
        connections: { west: west.connection },
      })
      await job.ok()
      await west.sql('delete from t where a > 1')
      await job.ok()
      const rows = await to.sql(
        model === 'tree' ? `select _shard from ${to.name}.** align by device` : `select _shard from ${to.name}`,
      )
      expect(rows.map((row) => String(row.at(-1)).slice(0, 4)).sort()).toEqual(['east', 'east', 'east', 'east', 'west'])
      await job.ok({ kind: 'verify' })
    })
  })
}

describeWith(NEEDS, 'what is not the target’s own', () => {
  test('overwrite spares other measurements and deeper paths under the storage group', async () => {
    const [from, to] = await both('tree')
    const put = (device: string, name: string) => `insert into ${to.name}${device}(time, ${name}) values (7, 7)`
    await to.sql(put('.e', 'other'), put('.e.deeper', 'a'), put('', 'a'))
    const job = jobOf(from, to, { sink: to.sink({ storageGroup: to.name }, { mode: 'overwrite' }) })
    await job.ok()
    await from.sql('delete from t')
    await job.ok()
    await job.ok({ kind: 'verify' })
    const counts = await to.sql(`select last ** from ${to.name}`)
    expect(counts.map(([, path]) => String(path).slice(to.name.length)).sort()).toEqual([
      '.a',
      '.e.deeper.a',
      '.e.other',
    ])
  })

  test('two tables that would overwrite each other’s series are refused', async () => {
    const [from, to] = await both('tree', `${READINGS}; create table u as select * from t`)
    const sink = to.sink({ storageGroup: to.name }, { mode: 'overwrite' })
    expect(await failure(from, to, { sink })).toContain('overwriting one would delete the other')
  })

  test('upsert deletes no row of a table that has values from elsewhere', async () => {
    const [from, to] = await Promise.all([csv('dev,ts,a,b\nd,1,2,\nd,2,2,2\n'), targetIn('table')])
    await to.sql(
      `create table ${to.name} (dev string tag, a int32, b int32, c int32)`,
      `insert into ${to.name} values (1, 'd', 1, 1, 1)`,
    )
    expect(await failure(from, to, { sink: to.sink({}, { mode: 'upsert' }) })).toContain('would take with it c')
    expect(joined(await to.sql(`select * from ${to.name}`))).toEqual(['1|d|1|1|1'])
  })

  test('a row older than the table’s time to live is rejected, and the others are kept', async () => {
    const now = Date.now()
    const [from, to] = await Promise.all([
      csv(`dev,ts,v\nd,${now},1\nd,${now - 7_200_000},2\nd,${now + 1},3\n`),
      targetIn('table'),
    ])
    await to.sql(`create table ${to.name} (dev string tag, v int64) with (ttl = 3600000)`)
    const { rejected, report } = await synced(from, to, { sink: to.sink(), settings: { errorLimit: { rows: 1 } } })
    expect([rejected.map(({ values }) => values.v), report.tables[0]!.merged]).toEqual([['2'], undefined])
    expect(await to.held('v')).toEqual([`d|${now}|1`, `d|${now + 1}|3`])
  })
})
