// Union and table merge: one table after the other, with columns matched by name.
import {
  findByName,
  MAX_COLUMNS,
  nullColumn,
  rowsWhere,
  rowTexts,
  say,
  takeColumn,
  takeRows,
  textColumn,
  type Batch,
  type ColumnSchema,
  type LogicalType,
  type TableSchema,
} from '@penstock/core'
import { commonType } from '../common-type.ts'
import { adopted, madeColumn, originOf, plainTable } from '../derive.ts'
import { fault, nameTaken } from '../faults.ts'
import { castExactly } from '../rows/values.ts'
import type { Outputs, Reading, Step } from '../step.ts'

type Uniting = Step<'union' | 'table-merge'>

/** Short enough for any key. */
const ORIGIN_LENGTH = 255

interface United {
  readonly name: string
  /** By the place of the input. */
  readonly sources: (ColumnSchema | undefined)[]
}

function matchColumns(tables: readonly TableSchema[]): United[] {
  const united: United[] = []
  for (const [place, { columns }] of tables.entries()) {
    const names = new Set(columns.map(({ name }) => name))
    const byName = new Map(united.map((own) => [own.name, own]))
    // Letter case is overlooked only for a column that the table does not also have under its exact name.
    const spare = united.filter(({ name }) => !names.has(name))
    for (const column of columns) {
      let match = byName.get(column.name) ?? findByName(spare, column.name)
      if (!match || match.sources[place])
        united.push((match = { name: column.name, sources: tables.map(() => undefined) }))
      match.sources[place] = column
    }
  }
  return united
}

function unitedColumn(step: Uniting, { name, sources }: United, tables: readonly TableSchema[]): ColumnSchema {
  const given = sources.flatMap((column, place) => (column ? adopted(column, tables[place]!, tables[0]!) : []))
  const nullable = sources.some((column) => column?.nullable ?? true)
  const origin = given.some(({ recipe, varies }) => recipe ?? varies) ? originOf(step, {}, given) : {}
  const spelling = ({ type, nativeType, collation, madeType }: ColumnSchema): string =>
    JSON.stringify([type, nativeType, collation, madeType])
  if (new Set(given.map(spelling)).size === 1) return { ...given[0]!, name, nullable, ...origin }
  const type = given.map((column) => column.type).reduce((a, b): LogicalType => commonType(a, b) ?? { kind: 'text' })
  const outliers = [...new Set(given.flatMap(({ limits }) => limits?.outliers ?? []))]
  const { comment } = given[0]!
  return {
    ...madeColumn(name, type, nullable, origin),
    ...(comment && { comment }),
    ...(outliers.length > 0 && type.kind !== 'text' && { limits: { outliers } }),
  }
}

/** The key that every table has, which with the column of origins is a key of the whole. */
function sharedKey(united: readonly United[], tables: readonly TableSchema[]): string[] {
  const keys = tables.map(({ primaryKey }, place) =>
    primaryKey.map((name) => united.find(({ sources }) => sources[place]?.name === name)!.name),
  )
  return new Set(keys.map((key) => JSON.stringify(key.toSorted()))).size === 1 ? keys[0]! : []
}

async function* rowsOfInput(
  step: Uniting,
  place: number,
  wanted: readonly { column: ColumnSchema; source?: ColumnSchema }[],
  reading: Reading,
): AsyncGenerator<Batch> {
  const { name: origin, table } = step.inputs[place]!
  const names = wanted.flatMap(({ source }) => source?.name ?? [])
  const asked = names.length > 0 ? [...new Set(names)] : [table.schema.columns[0]!.name]
  for await (const batch of reading.rowsOf(place, asked)) {
    const { length, kinds } = batch
    const refused = new Set<number>()
    const columns = wanted.map(({ column: { name, type }, source }) => {
      if (name === step.options.originColumn) return takeColumn(textColumn([origin], type), new Int32Array(length))
      if (!source) return nullColumn(type, length)
      const values = batch.columns[asked.indexOf(source.name)]!
      if (JSON.stringify(source.type) === JSON.stringify(type)) return values
      return castExactly(values, type, step, (row, reason) => {
        if (refused.has(row)) return
        refused.add(row)
        const texts = rowTexts(batch, [row])[0]!
        reading.fail({
          node: step.node.id,
          column: name,
          reason: reason(),
          values: Object.fromEntries(asked.map((own, i) => [own, texts[i]!])),
        })
      })
    })
    const made = { length, columns, ...(kinds && { kinds }) }
    yield refused.size === 0
      ? made
      : takeRows(
          made,
          rowsWhere(length, (row) => !refused.has(row)),
        )
  }
}

export function union(step: Uniting): Outputs {
  const { name, originColumn } = step.options
  const tables = step.inputs.map(({ table }) => table.schema)
  const united = matchColumns(tables)
  if (united.length > MAX_COLUMNS) {
    const message = say(
      `Together these tables have more than ${MAX_COLUMNS} columns.`,
      `这些表的字段合计超过了 ${MAX_COLUMNS} 个。`,
    )
    throw fault(step, [], message, say('Unite only tables that are alike.', '请只合并结构相近的表。'))
  }
  const columns = united.map((own) => unitedColumn(step, own, tables))
  const origins = step.inputs.map((input) => input.name)
  let primaryKey: string[] = []
  if (originColumn !== undefined) {
    if (columns.some((column) => column.name === originColumn)) throw nameTaken(step, ['originColumn'], originColumn)
    const length = Math.max(ORIGIN_LENGTH, ...origins.map((origin) => origin.length))
    columns.push(madeColumn(originColumn, { kind: 'text', length }, false, originOf(step, {}, [])))
    const key = new Set(origins).size === origins.length ? sharedKey(united, tables) : []
    primaryKey = key.length > 0 ? [originColumn, ...key] : []
  }
  const estimates = tables.map(({ estimatedRows }) => estimatedRows ?? Number.NaN).reduce((a, b) => a + b)
  const schema = {
    ...plainTable(tables[0]!, columns),
    ...(name && { name, plainName: undefined }),
    primaryKey,
    estimatedRows: estimates || undefined,
  }
  const places = new Map(columns.map((column, i) => [column.name, i]))
  async function* read(names: readonly string[], reading: Reading): AsyncGenerator<Batch> {
    for (const place of tables.keys()) {
      const entry = (i: number): { column: ColumnSchema; source?: ColumnSchema } => ({
        column: columns[i]!,
        source: united[i]?.sources[place],
      })
      const wanted = names.map((own) => entry(places.get(own)!))
      // Only bytes that become text can fail, and the rows must not depend on whether they are asked for.
      const risky = columns
        .map((_, i) => entry(i))
        .filter(({ column, source }) => source?.type.kind === 'binary' && column.type.kind === 'text')
      for await (const batch of rowsOfInput(step, place, [...wanted, ...risky], reading))
        yield { ...batch, columns: batch.columns.slice(0, wanted.length) }
    }
  }
  return { out: { schema, carried: new Map(), read } }
}
