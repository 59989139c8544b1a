// Work other than a first copy. Each scenario sets up its tables once, then gives trials.
import { assertContents, checksums } from './checksum.ts'
import { measure } from './measure.ts'
import { tableSql } from './shapes.ts'
import { generateRows } from './source.ts'
import { clientCommand } from './tools/floor.ts'
import { joinTrials, rowWiseTrials } from './transform-scenarios.ts'
import type { Stage, Trial } from './trial.ts'
import type { Copy, Measurement } from './work.ts'

const CURSOR = 'updated'

async function generated({ shape, scratch }: Stage, tables: readonly string[], rows: number): Promise<Copy> {
  const work = { shape, tables, source: await scratch('mysql'), target: await scratch('postgres') }
  await generateRows(work.source, work, rows)
  return work
}

async function check(work: Copy): Promise<void> {
  const [expected, found] = await Promise.all(
    [work.source, work.target].map((end) => checksums(end, work, { unkeyed: true })),
  )
  if (expected!.join() !== found!.join())
    throw new Error(`Wrong contents. Expected ${expected![0]}; found ${found![0]}.`)
}

/** Loads the tables by an indexed cursor, and gives a trial that then finds nothing new. */
async function quietTrial(stage: Stage, label: string, count: number, rows: number, cursor: string): Promise<Trial> {
  const tables = Array.from({ length: count }, (_, at) => `t${at + 1}`)
  const columns = stage.shape.columns.filter(({ name }) => name !== CURSOR)
  const shape = { ...stage.shape, columns: [...columns, { name: CURSOR, type: 'datetime(6)', value: cursor }] }
  const work = { ...(await generated({ ...stage, shape }, tables, rows)), cursor: CURSOR }
  await work.source.sql(tables.map((table) => `create index by_cursor on ${table} (${CURSOR});`).join('\n'))
  await stage.session.copy(work)
  await work.target.sql('vacuum (analyze)')
  return { label, run: () => stage.session.copy(work), check: () => check(work) }
}

const EACH_SECOND = `'2020-01-01' + interval seq second`

async function copyTrial({ session }: Stage, work: Copy): Promise<Trial> {
  const expected = await checksums(work.source, work)
  return {
    label: 'copy into a new table',
    async run() {
      await work.target.sql('drop table if exists t; checkpoint')
      const measurement = await session.copy(work)
      await assertContents(work.target, work, expected)
      return measurement
    },
  }
}

/** Leaves `t` with every second row, each with another value, so that an upsert updates half and inserts half. */
async function makeStale({ shape, target }: Copy): Promise<void> {
  const { create, finish } = tableSql(shape, 'postgres', 't')
  const changed = shape.columns[2]!.name
  await target.sql(`drop table if exists t; ${create} insert into t select * from fresh where id % 2 = 0;
                    update t set ${changed} = null; ${finish} vacuum (full, analyze) t; checkpoint`)
}

export const SCENARIOS = {
  incremental: {
    rows: 10_000_000,
    trials: async (stage) => [
      await quietTrial(stage, 'nothing new in 10,000 rows', 1, 10_000, EACH_SECOND),
      await quietTrial(stage, `nothing new in ${stage.rows.toLocaleString('en')} rows`, 1, stage.rows, EACH_SECOND),
      await quietTrial(stage, 'nothing new in 100 tables of 10,000', 100, 10_000, EACH_SECOND),
      await quietTrial(stage, 'nothing new in 1,000,000 rows with one cursor value', 1, 1_000_000, `'2020-01-01'`),
    ],
  },
  verify: {
    rows: 1_000_000,
    async trials(stage) {
      const work = await generated(stage, ['t'], stage.rows)
      return [
        await copyTrial(stage, work),
        { label: 'verify', run: () => stage.session.copy({ ...work, verify: true }) },
      ]
    },
  },
  upsert: {
    rows: 1_000_000,
    async trials(stage) {
      const work = await generated(stage, ['t'], stage.rows)
      const copy = await copyTrial(stage, work)
      await copy.run()
      await work.target.sql('create unlogged table fresh as select * from t; analyze fresh')
      const changes = work.shape.columns.slice(1).map(({ name }) => `${name} = excluded.${name}`)
      const own = `insert into t select * from fresh on conflict (id) do update set ${changes.join(', ')}`
      const onStale = (label: string, upsert: () => Promise<Measurement>): Trial => ({
        label,
        async run() {
          await makeStale(work)
          const measurement = await upsert()
          await check(work)
          return measurement
        },
      })
      return [
        copy,
        onStale('Postgres’s own INSERT … ON CONFLICT', () => measure(clientCommand(work.target, [own]))),
        onStale('upsert', () => stage.session.copy({ ...work, mode: 'upsert' })),
      ]
    },
  },
  transform: { rows: 1_000_000, hasSteps: true, trials: rowWiseTrials },
  join: { rows: 3_000_000, hasSteps: true, trials: joinTrials },
} satisfies Record<string, { readonly rows: number; readonly hasSteps?: true; trials(stage: Stage): Promise<Trial[]> }>

export type ScenarioName = keyof typeof SCENARIOS

export function isScenario(name: string): name is ScenarioName {
  return Object.hasOwn(SCENARIOS, name)
}
