// Jobs with transforms. MariaDB works out what each should give, and every run is checked against that.
import type { ScratchDatabase } from '@penstock/testing'
import { assertContents, checksums } from './checksum.ts'
import { emptyEnd, isDatabase, type End, type Kind } from './ends.ts'
import { SHAPES, type Column, type Shape } from './shapes.ts'
import { generateRows, sourceOf } from './source.ts'
import type { Stage, Trial } from './trial.ts'
import type { Step } from './work.ts'

const ORDERS = SHAPES.orders

interface Job {
  readonly label: string
  readonly source: End
  readonly to: Kind
  readonly tables: readonly string[]
  readonly steps: readonly Step[]
  /** Of the result. Each `value` is an expression over `from`. */
  readonly columns: readonly Column[]
  readonly from: string
}

const passed = (table: string, prefix = ''): Column[] =>
  ORDERS.columns.map(({ name, type }) => ({ name: prefix + name, type, value: `${table}.${name}` }))

async function trialOf({ session }: Stage, generated: ScratchDatabase, job: Job): Promise<Trial> {
  const { label, source, to, tables, steps, columns, from } = job
  const shape: Shape = { columns }
  const result = { shape, tables: ['t'] }
  const query = `(select ${columns.map(({ name, value }) => `${value} as ${name}`).join(', ')} from ${from}) as t`
  const [line] = await checksums(generated, { shape, tables: [query] }, { unkeyed: true })
  const expected = line!.replace(query, 't').replace('key ()', to === 'postgres' ? 'key (id)' : 'key ()')
  return {
    label,
    async run() {
      const target = await emptyEnd(to)
      try {
        if (isDatabase(target)) await target.sql('checkpoint')
        const measurement = await session.copy({ shape, source, target, tables, steps })
        await assertContents(target, result, [expected])
        return measurement
      } finally {
        await target.drop()
      }
    },
  }
}

/** It keeps 98 rows in 100, so that the job saves little by writing fewer. */
const CONDITION = 'qty > 0'
const COMPUTED: readonly Column[] = [
  { name: 'total', type: 'decimal(18,2)', value: 'price * qty' },
  { name: 'label', type: 'varchar(40)', value: "concat(lower(code), '-', status)" },
  { name: 'created_year', type: 'int', value: 'year(created)' },
]

export async function rowWiseTrials(stage: Stage): Promise<Trial[]> {
  const tables = ['t']
  const generated = await stage.scratch('mysql')
  await generateRows(generated, { shape: ORDERS, tables }, stage.rows)
  const parquet = await sourceOf('parquet', generated, { shape: ORDERS, tables }, stage.cleanup)
  const steps: Step[] = [
    { transform: 'filter', options: { condition: CONDITION } },
    { transform: 'compute', options: { columns: COMPUTED.map(({ name, value }) => ({ name, expression: value })) } },
  ]
  const routes = [
    { route: 'MariaDB to Postgres', source: generated, to: 'postgres' },
    { route: 'Parquet to Parquet', source: parquet, to: 'parquet' },
  ] as const
  const trials: Trial[] = []
  for (const { route, ...ends } of routes) {
    const plain: Job = { ...ends, label: route, tables, steps: [], columns: passed('t'), from: 't' }
    const columns = [...plain.columns, ...COMPUTED]
    const label = `${route}, with a filter and three computed columns`
    trials.push(
      await trialOf(stage, generated, plain),
      await trialOf(stage, generated, { ...plain, label, steps, columns, from: `t where ${CONDITION}` }),
    )
  }
  return trials
}

/** Each row of `t` has one match in `u`, far from that of the row before, so no part of `u` can be let go early. */
export async function joinTrials(stage: Stage): Promise<Trial[]> {
  const { rows } = stage
  const scattered = (column: Column): Column =>
    column.name === 'customer' ? { ...column, value: `${rows + 1} + crc32(seq) % ${rows}` } : column
  const tables = ['t', 'u']
  const generated = await stage.scratch('mysql')
  await generateRows(generated, { shape: { ...ORDERS, columns: ORDERS.columns.map(scattered) }, tables }, rows)
  const job: Job = {
    label: 'two such tables joined, MariaDB to Parquet',
    source: generated,
    to: 'parquet',
    tables,
    steps: [{ transform: 'join', options: { on: [{ left: 'customer', right: 'id' }] } }],
    columns: [...passed('t'), ...passed('u', 'u_').slice(1)],
    from: 't left join u on t.customer = u.id',
  }
  return [await trialOf(stage, generated, job)]
}
