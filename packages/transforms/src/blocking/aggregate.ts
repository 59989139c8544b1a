import {
  retype,
  say,
  scaleOf,
  typeText,
  MAX_DECIMAL_DIGITS,
  isDated,
  isExact,
  type Batch,
  type ColumnSchema,
  type LogicalType,
  type TimeZone,
  type TransformOptions,
} from '@penstock/core'
import { carriedList, type ValueType } from '@penstock/duckdb'
import { madeColumn, originOf, plainTable, settingsAt } from '../derive.ts'
import { columnAt, fault, nameTaken } from '../faults.ts'
import type { Planner, Reading, Step } from '../step.ts'
import { keyedBy } from './deduplicate.ts'
import { asCarried, asKey, asOperand, hasFreeScale, type Form } from './forms.ts'
import { InputTable } from './input-table.ts'
import { withTables } from './query.ts'

type Setting = TransformOptions<'aggregate'>['measures'][number]

/** An item of a select list. */
interface Selected extends ValueType {
  readonly sql: string
}

interface Formula {
  readonly type: LogicalType
  /** How the query sees the column. */
  readonly form?: Form
  /** Its type has the layout of `type`. */
  readonly item: (value: string) => Selected
}

interface Measure extends Formula {
  readonly from: ColumnSchema | undefined
  readonly column: ColumnSchema
}

const INT64: LogicalType = { kind: 'int', bits: 64 }
const DOUBLE: LogicalType = { kind: 'float', bits: 64 }
const AVERAGE_SCALE = 12
const INTEGER_DIGITS = 20

const decimal = (scale: number): LogicalType => ({ kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale })

const plain = (type: LogicalType, form: Form | undefined, sql: (value: string) => string): Formula => ({
  type,
  form,
  item: (value) => ({ type, sql: sql(value) }),
})

/** DuckDB averages in floating point. This rounds half away from zero, to `digits` more places, and cannot overflow before the sum. */
function exactAverage(value: string, digits: number): string {
  const [sum, count, shift] = [`sum(${value})::hugeint`, `nullif(count(${value}), 0)`, 10 ** digits]
  return `${sum} // ${count} * ${shift} + (${sum} % ${count} * ${2 * shift} + sign(${sum}) * ${count}) // (2 * ${count})`
}

/** Exact numbers and durations are added up as whole numbers of their smallest unit. */
function total(isAverage: boolean, operand: Form): Formula | undefined {
  const { type, prepare = (column) => column } = operand
  if (type.kind === 'float') return plain(DOUBLE, operand, (value) => `${isAverage ? 'avg' : 'sum'}(${value})`)
  if (!isExact(type) && type.kind !== 'duration') return undefined
  const units = type.kind === 'decimal' ? { ...type, scale: 0 } : type.kind === 'int' ? type : INT64
  const form: Form = { type: units, prepare: (column, refuse) => retype(prepare(column, refuse), units) }
  const sql = (value: string, digits: number): string => (isAverage ? exactAverage(value, digits) : `sum(${value})`)
  if (!isExact(type)) {
    return { type: { kind: 'duration', precision: 6 }, form, item: (value) => ({ type: INT64, sql: sql(value, 0) }) }
  }
  const room = MAX_DECIMAL_DIGITS - (type.kind === 'int' ? INTEGER_DIGITS : type.precision)
  const digits = isAverage ? Math.max(Math.min(AVERAGE_SCALE - scaleOf(type), Math.max(room, 6)), 0) : 0
  return {
    type: decimal(scaleOf(type) + digits),
    form,
    item: (value) => ({ type: decimal(0), sql: sql(value, digits) }),
  }
}

