import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { failure, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { csv, iotdb, joined, MODELS, NEEDS, targetIn, withOptions } from './support.ts'

describeWith(NEEDS, 'where the options put rows', () => {
  test('the prefix is the storage group or the table, and is the device unless a field names one', async () => {
    const [from, { tree }] = await Promise.all([csv('dev,ts,v\nd,1,5\n'), iotdb()])
    const storageGroup = `${tree.path}.\`sg.1\``
    for (const options of [{}, { storageGroup }, { storageGroup, keyDevice: 'dev', keyTagFields: ['v'] }])
      await synced(from, tree, { sink: { options: { keyTimestamp: 'ts', ...options } } })
    const series = await tree.sql(`show timeseries ${tree.path}.**`)
    expect(series.map(([path]) => String(path).slice(tree.path.length)).sort()).toEqual([
      '.`sg.1`.d.v',
      '.`sg.1`.dev',
      '.`sg.1`.v',
      '.t.dev',
      '.t.v',
    ])
  })

  test('a field names each row’s table, and overwrite empties only the tables that get rows', async () => {
    const { table } = await iotdb()
    const [pumps, fans, other] = ['Pumps', 'fans', 'other'].map((name) => table.prefix + name) as [
      string,
      string,
      string,
    ]
    const from = await scratch(
      'postgres',
      `create table t (kind text, id text, ts bigint, ${table.prefix}v int);
       insert into t values ('${pumps}', 'a', 1, 1), (lower('${pumps}'), null, 1, 2), ('${fans}', 'a', 1, 3)`,
    )
    const options = { storageGroup: table.database, keyDevice: 'kind', keyTimestamp: 'ts', keyTagFields: ['id'] }
    const job = jobOf(from, withOptions(table, { database: undefined }), { sink: { mode: 'overwrite', options } })
    const held = async (name: string) => joined(await table.sql(`select * from ${name}`)).sort()
    await job.ok()
    expect([await held(pumps), await held(fans)]).toEqual([['1|a|1', '1|∅|2'], ['1|a|3']])
    expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({ targetRows: 3 })

    await table.sql(
      `create table ${other} (id string tag, ${table.prefix}v int32)`,
      `insert into ${other} values (1, 'z', 9)`,
    )
    await from.sql('update t set ts = 2')
    expect((await job.run()).log.join()).toContain(`keep what they had: ${other}.`)
    expect([await held(pumps), await held(other)]).toEqual([['2|a|1', '2|∅|2'], ['1|z|9']])

    await from.sql(`update t set kind = '${other}'`)
    await table.sql(`alter table ${other} add column note text`)
    for (const create of ['if-missing', 'recreate'] as const)
      expect(await failure(from, table, { sink: { mode: 'overwrite', create, options } })).toContain(
        'from elsewhere (note)',
      )
    expect(await held(other)).toEqual(['1|z|9|∅'])

    await table.sql(`drop table ${other}`, `create table ${other} (id int32, note text)`)
    expect(await failure(from, table, { sink: { options } })).toContain('has "id" as INT32 FIELD, not as STRING TAG')
  })

  test('tags and attributes become such columns, in lower case and with their comments', async () => {
    const [from, to] = await Promise.all([
      scratch(
        'postgres',
        `create table t ("Dev" int, "TS" bigint, model text, "V" int, v int, "time" text);
         comment on table t is 'it''s'; comment on column t.model is 'make';
         insert into t values (7, 1, 'old', 1, 2, 'x'), (7, 2, 'new', 3, 4, 'y')`,
      ),
      targetIn('table'),
    ])
    const job = jobOf(from, to, { source: { cursor: 'TS' }, sink: to.sink({ keyAttributeFields: ['model'] }) })
    const { log } = await job.run()
    expect(log).toContain('t: Column "Dev" becomes "dev" in the target.')
    expect(joined(await to.sql(`describe ${to.name} details`)).join('\n')).toMatch(
      /^time.*\ndev\|STRING\|TAG.*\nmodel\|STRING\|ATTRIBUTE.*make\nv\|INT32\|FIELD.*\nv_\w{8}\|INT32.*\ntime__\w{8}\|STRING.*$/,
    )
    expect(joined(await to.sql(`select * from ${to.name} order by time`))).toEqual(['1|7|new|1|2|x', '2|7|new|3|4|y'])
    expect((await job.ok()).written).toBe(0)
    await job.ok({ kind: 'verify' })
    const sink = to.sink({ keyTagFields: ['Dev', 'model'] })
    expect(await failure(from, to, { sink })).toContain('as TAG, but the table has it as ATTRIBUTE')
  })

  test.each(MODELS)('only the listed measurements are written and compared in the %s model', async (model) => {
    const rows = "create table t (dev text, ts bigint, v int, secret int); insert into t values ('d', 1, 1, 1)"
    const [from, to] = await Promise.all([scratch('postgres', rows), targetIn(model)])
    const job = jobOf(from, to, { source: { cursor: 'ts' }, sink: to.sink({ keyMeasurementFields: ['v'] }) })
    await job.ok()
    await from.sql('update t set secret = 2; alter table t add more int default 3')
    expect((await job.ok()).written).toBe(0)
    await job.ok({ kind: 'verify' })
    expect(await to.held('*')).toEqual([model === 'tree' ? 'd|1|1' : 'd|1|1|d|1'])
  })

  test('a measurement called timestamp is renamed, in every run alike', async () => {
    const [from, to] = await Promise.all([csv('dev,ts,Timestamp,a.b\nd,1,5,6\n'), targetIn('tree')])
    const job = jobOf(from, to, { sink: to.sink() })
    expect((await job.run()).log.join()).toMatch(/"Timestamp" becomes "Timestamp__\w{8}"/)
    await job.ok()
    await job.ok({ kind: 'verify' })
    const series = await to.sql(`show timeseries ${to.name}.d.*`)
    expect(
      series
        .map(([path]) => String(path).slice(to.name.length))
        .sort()
        .join(),
    ).toMatch(/^\.d\.Timestamp__\w{8},\.d\.`a\.b`$/)
  })

  test('a time series keeps its time, tags and attributes with no option', async () => {
    const { table, tree } = await iotdb()
    const name = `${table.prefix}s`
    await table.sql(
      `create table ${name} (site string tag, make string attribute, v text)`,
      `insert into ${name} values (5, 'a', 'm', 'x'), (5, 'b', 'n', 'y')`,
    )
    const source = { tables: [{ name }] }
    await synced(table, table, { source, sink: { naming: { suffix: '2' } } })
    for (const ask of ['describe NAME', 'select * from NAME order by site'])
      expect(await table.sql(ask.replace('NAME', `${name}2`))).toEqual(await table.sql(ask.replace('NAME', name)))
    await synced(table, tree, { source })
    expect(joined(await tree.sql(`select make, v from ${tree.path}.${name}.b`))).toEqual(['5|n|y'])
  })

  test('a wrong option says what is wrong, and nothing is written', async () => {
    const [from, to] = await Promise.all([csv('dev,ts,v,ok\nd,1,5,true\n'), targetIn('tree')])
    const typed = (target: string, type: string) => ({
      tables: [
        {
          source: 't',
          fields: ['dev', 'ts', 'v'].map((source) => ({
            source,
            target: source,
            type: source === target ? type : undefined,
          })),
        },
      ],
    })
    const cases = [
      [to.sink({ keyDevice: 'id' }), 'keyDevice names "id", which is not a mapped field'],
      [to.sink({ keyMeasurementFields: ['w'] }), 'keyMeasurementFields names "w"'],
      [to.sink({ keyTimestamp: 'ok' }), 'cannot be the time'],
      [to.sink({ keyDevice: 'ts' }), '"ts" is named by two'],
      [to.sink({ storageGroup: 'plant' }), '"plant" is not a path'],
      [to.sink({ storageGroup: `${to.name}.*` }), 'Devices cannot be written under'],
      [
        to.sink(
          {},
          {
            tables: [
              {
                source: 't',
                fields: [
                  { source: 'dev', target: 'dev' },
                  { source: 'ts', target: 'ts' },
                ],
              },
            ],
          },
        ),
        'No field is left',
      ],
      [to.sink({}, typed('v', 'varchar')), 'Column "v" cannot be varchar'],
      [to.sink({}, typed('ts', 'DOUBLE')), 'Column "ts" cannot be DOUBLE'],
      [
        to.sink({ keyTimestamp: undefined }, { mode: 'upsert', tables: [{ source: 't', keys: ['dev'] }] }),
        'by device and time',
      ],
    ] as const
    for (const [sink, message] of cases) expect(await failure(from, to, { sink })).toContain(message)
    expect(await failure(from, withOptions(to, { database: undefined }), { sink: to.sink() })).toContain(
      'Nothing says where',
    )
    expect(await to.sql(`show timeseries ${to.scratch.tree.path}.**`)).toEqual([])
  })

  test('the job’s own statements run in the connection’s zone', async () => {
    const [from, to] = await Promise.all([csv('dev,ts,v\nd,1,5\nd,1000,6\n'), targetIn('tree')])
    const sqlAfter = [`delete from ${to.name}.d.v where time < 1970-01-01T08:00:01`]
    await synced(from, withOptions(to, { zoneId: 'Asia/Shanghai' }), { sink: to.sink({}, { sqlAfter }) })
    expect(await to.held('v')).toEqual(['d|1000|6'])
  })
})
