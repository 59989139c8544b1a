// A column to the entries of its leaves.
import { isPresent, makeColumn, PenstockError, say, takeColumn, type Column } from '@penstock/core'
import { dropNulls } from '../columnar/rows.ts'
import { allOnes, NO_LEVELS, type Entries } from './data-page.ts'
import type { Field, Node } from './schema.ts'

/** Entries on their way down. Each has reached a row of the present column, or has ended, with a row of -1. */
interface Walk {
  readonly rows: Int32Array
  readonly definitions: Uint8Array
  readonly repetitions: Uint8Array
}

function unexpectedNull(name: string): PenstockError {
  return new PenstockError(
    'rejected',
    say(`Column ${name} has a NULL where the file allows none.`, `字段 ${name} 在文件不允许为 NULL 的位置含有 NULL。`),
    say('Filter such rows out, or write to a new table.', '请过滤掉这些行，或写入新表。'),
  )
}

function flatEntries({ node, column: { name } }: Field, column: Column): Entries {
  const { length, validity } = column
  const values = dropNulls(column)
  if (values.length === length)
    return {
      count: length,
      definitions: node.defined > 0 ? allOnes(length) : NO_LEVELS,
      repetitions: NO_LEVELS,
      values,
    }
  if (node.defined === 0) throw unexpectedNull(name)
  const definitions = new Uint8Array(length)
  for (let i = 0; i < length; i++) definitions[i] = (validity![i >> 3]! >> (i & 7)) & 1
  return { count: length, definitions, repetitions: NO_LEVELS, values }
}

function pastNulls({ defined }: Node, { validity }: Column, walk: Walk, name: string): Walk {
  const [rows, definitions] = [walk.rows.slice(), walk.definitions.slice()]
  for (let i = 0; i < rows.length; i++) {
    if (rows[i]! < 0) continue
    if (isPresent(validity, rows[i]!)) definitions[i] = defined
    else if (definitions[i] === defined) throw unexpectedNull(name)
    else rows[i] = -1
  }
  return { rows, definitions, repetitions: walk.repetitions }
}

function intoLists({ placed, depth }: Node, { offsets }: Column, walk: Walk): Walk {
  const sizeOf = (row: number): number => (row < 0 ? 0 : offsets[row + 1]! - offsets[row]!)
  const count = walk.rows.reduce((sum, row) => sum + (sizeOf(row) || 1), 0)
  const rows = new Int32Array(count).fill(-1)
  const definitions = new Uint8Array(count).fill(placed)
  const repetitions = new Uint8Array(count).fill(depth)
  for (let i = 0, at = 0; at < count; i++) {
    const row = walk.rows[i]!
    const size = sizeOf(row)
    repetitions[at] = walk.repetitions[i]!
    if (size === 0) definitions[at++] = walk.definitions[i]!
    for (let element = 0; element < size; element++) rows[at++] = offsets[row]! + element
  }
  return { rows, definitions, repetitions }
}

function descend(node: Node, column: Column, above: Walk, name: string): Entries[] {
  const walk = pastNulls(node, column, above, name)
  const { fields, elements } = column
  if (fields) return node.children.flatMap((child, place) => descend(child, fields[place]!, walk, name))
  if (elements) return descend(node.children[0]!, elements, intoLists(node.children[0]!, column, walk), name)
  const rows = walk.rows.filter((row) => row >= 0)
  const whole = makeColumn({ ...column, validity: undefined })
  return [
    {
      count: walk.rows.length,
      definitions: walk.definitions,
      repetitions: node.depth > 0 ? walk.repetitions : NO_LEVELS,
      values: rows.length === column.length ? whole : takeColumn(whole, rows),
    },
  ]
}

/** In the order of the field's leaves. */
export function shred(field: Field, column: Column): Entries[] {
  if (field.node.children.length === 0) return [flatEntries(field, column)]
  const levels = new Uint8Array(column.length)
  const walk = { rows: Int32Array.from(levels.keys()), definitions: levels, repetitions: levels }
  return descend(field.node, column, walk, field.column.name)
}
