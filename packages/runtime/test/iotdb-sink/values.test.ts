import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { failure, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { csv, MODELS, NEEDS, targetIn } from './support.ts'

const TEN_TYPES = `
  create table t (dev text, ts bigint, b boolean, i int, l bigint, f real, d float8, s text, x text, y bytea, day date, at timestamptz(3));
  insert into t values
    ('a', -1, true, -2147483648, -9223372036854775808, 1.5, 0.000123456789, '', 'é''"', '\\x00ff', '1000-01-01', '1969-12-31 23:59:59.999+00'),
    ('a', 2, false, 2147483647, 9223372036854775807, 'NaN', '-Infinity', '数据🚀', '', '', '9999-12-31', '2024-01-01 00:00:00.001+00'),
    ('b', 2, null, 1, null, null, null, null, null, null, null, null),
    ('b', 3, true, null, null, null, null, null, null, null, null, null)`
const COLUMNS = ['dev', 'ts', 'b', 'i', 'l', 'f', 'd', 's', 'x', 'y', 'day', 'at']
const ANY_ERRORS = { errorLimit: { rows: 10 } }

for (const model of MODELS) {
  describeWith([...NEEDS, 'iotdb-ns'], `values written to IoTDB’s ${model} model`, () => {
    test.each(['iotdb', 'iotdb-ns'] as const)('all ten types arrive exactly on %s, NULLs too', async (server) => {
      const [from, to] = await Promise.all([scratch('postgres', TEN_TYPES), targetIn(model, server)])
      const fields = COLUMNS.map((name) => ({ source: name, target: name, type: name === 'x' ? 'text' : undefined }))
      const job = jobOf(from, to, { sink: to.sink({}, { tables: [{ source: 't', fields }] }) })
      await job.ok()
      const more = server === 'iotdb' ? '' : '000000'
      expect(await to.held('b, i, l, f, d, s, x, y, day, `at`'.replaceAll('`', model === 'tree' ? '`' : '"'))).toEqual([
        `a|-1|true|-2147483648|-9223372036854775808|1.5|0.000123456789||é'"|00ff|10000101|-1${more}`,
        `a|2|false|2147483647|9223372036854775807|NaN|-Infinity|数据🚀|||99991231|1704067200001${more}`,
        'b|2|∅|1|∅|∅|∅|∅|∅|∅|∅|∅',
        'b|3|true|∅|∅|∅|∅|∅|∅|∅|∅|∅',
      ])
      const types = await to.sql(model === 'tree' ? `show timeseries ${to.name}.b.*` : `describe ${to.name}`)
      expect(new Set(types.map((row) => row[model === 'tree' ? 3 : 1])).size).toBe(10)
      expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({ sourceRows: 4, targetRows: 4 })
    })

    test('NULLs stay in place when a tablet’s rows fill their bitmap, and unsorted weeks can be found', async () => {
      const rows = `select 'a' as dev, (n * 389 % 1024) * 1000000::bigint as ts, nullif(n % 3, 0) as v, nullif(n % 5, 0) as w, n
                    from generate_series(1, 1024) n`
      const [from, to] = await Promise.all([scratch('postgres', `create table t as ${rows}`), targetIn(model)])
      await synced(from, to, { sink: to.sink() })
      const expected = await from.sql(
        `select concat_ws('|', dev, ts, coalesce(v::text, '∅'), coalesce(w::text, '∅'), n) from t`,
      )
      expect(await to.held('v, w, n')).toEqual(expected.map(([line]) => line!).sort())
      const range = `${to.name}${model === 'tree' ? '.a' : ''} where time >= 700000000`
      expect(await to.sql(`select n from ${range}`)).toHaveLength(324)
    })

    test('odd device names keep their spelling, and only the tree model rejects any', async () => {
      const names = ['pump-7', '10.0.0.1', '42', 'a`b', '*', "o'k 泵", 'time', 'Root']
      const from = await csv(`dev,time,v\n${names.map((name, i) => `${name},${i + 1},${i}\n`).join('')}`)
      const to = await targetIn(model)
      const { rejected } = await synced(from, to, { sink: to.sink({ keyTimestamp: 'time' }), settings: ANY_ERRORS })
      const kept = names.map((name, i) => `${name}|${i + 1}|${i}`).slice(0, model === 'tree' ? 6 : 8)
      expect(await to.held('v')).toEqual(kept.sort())
      expect(rejected.map(({ values }) => values.dev)).toEqual(model === 'tree' ? ['time', 'Root'] : [])
      for (const { reason } of rejected) expect(reason.en).toContain('no device whose name is time')
    })

    test.each([undefined, 1])('rows of one point are merged and reported, in batches of %s', async (batchSize) => {
      const [from, to] = await Promise.all([
        csv('dev,ts,a,b\nd,30,1,\nd,10,2,\nd,30,,7.5\nd,20,,\nd,10,3,\n'),
        targetIn(model),
      ])
      const job = jobOf(from, to, { sink: to.sink({ batchSize }) })
      const { read, written, merged, skipped } = await job.ok()
      expect(await to.held('a, b')).toEqual(['d|10|3|∅', ...(model === 'tree' ? [] : ['d|20|∅|∅']), 'd|30|1|7.5'])
      expect({ read, written, merged, skipped }).toEqual(
        model === 'tree' ? { read: 5, written: 4, merged: 2, skipped: 1 } : { read: 5, written: 5, merged: 2 },
      )
      expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({ missing: 0, different: 0, extra: 0 })
    })

    test('nanoseconds are kept by a server that has them, and refused by one that does not', async () => {
      const from = await csv('dev,ts,v\nd,2024-01-01T00:00:00.000000001Z,1\nd,2024-01-01T00:00:00.000000002Z,2\n')
      const [ns, ms] = await Promise.all([targetIn(model, 'iotdb-ns'), targetIn(model)])
      await synced(from, ns, { sink: ns.sink() })
      expect(await ns.held('v')).toEqual(['d|1704067200000000001|1', 'd|1704067200000000002|2'])
      expect(await failure(from, ms, { sink: ms.sink() })).toMatch(/000000001.*round/is)
      expect(await ms.held('v')).toEqual([])
    })

    test('what exists keeps its type, and a value that it would change is rejected', async () => {
      const rows =
        "create table t (dev text, ts bigint, v bigint); insert into t values ('d', 1, 16777217), ('d', 2, 5)"
      const [from, to] = await Promise.all([scratch('postgres', rows), targetIn(model)])
      await to.sql(
        model === 'tree'
          ? `create timeseries ${to.name}.d.v FLOAT`
          : `create table ${to.name} (dev string tag, v float)`,
      )
      const { rejected } = await synced(from, to, { sink: to.sink(), settings: ANY_ERRORS })
      expect(rejected.map(({ values }) => values.v)).toEqual(['16777217'])
      expect(await to.held('v')).toEqual(['d|2|5'])
    })
  })
}

describeWith(NEEDS, 'the time of a point', () => {
  test('comes from a date or a wall-clock time in the job’s zone, and must be there and in range', async () => {
    const [from, to] = await Promise.all([
      scratch(
        'postgres',
        `create table t (dev text, ts timestamp, day date, v int);
         insert into t values ('d', '1970-01-01 08:00:01.5', '1970-01-02', 1), ('d', null, null, 2), ('d', '2300-01-01', '2300-01-01', 3)`,
      ),
      targetIn('tree'),
    ])
    const settings = { ...ANY_ERRORS, timeZone: 'Asia/Shanghai' }
    for (const keyTimestamp of ['ts', 'day']) {
      const { rejected } = await synced(from, to, {
        sink: to.sink({ keyTimestamp, keyMeasurementFields: ['v'] }),
        settings,
      })
      expect(rejected.map(({ values }) => values.v)).toEqual(['2', '3'])
    }
    expect(await to.held('*')).toEqual(['d|1500|1', 'd|57600000|1'])
  })

  test.each(MODELS)('is generated in the %s model, and no row takes another’s, even in a later run', async (model) => {
    const rows = "create table t as select 'd' || n % 2 as dev, n from generate_series(1, 40000) n"
    const [from, to] = await Promise.all([scratch('postgres', rows), targetIn(model)])
    const job = jobOf(from, to, { sink: to.sink({ keyTimestamp: undefined }) })
    const before = Date.now()
    await job.ok()
    const after = Date.now()
    expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({ targetRows: 40_000 })
    await job.ok()
    const [[count, sum, first] = []] = await to.sql(
      model === 'tree'
        ? `select count(n), sum(n), min_time(n) from ${to.name}.d0`
        : `select count(n), sum(n), min(time) from ${to.name} where dev = 'd0'`,
    )
    expect([count, sum].map(Number)).toEqual([40_000, 2 * 20_000 * 20_001])
    expect([Number(first) >= before, Number(first) <= after]).toEqual([true, true])
  })
})

describeWith(NEEDS, 'series of the tree model', () => {
  test('one with a lossy encoding takes only what it keeps, and those that are created keep all', async () => {
    const [from, to] = await Promise.all([
      scratch(
        'postgres',
        `create table t (dev text, ts int, v float8, w float8); insert into t values ('d', 1, 1.25, 0.000123456789), ('d', 2, 1.255, 1)`,
      ),
      targetIn('tree'),
    ])
    await to.sql(`create timeseries ${to.name}.d.v with datatype = DOUBLE, encoding = RLE`)
    const { rejected } = await synced(from, to, { sink: to.sink(), settings: ANY_ERRORS })
    expect(rejected.map(({ values }) => values.v)).toEqual(['1.255'])
    expect(await to.held('v, w')).toEqual(['d|1|1.25|0.000123456789'])
  })

  test('a measurement with two types is refused before anything is written', async () => {
    const [from, to] = await Promise.all([csv('dev,ts,v\na,1,1\n'), targetIn('tree')])
    await to.sql(`create timeseries ${to.name}.a.v INT32`, `create timeseries ${to.name}.b.v TEXT`)
    expect(await failure(from, to, { sink: to.sink() })).toContain('several types in the target (INT32, TEXT)')
    expect(await to.sql(`select v from ${to.name}.a`)).toEqual([])
  })
})
