// Every type makes a table of its own, and each route copies them all in one run.
import { privateServer, type ScratchDatabase, type Server } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { columnTypes, errorsOf, isPostgres, MYSQL_FAMILY, scratch, SQL_SERVERS } from './support/databases.ts'
import { runSync, type SyncOptions } from './support/run.ts'
import { MYSQL_TYPES, POSTGRES_ONLY, POSTGRES_OWN_TYPES, POSTGRES_TYPES } from './support/type-cases.ts'
import type { TypeCase, Value } from './support/type-cases.ts'

type Cases = readonly Omit<TypeCase, 'becomes'>[]

const sqlOf = (value: Value) => (typeof value === 'string' ? `'${value}'` : value[0])
const ownText = (value: Value) => (typeof value === 'string' ? value : value[1])
const otherText = (value: Value) => (typeof value === 'string' ? value : (value[2] ?? value[1]))

/** `more` are further columns, which stay NULL. */
const tablesFor = (cases: Cases, more = '') =>
  cases.map(({ type }, i) => `create table t${i} (id int primary key, v ${type}${more});`).join('\n')
const rowsFor = (cases: Cases) =>
  cases
    .map(({ values }, i) => {
      const rows = [...values.map(sqlOf), 'null'].map((sql, id) => `(${id}, ${sql})`)
      return `insert into t${i} (id, v) values ${rows.join(', ')};`
    })
    .join('\n')

async function postgresWith(setUp = '') {
  const database = await scratch('postgres', setUp)
  await database.sql(`alter database ${database.database} set timezone = 'Pacific/Chatham'`)
  return database
}

async function copy(from: ScratchDatabase, to: ScratchDatabase, cases: Cases, options?: SyncOptions) {
  const { report } = await runSync(from, to, { settings: { timeZone: 'Asia/Kathmandu' }, ...options })
  expect(errorsOf(report).map((error) => error.replace(/^t(\d+)/, (_, i) => cases[Number(i)]!.type))).toEqual([])
}

async function expectValues(database: ScratchDatabase, cases: Cases, textOf: (value: Value) => string) {
  const selects = cases.map(
    ({ mysqlShows = 'v' }, i) => `select ${i}, ${isPostgres(database) ? 'v' : mysqlShows} from t${i} order by id;`,
  )
  const rows = Map.groupBy(await database.sql(selects.join('\n')), ([i]) => Number(i))
  expect(cases.map(({ type }, i) => [type, rows.get(i)?.map(([, value]) => value)])).toEqual(
    cases.map(({ type, values }) => [type, [...values.map(textOf), null]]),
  )
}

async function expectTypes(database: ScratchDatabase, cases: readonly TypeCase[], spell = (type: string) => type) {
  const types = new Map((await columnTypes(database)).map(([table, , type]) => [table, String(type)]))
  expect(cases.map(({ type }, i) => [type, types.get(`t${i}`)?.replace(/int\(\d+\)/, 'int')])).toEqual(
    cases.map(({ type, becomes }) => [type, spell(becomes)]),
  )
}

beforeAll(() => void vi.stubEnv('TZ', 'America/New_York'))
afterAll(() => void vi.unstubAllEnvs())

for (const name of MYSQL_FAMILY) {
  const sibling = name === 'mysql' ? 'mariadb' : 'mysql'
  const cases = MYSQL_TYPES.filter(({ only = name }) => only === name)

  describeWith(SQL_SERVERS, `every type, with ${name}`, () => {
    // The shared server is in UTC. This one keeps New York's time, and loads rows by the other of the two methods.
    let odd: Server
    beforeAll(async () => {
      odd = await privateServer(name)
      return () => odd.down()
    })
    const oddDatabase = (setUp = '') => scratch(odd, `set global local_infile = ${name === 'mysql' ? 1 : 0}; ${setUp}`)

    test('goes to Postgres, and back into its own tables by LOAD DATA and by INSERT', async () => {
      const [source, postgres] = await Promise.all([oddDatabase(tablesFor(cases) + rowsFor(cases)), postgresWith()])
      expect(await source.sql(`set time_zone = default; select from_unixtime(86400)`)).toEqual([
        ['1970-01-01 19:00:00'],
      ])
      await copy(source, postgres, cases)
      await expectValues(postgres, cases, otherText)
      await expectTypes(postgres, cases)

      await copy(postgres, source, cases, { sink: { mode: 'overwrite' } })
      await expectValues(source, cases, ownText)
      const shared = await scratch(name, tablesFor(cases))
      await copy(postgres, shared, cases)
      await expectValues(shared, cases, ownText)
    })

    test(`goes into created tables on ${name} and ${sibling}, and is upserted through staging`, async () => {
      const source = await scratch(name, tablesFor(cases) + rowsFor(cases))
      const [same, other] = await Promise.all([oddDatabase(), scratch(sibling)])
      await copy(source, other, cases)
      await expectValues(other, cases, ownText)
      await copy(source, same, cases)
      await expectValues(same, cases, ownText)

      await same.sql(cases.map((_, i) => `update t${i} set v = null; delete from t${i} where id = 0;`).join('\n'))
      await copy(source, same, cases, { sink: { mode: 'upsert' } })
      await expectValues(same, cases, ownText)
    })

    test('comes from Postgres, and goes back into its own tables', async () => {
      const all = POSTGRES_TYPES
      const setUp = POSTGRES_OWN_TYPES + tablesFor(all) + rowsFor(all)
      const [postgres, target] = await Promise.all([postgresWith(setUp), oddDatabase()])
      await copy(postgres, target, all)
      await expectValues(target, all, otherText)
      await expectTypes(target, all, (type) => (type === 'json' && name === 'mariadb' ? 'longtext' : type))

      await copy(target, postgres, all, { sink: { mode: 'overwrite' } })
      await expectValues(postgres, all, ownText)
    })
  })
}

describeWith(['postgres'], 'every type, between Postgres databases', () => {
  const cases = [...POSTGRES_TYPES, ...POSTGRES_ONLY]

  test('goes into created tables', async () => {
    const source = await postgresWith(POSTGRES_OWN_TYPES + tablesFor(cases) + rowsFor(cases))
    // Without the source's own types, their columns take the nearest built-in ones.
    const target = await postgresWith()
    await copy(source, target, cases)
    await expectValues(target, cases, ownText)
  })

  test('is upserted as text, which one unusual column makes a whole table use', async () => {
    const tables = POSTGRES_OWN_TYPES + tablesFor(cases, ', unusual inet')
    const [source, target] = await Promise.all([postgresWith(tables + rowsFor(cases)), postgresWith(tables)])
    await copy(source, target, cases, { sink: { mode: 'upsert' } })
    await expectValues(target, cases, ownText)
  })
})
