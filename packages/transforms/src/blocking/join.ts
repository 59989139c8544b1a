import {
  cast,
  nullColumn,
  typeText,
  type Batch,
  type Column,
  type ColumnSchema,
  type TableSchema,
} from '@penstock/core'
import { commonType } from '../common-type.ts'
import { followingTable, keptKeys, madeColumn, originOf, plainTable } from '../derive.ts'
import type { Planner, Reading, Step } from '../step.ts'
import { isKeyOf, keyedTables, pairsOf, sidesOf, takenColumns, type Pair, type Taken } from './matching.ts'
import { keptRows, pairedRows, withTables } from './query.ts'

/** A column of the result, and the columns that give its value: the left one, or in a row that has none the right. */
interface Joined {
  readonly column: ColumnSchema
  readonly left?: ColumnSchema
  readonly right?: ColumnSchema
}

/** A row that only the right table has would lose its key, so that goes into the left column that it was matched with. */
function withRightKey(step: Step<'join'>, { left, right }: Pair): Joined {
  const type = commonType(left.type, right.type) ?? { kind: 'text' }
  const nullable = right.nullable || (step.options.type === 'full' && left.nullable)
  const origin = originOf(step, {}, [left, right])
  const isSame = typeText(type) === typeText(left.type) && left.nativeType === right.nativeType
  return {
    left,
    right,
    column: isSame ? { ...left, nullable, ...origin } : madeColumn(left.name, type, nullable, origin),
  }
}

function joinedColumns(step: Step<'join'>, pairs: readonly Pair[]): Joined[] {
  const { type } = step.options
  const [table] = sidesOf(step)
  if (type === 'semi' || type === 'anti') return table.columns.map((left) => ({ left, column: left }))
  const lefts = table.columns.map((left): Joined => {
    if (type === 'left' || type === 'inner') return { left, column: left }
    const pair = pairs.find((each) => each.left === left)
    return pair ? withRightKey(step, pair) : { left, column: { ...left, nullable: true } }
  })
  const fromRight = ({ from, column }: Taken): Joined => ({
    right: from,
    column: { ...column, nullable: column.nullable || type === 'left' || type === 'full' },
  })
  return [...lefts, ...takenColumns(step, pairs).map(fromRight)]
}

function read(
  step: Step<'join'>,
  pairs: readonly Pair[],
  asked: readonly Joined[],
  reading: Reading,
): AsyncIterable<Batch> {
  const { type } = step.options
  const { l, r, condition } = keyedTables(step, pairs)
  const [lefts, rights] = [asked.filter(({ left }) => left), asked.filter(({ right }) => right)]
  const leftRows = l.keep(
    lefts.map(({ left }) => left!.name),
    true,
  )
  if (type === 'semi' || type === 'anti')
    return withTables(step, [r, l], reading, (session) =>
      keptRows(session, 'l', leftRows, `from l ${type} join r on ${condition}`),
    )
  const rightRows = r.keep(
    rights.map(({ right }) => right!.name),
    false,
  )
  const misfit = (): never => {
    throw new Error('A key does not fit the type that holds both sides')
  }
  const columnsOf = (left: Batch | undefined, right: Batch): Column[] =>
    asked.map((joined) => {
      const to = joined.column.type
      const column = left?.columns[lefts.indexOf(joined)] ?? right.columns[rights.indexOf(joined)]
      if (!column) return nullColumn(to, right.length)
      return typeText(column.type) === typeText(to)
        ? column
        : cast(column, to, { zone: step.zone, round: false, misfit })
    })
  return withTables(step, [r, l], reading, async function* (session) {
    const from = `from l ${type === 'left' || type === 'full' ? 'left' : 'inner'} join r on ${condition}`
    for await (const { left, right } of pairedRows(session, leftRows, rightRows, from))
      yield { ...left, columns: columnsOf(left, right) }
    if (type !== 'right' && type !== 'full') return
    for await (const right of keptRows(session, 'r', rightRows, `from r anti join l on ${condition}`))
      yield { ...right, columns: columnsOf(undefined, right) }
  })
}

export const join: Planner<'join'> = (step) => {
  const [left, right] = sidesOf(step)
  const { type } = step.options
  const pairs = pairsOf(step)
  const joined = joinedColumns(step, pairs)
  const columns = joined.map(({ column }) => column)
  const hasLeftRowsOnly = type !== 'right' && type !== 'full'
  const carried = new Map(hasLeftRowsOnly ? left.columns.map(({ name }) => [name, name]) : [])
  const schema: TableSchema =
    type === 'semi' || type === 'anti'
      ? followingTable(left, columns, carried)
      : { ...plainTable(left, columns), ...(hasLeftRowsOnly && isKeyOf(right, pairs) && keptKeys(left, carried)) }
  const named = (name: string): Joined => joined.find(({ column }) => column.name === name)!
  return { out: { schema, carried, read: (names, reading) => read(step, pairs, names.map(named), reading) } }
}
