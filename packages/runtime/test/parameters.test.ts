import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { failure, lines, scratch, SQL_SERVERS, synced, withRights } from './support/databases.ts'
import { MemoryStore, type SyncOptions } from './support/run.ts'

const AWKWARD = `x' or '1' = '1\\"`
const on = (day: string) => ({ time: Date.parse(`${day}T00:30:00+08:00`) })

for (const name of SQL_SERVERS) {
  describeWith([name, 'postgres'], `parameters on ${name}`, () => {
    test('fill names, filters and constants, and a value that looks like SQL stays a value', async () => {
      const literal = AWKWARD.replaceAll("'", "''").replaceAll('\\', name === 'postgres' ? '\\' : '\\\\')
      const from = await scratch(
        name,
        `create table t_202401 (id int, day date, who text);
         insert into t_202401 values (1, '2024-01-31', '${literal}'), (2, '2024-01-31', 'b'), (3, '2024-01-30', '${literal}')`,
      )
      const to = await scratch('postgres')
      const table = 't_$[yyyyMM-1]'
      const fields = [
        { source: 'id', target: 'id' },
        { constant: '${system.biz.date} ${who}', target: 'note' },
      ]
      const { log } = await synced(from, to, {
        parameters: [
          { name: 'day', value: '$[yyyy-MM-dd-1]' },
          { name: 'who', value: 'b' },
        ],
        source: { tables: [{ name: table, filter: "day = ${day} and who = '${who}' and who = ${who}" }] },
        sink: { tables: [{ source: table, name: 'copy', fields }] },
        settings: { timeZone: 'Asia/Shanghai' },
        inputs: { ...on('2024-02-01'), parameters: { who: AWKWARD } },
      })
      expect(await lines(to, 'select * from copy')).toEqual([`1|20240131 ${AWKWARD}`])
      expect(log[0]).toContain('${day} = 2024-01-31')
    })
  })
}

describeWith(['postgres'], 'an unfinished run with parameters', () => {
  async function failingJob(constant: string) {
    const from = await scratch(
      'postgres',
      `create table a (id int); insert into a values (1); create table b (v text); insert into b values ('long')`,
    )
    const to = await scratch('postgres', 'create table b (v varchar(1))')
    const fields = [
      { source: 'id', target: 'id' },
      { constant, target: 'stamp' },
    ]
    const options: SyncOptions = {
      store: new MemoryStore(),
      sink: { tables: [{ source: 'a', fields }] },
      settings: { timeZone: 'Asia/Shanghai' },
    }
    await failure(from, to, { ...options, inputs: on('2024-02-01') })
    await to.sql('alter table b alter v type text')
    return { to, run: (inputs: SyncOptions['inputs']) => synced(from, to, { ...options, inputs }) }
  }

  test('is not taken for the next day’s work, and is finished by a run for its own day', async () => {
    const { to, run } = await failingJob('$[yyyyMMdd]')
    expect((await run(on('2024-02-02'))).log.join()).toMatch(/had other parameters \(\$\[yyyyMMdd] = 20240201\)/)
    expect((await run(on('2024-02-01'))).report.resumed).toBe(true)
    expect(await lines(to, 'select stamp from a order by 1')).toEqual(['20240201', '20240202'])
    expect(await lines(to, 'select v from b')).toEqual(['long', 'long'])
  })

  test('is finished by the next run when only the time of loading differs', async () => {
    const { to, run } = await failingJob('${system.datetime}')
    await run({ time: on('2024-02-01').time + 60_000 })
    expect(await lines(to, 'select stamp from a')).toEqual(['20240201003000'])
  })
})

describeWith(['postgres'], 'work that a run with other parameters has set aside', () => {
  const TABLES = `create table a (id int, day int); create table b (v text, day int);
    insert into a values (1, 1), (2, 2); insert into b values ('long', 1), ('s', 2)`

  /** Day 1 lands `a` and fails on `b`, day 2 finishes, and then day 1 is run again. */
  async function daysInTurn(sink: SyncOptions['sink'], rights?: string) {
    const from = await scratch('postgres', TABLES)
    const owner = await scratch('postgres', 'create table a (id int, day int); create table b (v varchar(1), day int)')
    const to = rights ? await withRights(owner, rights, ['a', 'b']) : owner
    const store = new MemoryStore()
    const source = { tables: ['a', 'b'].map((name) => ({ name, filter: 'day = ${day}' })) }
    const day = (value: string): SyncOptions => ({ store, source, sink, parameters: [{ name: 'day', value }] })
    await failure(from, to, day('1'))
    await owner.sql('alter table b alter v type text')
    await synced(from, to, day('2'))
    await synced(from, to, day('1'))
    return lines(owner, 'select id from a order by 1')
  }

  test('is not doubled where the target keeps no commit records', async () => {
    expect(await daysInTurn({}, 'insert')).toEqual(['1', '2'])
  })

  test('empties and loads again what the run between has emptied', async () => {
    expect(await daysInTurn({ sqlBefore: ['truncate a, b'] })).toEqual(['1'])
  })
})

describeWith(['postgres'], 'a firing that follows an unfinished one', () => {
  /** The source holds only the day's rows. On the first day `a` lands and `b` fails. */
  async function afterFailure() {
    const from = await scratch(
      'postgres',
      `create table a (day int); create table b (v text); insert into a values (1); insert into b values ('long')`,
    )
    const to = await scratch('postgres', 'create table b (v varchar(1))')
    const store = new MemoryStore()
    await failure(from, to, { store, inputs: { ...on('2024-02-01'), isFiring: true } })
    await to.sql('alter table b alter v type text')
    return async (day: number, isFiring: boolean) => {
      await from.sql(`update a set day = ${day}`)
      await synced(from, to, { store, inputs: { ...on(`2024-02-0${day}`), isFiring } })
      return (await lines(to, 'select day from a order by 1')).join()
    }
  }

  test('appends every table, and leaves the old work to its rerun alone', async () => {
    const run = await afterFailure()
    expect(await run(2, true)).toBe('1,2')
    expect(await run(3, false)).toBe('1,2,3')
    expect(await run(1, true)).toBe('1,2,3')
  })

  test('differs from a run by hand, which finishes it', async () => {
    expect(await (await afterFailure())(2, false)).toBe('1')
  })
})
