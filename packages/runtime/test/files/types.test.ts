// Every type of each database goes to files, and from them back into tables like its own.
import type { ScratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { isPostgres, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { MYSQL_TYPES, POSTGRES_OWN_TYPES, POSTGRES_TYPES, type TypeCase } from '../support/type-cases.ts'
import { at, folderWith, stored } from './support.ts'

beforeAll(() => void vi.stubEnv('TZ', 'America/New_York'))
afterAll(() => void vi.unstubAllEnvs())

const CASES = { mariadb: MYSQL_TYPES.filter(({ only }) => only !== 'mysql'), postgres: POSTGRES_TYPES }
const settings = { timeZone: 'Asia/Kathmandu' }

/** Only CSV holds all of these: NaN as a decimal, infinite dates, arrays with a shape, and JSON's null beside NULL. */
function withoutOutliers(one: TypeCase): TypeCase {
  const isOutlier = (value: unknown) => /NaN|infinity|\{\{|\[\d+:\d+]|^null$/i.test(String(value))
  return /^(?:float|real|double)[^[]*$/.test(one.type)
    ? one
    : { ...one, values: one.values.filter((value) => !isOutlier(value)) }
}

/** One wide table, since each table costs a commit. */
const tableFor = (cases: readonly TypeCase[]) =>
  `create table t (id int primary key, ${cases.map(({ type }, i) => `c${i} ${type}`).join()});`

function rowsFor(cases: readonly TypeCase[]) {
  const length = Math.max(...cases.map(({ values }) => values.length)) + 1
  const sqlAt = ({ values }: TypeCase, row: number) =>
    typeof values[row] === 'string' ? `'${values[row]}'` : (values[row]?.[0] ?? 'null')
  return Array.from(
    { length },
    (_, row) => `insert into t values (${row}, ${cases.map((one) => sqlAt(one, row)).join()});`,
  ).join('\n')
}

async function valuesIn(database: ScratchDatabase, cases: readonly TypeCase[]) {
  const shown = cases.map(({ mysqlShows = 'v' }, i) =>
    (isPostgres(database) ? 'v' : mysqlShows).replace(/\bv\b/, `c${i}`),
  )
  const rows = await database.sql(`select ${shown.join()} from t order by id`)
  return cases.map(({ type }, i) => [type, rows.map((row) => row[i])])
}

describeWith(['mariadb', 'postgres', 'pyarrow'], 'every type', () => {
  test.for([
    ['mariadb', ['parquet', 'orc', 'arrow', 'jsonl']],
    ['mariadb', ['csv']],
    ['postgres', ['parquet', 'orc', 'arrow', 'jsonl']],
    ['postgres', ['csv']],
  ] as const)('of %s comes back unchanged from %j', async ([server, formats]) => {
    const cases = formats[0] === 'csv' ? CASES[server] : CASES[server].map(withoutOutliers)
    const table = (server === 'postgres' ? POSTGRES_OWN_TYPES : '') + tableFor(cases)
    const [source, target] = [await scratch(server, table + rowsFor(cases)), await scratch(server, table)]
    const expected = await valuesIn(source, cases)
    for (const format of formats) {
      const folder = await folderWith()
      const job = jobOf(source, folder, { sink: { options: { format } }, settings })
      await job.ok()
      await job.ok({ kind: 'verify' })
      await synced(folder, target, { sink: { mode: 'overwrite' }, settings })
      expect(await valuesIn(target, cases), format).toEqual(expected)
    }
  })

  test('long fractions keep every digit, as pyarrow reads them', async () => {
    const values = ['0.333333333333333333333333333333', '12345678901234567890.000000000000000001']
    const source = await scratch(
      'postgres',
      `create table t (id int, a numeric, b numeric(38, 18)); insert into t values (1, ${values.join()})`,
    )
    const to = await folderWith()
    await synced(source, at(to, 't.parquet'))
    expect(await stored(to, 't.parquet')).toEqual([`1|${values.join('|')}`])
  })

  test('infinite values stay in text, through partitions and files of a set size', async () => {
    const source = await scratch(
      'postgres',
      `create table t (id int, at timestamp, part int);
      insert into t select n, case when n % 3 = 0 then 'infinity' else timestamp '2024-01-01' end, n % 7 from generate_series(1, 42) n`,
    )
    const to = await folderWith()
    await synced(source, to, { sink: { partitions: [{ name: 'part' }], options: { format: 'csv', rowsPerFile: 4 } } })
    const rowOf = (n: number) => `${n}|${n % 3 === 0 ? 'infinity' : '2024-01-01 00:00:00'}|${n % 7}`
    expect(await stored(to, 't')).toEqual(Array.from({ length: 42 }, (_, i) => rowOf(i + 1)))
  })
})
