import { rowsWhere, rowTexts, say, shortText, takeRows, type Batch, type Localized } from '@penstock/core'
import { followingTable } from '../derive.ts'
import type { Planner, Reading, Step } from '../step.ts'
import { failureAt } from './input-table.ts'
import { keyedTables, pairsOf, sidesOf, takenColumns, type Pair, type Taken } from './matching.ts'
import { pairedRows, withTables, type Paired } from './query.ts'

function reasonFor(table: string, matches: number, key: readonly (string | null)[]): Localized {
  const text = key.map(shortText).join(', ')
  return matches === 0
    ? say(`"${table}" has no row for ${text}.`, `“${table}”中没有与 ${text} 匹配的行。`)
    : say(
        `"${table}" has ${matches} rows for ${text}. Deduplicate it first, or use a join.`,
        `“${table}”中有 ${matches} 行与 ${text} 匹配。请先去重，或改用关联。`,
      )
}

function read(
  step: Step<'lookup'>,
  pairs: readonly Pair[],
  taken: readonly Taken[],
  asked: readonly string[],
  reading: Reading,
): AsyncIterable<Batch> {
  const [leftTable, rightTable] = sidesOf(step)
  const { l, r, condition, rightKeys } = keyedTables(step, pairs)
  const keyNames = pairs.map(({ left }) => left.name)
  const wanted = new Set([...asked, ...leftTable.primaryKey, ...keyNames])
  const lefts = leftTable.columns.map(({ name }) => name).filter((name) => wanted.has(name))
  const rights = taken.filter(({ column }) => wanted.has(column.name))
  const places = asked.map((name) => [...lefts, ...rights.map(({ column }) => column.name)].indexOf(name))
  const [leftRows, rightRows] = [
    l.keep(lefts, true),
    r.keep(
      rights.map(({ from }) => from.name),
      false,
    ),
  ]
  const fewest = step.options.onMissing === 'reject' ? 1 : 0

  function accepted({ left, right, extra: matches }: Paired): Batch {
    const kept = rowsWhere(left.length, (row) => {
      if (matches[row]! >= fewest && matches[row]! <= 1) return true
      const [texts] = rowTexts(left, [row])
      const reason = reasonFor(
        rightTable.name,
        matches[row]!,
        keyNames.map((name) => texts![lefts.indexOf(name)]!),
      )
      reading.fail(failureAt(step.node.id, lefts, left, row, reason, keyNames[0]))
      return false
    })
    const columns = [...left.columns, ...right.columns]
    const batch = { ...left, columns: places.map((place) => columns[place]!) }
    return kept.length === batch.length ? batch : takeRows(batch, kept)
  }

  const keys = rightKeys.join(', ')
  const firsts = `select ${keys}, min(rowid) as rowid, min(part) as part, max(bytes) as bytes, count(*) as matches from r group by ${keys}`
  return withTables(step, [r, l], reading, async function* (session) {
    const from = `from l left join (${firsts}) r on ${condition}`
    for await (const paired of pairedRows(session, leftRows, rightRows, from, 'coalesce(matches, 0)'))
      yield accepted(paired)
  })
}

export const lookup: Planner<'lookup'> = (step) => {
  const [left] = sidesOf(step)
  const pairs = pairsOf(step)
  const taken = takenColumns(step, pairs)
  // The right table may have changed by the next run, and a row that was delivered must not then look new.
  const added = taken.map(({ column }) => ({
    ...column,
    nullable: column.nullable || step.options.onMissing === 'null',
    varies: column.varies ?? ('by-input' as const),
  }))
  const carried = new Map(left.columns.map(({ name }) => [name, name]))
  const schema = followingTable(left, [...left.columns, ...added], carried)
  return { out: { schema, carried, read: (names, reading) => read(step, pairs, taken, names, reading) } }
}
