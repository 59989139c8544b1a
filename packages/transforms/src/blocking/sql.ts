// Free SQL: one SELECT over the incoming tables, under their own names.
import { isDeepStrictEqual } from 'node:util'
import {
  nullColumn,
  PenstockError,
  say,
  typeText,
  type Batch,
  type ColumnSchema,
  type LogicalType,
  type TableSchema,
  type TimeZone,
} from '@penstock/core'
import { SqlError, type ResultColumn, type SqlTable, type SyntaxNode, type ValueType } from '@penstock/duckdb'
import { adopted, madeColumn, originOf, plainTable, renamed } from '../derive.ts'
import { checkQueryCasts } from '../expression/implicit-casts.ts'
import { zeroDateRows } from '../expression/operands.ts'
import { fault } from '../faults.ts'
import type { Outputs, Planner, Reading, Step } from '../step.ts'
import { asCarried, asOperand, type Form } from './forms.ts'
import { InputTable } from './input-table.ts'
import { lineageOf, type Lineage } from './lineage.ts'
import { withTables } from './query.ts'

interface Source {
  /** In the query. */
  readonly name: string
  readonly table: TableSchema
  readonly column: ColumnSchema
}

/** DuckDB's types that have a more useful equal than the text that would hold them all. A value beyond it is an error. */
const USEFUL: Readonly<Record<string, LogicalType>> = {
  HUGEINT: { kind: 'decimal', precision: 38, scale: 0 },
  INTERVAL: { kind: 'duration', precision: 6 },
}
const ZERO_DATE = say(
  'The query looks at this column, and SQL has no all-zero date. To make it NULL, put a cast before the query, with onFailure: null.',
  '查询用到了此字段的值，而 SQL 中没有全零日期。如需将其变为 NULL，请在查询前加一个类型转换，并设置 onFailure: null。',
)
const UNREAD: LogicalType = { kind: 'boolean' }

/** SQL cannot tell `a` from `A`, so a name that was taken gets a number, as in `A_1`. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names.map((name) => name.toLowerCase()))
  const seen = new Set<string>()
  return names.map((name) => {
    let own = name
    for (let n = 1; seen.has(own.toLowerCase()) || (own !== name && taken.has(own.toLowerCase())); n++)
      own = `${name}_${n}`
    seen.add(own.toLowerCase())
    return own
  })
}

const areAlike = (a: Source, b: Source): boolean => isDeepStrictEqual(a.column.type, b.column.type)

/** A query gives back the column that it sorts or filters by, so a zero date that it saw as NULL would be lost. */
function asExamined(column: ColumnSchema, zone: TimeZone): Form {
  const { type, prepare } = asOperand(column, zone)
  return {
    type,
    prepare(values, refuse) {
      for (const row of zeroDateRows(values)) refuse(row, ZERO_DATE, column.name)
      return prepare!(values, refuse)
    },
  }
}

function sourcesOf({ inputs }: Step<'sql'>): Map<string, Source[]> {
  const tableNames = distinctNames(inputs.map(({ name }) => name))
  return new Map(
    inputs.map(({ table: { schema: table } }, place) => {
      const names = distinctNames(table.columns.map(({ name }) => name))
      return [tableNames[place]!, table.columns.map((column, i) => ({ name: names[i]!, table, column }))]
    }),
  )
}

