import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch, SQL_SERVERS, tableNames } from './support/databases.ts'
import { jobOf } from './support/job.ts'

const EVENTS = 'create table t (id int primary key, v varchar(20), at datetime(6) null, index (at))'
const BY_TIME = { source: { cursor: 'at' } }

for (const server of SQL_SERVERS) {
  describeWith(['mariadb', server], `incremental sync into ${server}`, () => {
    async function setUp(rows: string, options = {}, table = EVENTS) {
      const from = await scratch('mariadb', `${table}; insert into t values ${rows}`)
      const to = await scratch(server)
      const job = jobOf(from, to, { ...BY_TIME, ...options })
      await job.ok()
      return { from, to, job, held: () => lines(to, 'select id, v from t order by id, v') }
    }

    test('keeps history, passes over a backdated row, and lets verify and repair bring it', async () => {
      const from = await scratch(
        'mariadb',
        `create table orderinfo (ordercode varchar(32) primary key, maker varchar(32), updatetime timestamp null) charset utf8;
         insert into orderinfo values ('001', 'xingyun', '2018-12-13'), ('002', '西安金属', '2018-12-15')`,
      )
      const to = await scratch(server)
      const job = jobOf(from, to, { source: { cursor: 'updatetime' } })
      const held = () => lines(to, 'select ordercode, maker, cast(updatetime as date) from orderinfo order by 1, 3')
      await job.ok()
      await from.sql(`insert into orderinfo values ('004', '星峰', '2018-12-13'), ('005', '天威科技', '2019-12-01');
                      update orderinfo set updatetime = '2020-01-01' where ordercode = '001'`)

      expect((await job.ok()).written).toBe(2)
      const synced = [
        '001|xingyun|2018-12-13',
        '001|xingyun|2020-01-01',
        '002|西安金属|2018-12-15',
        '005|天威科技|2019-12-01',
      ]
      expect(await held()).toEqual(synced)

      const { report } = await job.run({ kind: 'verify' })
      expect(report.status).toBe('failed')
      expect(report.tables[0].verification).toMatchObject({
        missing: 1,
        different: 0,
        extra: 0,
        history: 1,
        samples: [{ kind: 'missing', key: 'ordercode=004' }],
      })
      expect((await job.ok({ kind: 'verify', repair: true })).written).toBe(1)
      expect(await held()).toEqual(synced.toSpliced(3, 0, '004|星峰|2018-12-13'))
      expect((await job.ok()).written).toBe(0)
      expect(await tableNames(to)).toEqual(['orderinfo'])
    })

    test('finds a later row with the same cursor, and never writes the boundary rows again', async () => {
      const { from, job, held } = await setUp(`(1, 'a', '2024-01-01 10:00'), (2, 'b', '2024-01-01 10:00')`)
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([0, 0])
      await from.sql(`insert into t values (3, 'c', '2024-01-01 10:00'); update t set v = 'a2' where id = 1`)
      expect((await job.ok()).written).toBe(2)
      expect(await held()).toEqual(['1|a', '1|a2', '2|b', '3|c'])
    })

    test('finds a row committed late within the lookback, but not beyond it', async () => {
      const { from, job, held } = await setUp(`(2, 'b', '2024-01-01 10:00:05')`)
      await from.sql(
        `insert into t values (1, 'edge', '2024-01-01 09:50:05'), (0, 'old', '2024-01-01 09:50:04.999999')`,
      )
      await job.ok()
      expect(await held()).toEqual(['1|edge', '2|b'])
    })

    test('takes rows with a NULL cursor, once', async () => {
      const { from, job, held } = await setUp(`(1, 'a', '2024-01-01'), (2, 'b', null)`)
      await from.sql(`insert into t values (3, 'c', null)`)
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
      expect(await held()).toEqual(['1|a', '2|b', '3|c'])
    })

    test('is not thrown by a row dated 2099', async () => {
      const { from, job, held } = await setUp(`(1, 'a', '2024-01-01'), (2, 'future', '2099-01-01')`)
      await from.sql(`insert into t values (3, 'c', '2024-06-01')`)
      expect((await job.ok()).written).toBe(1)
      expect(await held()).toEqual(['1|a', '2|future', '3|c'])
    })

    test('counts equal rows of a table with no key', async () => {
      const row = `(1, 'a', '2024-01-01')`
      const { from, job, held } = await setUp(`${row}, ${row}`, {}, 'create table t (id int, v text, at datetime)')
      await from.sql(`insert into t values ${row}`)
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
      expect(await held()).toEqual(['1|a', '1|a', '1|a'])
    })

    test('reloads an emptied target, and doubles nothing when its state is lost', async () => {
      const { to, job, held } = await setUp(`(1, 'a', '2020-01-01'), (2, 'b', '2024-01-01')`)
      await to.sql('delete from t')
      expect((await job.ok()).written).toBe(2)
      job.store.entries.clear()
      expect(await job.ok()).toMatchObject({ read: 2, written: 0 })
      expect(await held()).toEqual(['1|a', '2|b'])
    })

    test('upserts the latest row of each key, and does not swap them back', async () => {
      const rows = `(1, 'old', '2024-01-01 10:00'), (1, 'new', '2024-01-01 10:01'), (1, 'undated', null), (2, 'b', '2024-01-01 10:01')`
      const sink = { mode: 'upsert', tables: [{ source: 't', keys: ['id'] }] }
      const { from, job, held } = await setUp(rows, { sink }, 'create table t (id int, v text, at datetime)')
      expect((await job.ok()).written).toBe(0)
      await from.sql(`insert into t values (2, 'b3', '2024-02-01 10:01'), (2, 'b2', '2024-02-01 10:00')`)
      await job.ok()
      await job.ok()
      expect(await held()).toEqual(['1|new', '2|b3'])
      expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({ different: 0, extra: 0 })
    })

    test('reloads a range without moving the watermark; reset reads everything; adopt skips what is older', async () => {
      const { from, job, held } = await setUp(`(9, 'z', '2024-06-01')`)
      await from.sql(
        `insert into t values (1, 'jan', '2024-01-31 23:00'), (2, 'feb', '2024-02-01'), (3, 'dec', '2023-12-31')`,
      )
      expect((await job.ok({ kind: 'reload', from: '2024-01-01', through: '2024-01-31' })).written).toBe(1)
      expect(await job.fails({ kind: 'reload', from: 'yesterday' })).toContain(
        '"yesterday" is not a value of the cursor',
      )
      const standing = {
        watermark: '2024-06-01 00:00:00',
        readsFrom: '2024-05-31 23:50:00',
        canAdopt: false,
        unindexed: [],
      }
      expect(await job.cursors()).toMatchObject([standing])

      await job.ok({ kind: 'reset' })
      expect(await job.cursors()).toMatchObject([{ watermark: undefined, readsFrom: undefined, canAdopt: true }])
      await job.ok({ kind: 'adopt' })
      expect(await job.cursors()).toMatchObject([standing])
      await job.ok()
      expect(await held()).toEqual(['1|jan', '9|z'])

      await job.ok({ kind: 'reset' })
      await job.ok()
      expect(await held()).toEqual(['1|jan', '2|feb', '3|dec', '9|z'])
    })
  })
}

