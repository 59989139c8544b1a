// What a join and a lookup share: the columns that they match on, and those that they take from the right.
import {
  holdsRangeOf,
  isDated,
  isExact,
  isNested,
  isSpan,
  isUniqueOn,
  scaleOf,
  say,
  typeText,
  type ColumnSchema,
  type LogicalType,
  type TableSchema,
} from '@penstock/core'
import { commonType } from '../common-type.ts'
import { adopted, originOf } from '../derive.ts'
import { columnAt, fault, nameTaken } from '../faults.ts'
import type { Step } from '../step.ts'
import { asMatchKey } from './forms.ts'
import { InputTable } from './input-table.ts'

type Matching = Step<'join'> | Step<'lookup'>

export interface Pair {
  readonly left: ColumnSchema
  readonly right: ColumnSchema
  /** In which they are compared. */
  readonly type: LogicalType
}

export interface Taken {
  readonly from: ColumnSchema
  readonly column: ColumnSchema
}

export interface Matched {
  readonly l: InputTable
  readonly r: InputTable
  readonly rightKeys: readonly string[]
  readonly condition: string
}

const isNumber = (type: LogicalType): boolean => isExact(type) || ['numeric', 'float', 'boolean'].includes(type.kind)
const isBytes = ({ kind }: LogicalType): boolean => kind === 'uuid' || kind === 'binary'

/** Of two kinds of one sort, the later is the one to compare in: a decimal is never rounded to a float. */
const RANKS = 'boolean float int decimal numeric date timestamp instant time duration binary uuid'.split(' ')

/** The type in which two columns are compared; undefined where their values are of different sorts. Text is read as the other. */
function matchType(a: LogicalType, b: LogicalType): LogicalType | undefined {
  if (typeText(a) === typeText(b)) return a
  if (isNested(a) || isNested(b)) return undefined
  if (a.kind === 'text' && b.kind === 'text') return { kind: 'text' }
  if (a.kind === 'text' || b.kind === 'text') return a.kind === 'text' ? b : a
  if (isExact(a) && isExact(b)) return holdsRangeOf(b, a) && scaleOf(b) >= scaleOf(a) ? b : a
  if (a.kind === b.kind) return commonType(a, b)
  if (![isNumber, isDated, isSpan, isBytes].some((isSort) => isSort(a) && isSort(b))) return undefined
  return RANKS.indexOf(b.kind) > RANKS.indexOf(a.kind) ? b : a
}

export function sidesOf({ inputs }: Matching): [left: TableSchema, right: TableSchema] {
  return [inputs[0]!.table.schema, inputs[1]!.table.schema]
}

export function pairsOf(step: Matching): Pair[] {
  const [leftTable, rightTable] = sidesOf(step)
  return step.options.on.map((names, i) => {
    const left = columnAt(step, ['on', i, 'left'], leftTable, names.left)
    const right = columnAt(step, ['on', i, 'right'], rightTable, names.right)
    const type = matchType(left.type, right.type)
    if (type) return { left, right, type }
    const [a, b] = [left, right].map((column) => `"${column.name}" (${typeText(column.type)})`)
    throw fault(
      step,
      ['on', i, 'right'],
      say(`${a} cannot be matched with ${b}.`, `${a} 无法与 ${b} 关联。`),
      say('Choose other columns, or cast one of them first.', '请改选字段，或先转换其中一个的类型。'),
    )
  })
}

/** Left to itself, a name that the left table has too gets that of the right table before it. */
export function takenColumns(step: Matching, pairs: readonly Pair[]): Taken[] {
  const [left, right] = sidesOf(step)
  const { columns, prefix } = step.options
  const chosen =
    columns.length > 0
      ? columns.map((name, i) => columnAt(step, ['columns', i], right, name))
      : right.columns.filter((column) => !pairs.some((pair) => pair.right === column))
  const names = new Set(left.columns.map(({ name }) => name.toLowerCase()))
  const keys = pairs.flatMap((pair) => [pair.left, pair.right])
  return chosen.map((from, i) => {
    const name = (prefix || (names.has(from.name.toLowerCase()) ? `${right.plainName ?? right.name}_` : '')) + from.name
    if (names.has(name.toLowerCase())) throw nameTaken(step, columns.length > 0 ? ['columns', i] : ['prefix'], name)
    names.add(name.toLowerCase())
    const origin = originOf(step, {}, [from, ...keys])
    return { from, column: { ...adopted(from, right, left), name, hasDefault: undefined, ...origin } }
  })
}

/** The two tables, `l` and `r`, with their keys. */
export function keyedTables(step: Matching, pairs: readonly Pair[]): Matched {
  const [l, r] = [new InputTable(step, 0, 'l'), new InputTable(step, 1, 'r')]
  const keys = pairs.map(({ left, right, type }) => [
    l.add(left.name, asMatchKey(left.type, type, step.zone)),
    r.add(right.name, asMatchKey(right.type, type, step.zone)),
  ])
  return { l, r, rightKeys: keys.map(([, key]) => key!), condition: keys.map((pair) => pair.join(' = ')).join(' and ') }
}

/** Whether no left row can match several. Texts that differ may be read as one number, so a key that is cast does not count. */
export function isKeyOf(right: TableSchema, pairs: readonly Pair[]): boolean {
  const unchanged = pairs.filter((pair) => pair.right.type.kind === pair.type.kind)
  return isUniqueOn(
    right,
    unchanged.map((pair) => pair.right.name),
  )
}