function read(
  step: Step<'sql'>,
  sources: ReadonlyMap<string, readonly Source[]>,
  lineage: Lineage<Source>,
  results: readonly ValueType[],
  places: readonly number[],
  reading: Reading,
): AsyncIterable<Batch> {
  const tables = [...sources].flatMap(([name, columns], place) => {
    if (!lineage.tables.has(name)) return []
    const table = new InputTable(step, place, name)
    // A column that is not read keeps its place, as NULLs that are made beside one that is.
    const beside = (columns.find((source) => lineage.read.has(source)) ?? columns[0]!).column.name
    const unread: Form = { type: UNREAD, prepare: ({ length }) => nullColumn(UNREAD, length) }
    for (const source of columns) {
      const { column } = source
      if (!lineage.read.has(source)) table.add(beside, unread, source.name)
      else
        table.add(
          column.name,
          lineage.examined.has(source) ? asExamined(column, step.zone) : asCarried(column),
          source.name,
        )
    }
    return [table]
  })
  return withTables(step, tables, reading, async function* (session) {
    try {
      for await (const { length, columns } of session.query(step.options.query, results))
        yield { length, columns: places.map((place) => columns[place]!) }
    } catch (error) {
      throw placed(step, error)
    }
  })
}

async function plan(step: Step<'sql'>): Promise<Outputs> {
  const { query, name } = step.options
  const duck = await step.duck()
  const sources = sourcesOf(step)
  const tables = [...sources].map(([table, columns]): SqlTable => ({
    name: table,
    fields: columns.map((source) => ({ name: source.name, type: asOperand(source.column, step.zone).type })),
  }))
  const described = await duck.describe(query, tables)
  const [root] = ((await duck.plan(query, tables)).plans ?? []) as SyntaxNode[]
  const all = new Set([...sources.values()].flat())
  const unknown = { tables: new Set(sources.keys()), read: all, examined: all, results: [] }
  const lineage: Lineage<Source> = root
    ? lineageOf(root, (table, place) => sources.get(table)?.[place], areAlike)
    : unknown
  const tree = await duck.parse(query)
  await checkQueryCasts(step, duck, tree, tables)
  const varies = await duck.varies(tree)
  const first = step.inputs[0]!.table.schema
  const names = distinctNames(described.map((result) => result.name))

  const resultOf = (result: ResultColumn, place: number): ValueType & { column: ColumnSchema } => {
    const held = lineage.results[place] ?? []
    const [source] = held
    const carried = source !== undefined && !lineage.examined.has(source)
    const type = source
      ? (carried ? source.column : asOperand(source.column, step.zone)).type
      : (USEFUL[result.sqlType] ?? result.type)
    if (source && held.length === 1 && typeText(type) === typeText(source.column.type)) {
      return {
        type,
        carried,
        column: { ...renamed(adopted(source.column, source.table, first), names[place]!), nullable: true },
      }
    }
    const origin = originOf(
      step,
      { query, place },
      [...lineage.read].map(({ column }) => column),
    )
    const column = madeColumn(names[place]!, type, true, { ...origin, ...(varies && { varies }) })
    // Sinks prepare for a zero date by this.
    const outliers = [...new Set(held.flatMap((each) => each.column.limits?.outliers ?? []))]
    return { type, carried, column: carried && outliers.length > 0 ? { ...column, limits: { outliers } } : column }
  }
  const results = described.map(resultOf)
  const schema = {
    ...plainTable(
      first,
      results.map(({ column }) => column),
    ),
    ...(name && { name, plainName: undefined }),
  }
  return {
    out: {
      schema,
      carried: new Map(),
      read: (asked, reading) =>
        read(
          step,
          sources,
          lineage,
          results,
          asked.map((each) => names.indexOf(each)),
          reading,
        ),
    },
  }
}

function placed(step: Step<'sql'>, error: unknown): unknown {
  if (!(error instanceof SqlError)) return error
  const mend = say(
    'Correct the query. TRY(…) gives NULL where a value fails.',
    '请修改查询；TRY(…) 可在某个值出错时返回 NULL。',
  )
  const { problem } = fault(
    step,
    ['query'],
    error.problem.message,
    error.problem.remedy ?? (error.isAboutValue ? mend : undefined),
    error,
  )
  return PenstockError.from({ ...problem, code: error.problem.code })
}

export const sql: Planner<'sql'> = (step) =>
  plan(step).catch((error: unknown) => {
    throw placed(step, error)
  })