describeWith(['mariadb', 'postgres'], 'cursors', () => {
  test.each([
    ['date', `'2024-03-10'`, `'2024-03-09'`, `'2024-03-08'`],
    ['bigint unsigned', '18446744073709551615', '18446744073709550615', '18446744073709550614'],
    ['int', '5', '-995', '-996'],
  ])('a cursor of type %s looks back exactly as far as its default', async (type, top, within, beyond) => {
    const from = await scratch(
      'mariadb',
      `create table t (id int primary key, c ${type}); insert into t values (1, ${top})`,
    )
    const to = await scratch('postgres')
    const job = jobOf(from, to, { source: { cursor: 'c' } })
    await job.ok()
    await from.sql(`insert into t values (2, ${within}), (3, ${beyond})`)
    await job.ok()
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '2'])
    expect(await job.cursors()).toMatchObject([{ unindexed: ['source'] }])
  })

  test('may have another name in the target, and a changing constant doubles nothing', async () => {
    const from = await scratch('mariadb', `${EVENTS}; insert into t values (1, 'a', '2024-01-01')`)
    const to = await scratch('postgres')
    const options = (day: string) => ({
      ...BY_TIME,
      sink: {
        tables: [
          {
            source: 't',
            fields: [
              { source: 'id', target: 'id' },
              { source: 'at', target: 'changed' },
              { constant: day, target: 'loaded' },
            ],
          },
        ],
      },
    })
    const monday = jobOf(from, to, options('monday'))
    await monday.ok()
    await from.sql(`insert into t values (2, 'b', '2024-01-01')`)
    await jobOf(from, to, { ...options('tuesday'), store: monday.store }).ok()
    expect(await lines(to, 'select id, loaded from t order by id')).toEqual(['1|monday', '2|tuesday'])
  })

  test('a range reloaded into an emptied target does not hide the rows before it', async () => {
    const from = await scratch(
      'mariadb',
      `${EVENTS}; insert into t values (1, 'a', '2020-01-01'), (2, 'b', '2024-01-01')`,
    )
    const to = await scratch('postgres')
    const job = jobOf(from, to, BY_TIME)
    await job.ok()
    await to.sql('delete from t')
    await job.ok({ kind: 'reload', from: '2024-01-01' })
    await job.ok()
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '2'])
  })

  test('a missing or unfit cursor fails its table alone', async () => {
    const from = await scratch('mariadb', `${EVENTS}; create table bare (id int); create table wordy (at text)`)
    const to = await scratch('postgres')
    const errors = await jobOf(from, to, BY_TIME).fails()
    expect(errors).toContain('bare: The cursor "at" is not a column of "bare".')
    expect(errors).toContain('wordy: "at" (text) cannot be a cursor.')
    expect(await tableNames(to)).toEqual(['t'])
  })
})
