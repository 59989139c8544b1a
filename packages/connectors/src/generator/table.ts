// One table's options, checked and made ready to give rows.
import {
  columnBytes,
  parseTypeText,
  PenstockError,
  repeatedNames,
  ROW_KINDS,
  say,
  takeColumn,
  textsOf,
  typeText,
} from '@penstock/core'
import type { Batch, ColumnSchema, LogicalType } from '@penstock/core'
import { fault, literalColumn } from './literals.ts'
import { MAX_ROW_BYTES, recipeFor, rowNumbers, tooWide, type Recipe } from './makers.ts'
import type { ColumnRule, GeneratorTableOptions, Literal } from './manifest.ts'
import { seedFor } from './random.ts'

const USUAL_ROW_COUNT = 100
const BATCH_BYTES = 1 << 20
const MAX_BATCH_ROWS = 32_768

export type Definition = GeneratorTableOptions & { readonly columns: readonly ColumnRule[] }

type Typed = Omit<ColumnRule, 'type'> & { readonly type: LogicalType }

function within<Result>(name: string, work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof PenstockError)) throw error
    const { message, remedy } = error.problem
    throw new PenstockError('invalid', say(`Column "${name}": ${message.en}`, `字段“${name}”：${message.zh}`), remedy)
  }
}

function firstOf({ kind }: LogicalType): string | undefined {
  if (kind === 'date' || kind === 'timestamp' || kind === 'instant') return '2020-01-01'
  if (kind === 'time' || kind === 'duration') return '00:00:00'
  return ['int', 'decimal', 'numeric', 'float', 'text'].includes(kind) ? '1' : undefined
}

/** Chance would repeat a key, so one of its columns counts, unless one is unique already. */
function withUniqueKey(columns: readonly Typed[]): readonly Typed[] {
  const keys = columns.filter(({ key }) => key)
  const isUnique = ({ start, type, choices }: Typed): boolean =>
    start !== undefined || (type.kind === 'uuid' && !choices)
  if (keys.length === 0 || keys.some(isUnique)) return columns
  const counter = keys.find(
    (key) => firstOf(key.type) && (key.choices ?? key.min ?? key.max ?? key.length) === undefined,
  )
  if (counter)
    return columns.map((column) => (column === counter ? { ...column, start: firstOf(column.type) } : column))
  throw fault('Random values would repeat the key.', '随机值会导致主键重复。', [
    'Give a key column a start, so that it counts, or make it a uuid.',
    '请为某个主键字段设置序列起始值（start），或将其类型改为 uuid。',
  ])
}

export class GeneratedTable {
  readonly columns: readonly ColumnSchema[]
  readonly primaryKey: readonly string[]
  readonly rowCount: number
  /** Of literal rows, where some are not inserts. */
  readonly kinds: Uint8Array | undefined
  readonly #recipes: ReadonlyMap<string, Recipe>

  constructor(name: string, definition: Definition) {
    const columns = definition.columns.map((column) => ({ ...column, type: parseTypeText(column.type)! }))
    const [twice] = repeatedNames(columns.map((column) => column.name))
    if (twice !== undefined) throw fault(`Two columns are called "${twice}".`, `有两个字段都叫“${twice}”。`)
    const rows = definition.rows?.map((row) => (Array.isArray(row) ? { kind: 'insert' as const, values: row } : row))
    const kinds = Uint8Array.from(rows ?? [], ({ kind }) => ROW_KINDS.indexOf(kind))
    this.kinds = kinds.some(Boolean) ? kinds : undefined
    this.rowCount = rows?.length === 0 ? 0 : (definition.rowCount ?? rows?.length ?? USUAL_ROW_COUNT)
    this.primaryKey = columns.filter(({ key }) => key).map((column) => column.name)
    const recipes = rows
      ? this.#literal(
          columns,
          rows.map(({ values }) => values),
        )
      : this.#random(columns, seedFor(definition.seed ?? 0, name), definition.defaults ?? [])
    if (recipes.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_ROW_BYTES) throw tooWide()
    this.#recipes = new Map(columns.map((column, i) => [column.name, recipes[i]!]))
    this.columns = columns.map(({ name: own, type, key, comment }, i) => {
      if (key && recipes[i]!.nullable) throw fault(`The key "${own}" cannot be NULL.`, `主键“${own}”不能为 NULL。`)
      return { name: own, type, nativeType: typeText(type), nullable: !key, ...(comment && { comment }) }
    })
    if (rows && !this.kinds && this.primaryKey.length > 0) this.#refuseRepeatedKeys(rows.length)
  }

  *batches(names: readonly string[], from: number, below: number): Generator<Batch> {
    const recipes = names.map((name) => this.#recipes.get(name)!)
    const bytes = recipes.reduce((sum, recipe) => sum + recipe.bytes, 1)
    const step = Math.min(MAX_BATCH_ROWS, Math.ceil(BATCH_BYTES / bytes))
    const { kinds } = this
    for (let at = from; at < below; at += step) {
      const rows = rowNumbers(at, Math.min(below, at + step))
      yield {
        length: rows.length,
        columns: recipes.map(({ make }) => make(rows)),
        ...(kinds && { kinds: Uint8Array.from(rows, (row) => kinds[row % kinds.length]!) }),
      }
    }
  }

  #random(columns: readonly Typed[], seed: number, defaults: NonNullable<Definition['defaults']>): Recipe[] {
    return withUniqueKey(columns).map(({ name, type, key, comment: _, ...rule }) =>
      within(name, () => {
        const table = { rowCount: this.rowCount, defaults: key && type.kind === 'uuid' ? [] : defaults }
        return recipeFor(type, { ...(key && { nulls: 0 }), ...rule }, seedFor(seed, name), table)
      }),
    )
  }

  #literal(columns: readonly Typed[], rows: readonly (readonly Literal[])[]): Recipe[] {
    const ragged = rows.findIndex((row) => row.length !== columns.length)
    if (ragged >= 0) {
      const [has, needs] = [rows[ragged]!.length, columns.length]
      throw fault(
        `Row ${ragged + 1} has ${has} values for ${needs} column${needs === 1 ? '' : 's'}.`,
        `第 ${ragged + 1} 行有 ${has} 个值，但表有 ${needs} 个字段。`,
        ['Give one value for each column, with null for none.', '请为每个字段提供一个值，没有值时写 null。'],
      )
    }
    return columns.map(({ name, type }, place) => {
      const values = rows.map((row) => row[place] ?? null)
      const all = within(name, () =>
        literalColumn(values, type, (row) => [`The value in row ${row + 1}`, `第 ${row + 1} 行的值`]),
      )
      return {
        make: (wanted) =>
          takeColumn(
            all,
            wanted.map((row) => row % all.length),
          ),
        bytes: columnBytes(all) / (all.length || 1),
        nullable: values.includes(null),
      }
    })
  }

  #refuseRepeatedKeys(literals: number): void {
    const rows = rowNumbers(0, Math.min(this.rowCount, literals + 1))
    const keys = this.primaryKey.map((name) => textsOf(this.#recipes.get(name)!.make(rows)))
    const seen = new Set<string>()
    for (const row of rows) {
      if (seen.size < seen.add(JSON.stringify(keys.map((texts) => texts[row]))).size) continue
      throw fault(`Row ${row + 1} repeats the key of an earlier row.`, `第 ${row + 1} 行的主键与之前的行重复。`, [
        'Change it, or mark no column as the key and set the keys at the target.',
        '请修改该行；或不标记主键，改为在目标端设置键字段。',
      ])
    }
  }
}