function formulaOf(name: Setting['function'], from: ColumnSchema, zone: TimeZone): Formula | undefined {
  if (name === 'count') return plain(INT64, asCarried(from), (value) => `count(${value})`)
  if (name === 'count-distinct') return plain(INT64, asKey(from.type), (value) => `count(distinct ${value})`)
  if (name === 'list') {
    const type: LogicalType = { kind: 'array', element: from.type }
    const item = (value: string): Selected => ({
      type,
      carried: true,
      sql: carriedList(`list(${value} order by rowid)`),
    })
    return { type, form: asCarried(from), item }
  }
  const operand = asOperand(from, zone)
  if (name === 'min' || name === 'max') return plain(operand.type, operand, (value) => `${name}(${value})`)
  return total(name === 'avg', operand)
}

function measureOf(step: Step<'aggregate'>, setting: Setting, place: number, keys: readonly ColumnSchema[]): Measure {
  const path = ['measures', place, 'column']
  const name = setting.function
  if (setting.column === undefined && name !== 'count')
    throw fault(step, path, say('Choose the column to measure.', '请选择要聚合的字段。'))
  const from =
    setting.column === undefined ? undefined : columnAt(step, path, step.inputs[0]!.table.schema, setting.column)
  const formula = from ? formulaOf(name, from, step.zone) : plain(INT64, undefined, () => 'count(*)')
  if (!formula) {
    const type = typeText(from!.type)
    const message = say(
      `"${from!.name}" is ${type}, which cannot be added up.`,
      `“${from!.name}”是 ${type} 类型，无法求和或求平均。`,
    )
    throw fault(step, path, message, say('Cast it to a number first.', '请先把它转换为数值。'))
  }
  const origin = originOf(step, settingsAt(['measures', place], { function: name }), [...(from ? [from] : []), ...keys])
  // The last digits of a floating-point sum depend on the order of its terms.
  const varies = formula.type.kind === 'float' && (name === 'sum' || name === 'avg')
  const nullable = !name.startsWith('count') && (keys.length === 0 || from!.nullable || isDated(from!.type))
  return {
    ...formula,
    from,
    column: madeColumn(setting.as, formula.type, nullable, { ...origin, ...(varies && { varies }) }),
  }
}

async function* read(
  step: Step<'aggregate'>,
  keys: readonly ColumnSchema[],
  measures: readonly Measure[],
  names: readonly string[],
  reading: Reading,
): AsyncGenerator<Batch> {
  const t = new InputTable(step, 0, 't')
  const groups = keys.map(({ name, type }) => t.add(name, asKey(type)))
  const items = [
    ...keys.map((key, i) => ({
      ...asCarried(key),
      sql: hasFreeScale(key.type) ? `max(${t.add(key.name, asCarried(key))})` : groups[i]!,
    })),
    ...measures.map(({ from, form, item }) => item(from ? t.add(from.name, form!) : '')),
  ]
  const columns = [...keys, ...measures.map(({ column }) => column)]
  const places = names.map((name) => columns.findIndex((column) => column.name === name))
  const asked = places.map((place) => items[place]!)
  const query = `select ${asked.map(({ sql }) => sql).join(', ')} from t group by ${groups.join(', ') || '()'}`
  const batches = withTables(step, [t], reading, (session) => session.query(query, asked))
  for await (const batch of batches)
    yield { ...batch, columns: batch.columns.map((column, i) => retype(column, columns[places[i]!]!.type)) }
}

export const aggregate: Planner<'aggregate'> = (step) => {
  const table = step.inputs[0]!.table.schema
  const keys = [...new Set(step.options.groupBy.map((name, i) => columnAt(step, ['groupBy', i], table, name)))]
  const names = new Set(keys.map(({ name }) => name.toLowerCase()))
  const measures = step.options.measures.map((setting, i) => {
    if (names.has(setting.as.toLowerCase())) throw nameTaken(step, ['measures', i, 'as'], setting.as)
    names.add(setting.as.toLowerCase())
    return measureOf(step, setting, i, keys)
  })
  const schema = keyedBy(plainTable(table, [...keys, ...measures.map(({ column }) => column)]), keys)
  const carried = new Map(keys.map(({ name }) => [name, name]))
  return { out: { schema, carried, read: (asked, reading) => read(step, keys, measures, asked, reading) } }
}
