import {
  entryType,
  isPresent,
  makeColumn,
  nullColumn,
  say,
  shortText,
  takeColumn,
  typeText,
  widthOf,
  type Column,
  type LogicalType,
  type TableSchema,
} from '@penstock/core'
import { quoteText } from '@penstock/duckdb'
import { madeColumn, originOf } from '../derive.ts'
import { fault } from '../faults.ts'
import { JSON_ITEMS, jsonItems } from '../json/extract.ts'
import { RowDraft, type Field } from '../rows/draft.ts'
import { newSlot, type PickOp, type Picking, type Slot } from '../rows/ops.ts'
import { withNulls } from '../rows/values.ts'
import type { Planner, Step } from '../step.ts'
import { onText, TEXTS } from './text-op.ts'

const POSITION: LogicalType = { kind: 'int', bits: 32 }
const [MOST_ROWS, MOST_BYTES] = [65_536, 2 << 20]

/** The slot of the field as a list or a map. */
function listOf(step: Step<'explode'>, draft: RowDraft, field: Field): Slot {
  const { separator } = step.options
  const { name, type } = field.column
  if (type.kind === 'array' || type.kind === 'map') return field.slot
  if (type.kind === 'json') {
    const slot = newSlot(JSON_ITEMS)
    draft.ops.push({
      kind: 'code',
      inputs: [field.slot],
      outputs: [slot],
      canFail: true,
      make: ([column], refuse) => [jsonItems(column!, (row, reason) => refuse(row, reason, name))],
    })
    return slot
  }
  if (separator !== undefined)
    return onText(draft, field, (text) => `string_split(nullif(${text}, ''), ${quoteText(separator)})`, TEXTS)
  throw fault(
    step,
    [type.kind === 'text' ? 'separator' : 'column'],
    say(`"${name}" (${typeText(type)}) is not a list.`, `“${name}”（${typeText(type)}）不是列表。`),
    say(
      'Give the separator between its parts, or cast it to json or to an array first.',
      '请填写分隔符，或先把它转换为 json 或 array。',
    ),
  )
}

export function bytesOf({ type, offsets, elements, fields }: Column, start: number, end: number): number {
  if (fields) return fields.reduce((sum, field) => sum + bytesOf(field, start, end), 0)
  if (offsets.length === 0) return (end - start) * widthOf(type)
  const own = elements ? bytesOf(elements, offsets[start]!, offsets[end]!) : offsets[end]! - offsets[start]!
  return own + 4 * (end - start)
}

/** `places` count from 1 within each row's list. 0 stands for the NULL of a row with no elements. */
function piece({ offsets, elements }: Column, rows: readonly number[], places: readonly number[]): Column[] {
  const empty = new Set(places.flatMap((place, i) => (place === 0 ? i : [])))
  const picked = places.map((place, i) => (place === 0 ? 0 : offsets[rows[i]!]! + place - 1))
  const { length } = rows
  const values =
    empty.size === length ? nullColumn(elements!.type, length) : withNulls(takeColumn(elements!, picked), empty)
  const data = new Uint8Array(Int32Array.from(places).buffer)
  return [values, withNulls(makeColumn({ type: POSITION, length, data }), empty)]
}

/** In pieces, since every other column is repeated for each element. */
function* exploded(
  list: Column,
  name: string,
  keepEmpty: boolean,
  { passing, refuse }: Picking,
): ReturnType<PickOp['pick']> {
  let [rows, places, bytes] = [[] as number[], [] as number[], 0]
  for (let row = 0; row < list.length; row++) {
    const shaped = list.outliers?.get(row)
    if (shaped !== undefined) {
      refuse(row, say(`${shortText(shaped)} is not a plain list.`, `${shortText(shaped)} 不是一维列表。`), name)
      continue
    }
    const count = isPresent(list.validity, row) ? list.offsets[row + 1]! - list.offsets[row]! : 0
    const rowBytes = passing.reduce((sum, column) => sum + bytesOf(column, row, row + 1), 0)
    for (let place = count === 0 && keepEmpty ? 0 : 1; place <= count; place++) {
      rows.push(row)
      places.push(place)
      if ((bytes += rowBytes) < MOST_BYTES && rows.length < MOST_ROWS) continue
      yield { rows, columns: piece(list, rows, places) }
      ;[rows, places, bytes] = [[], [], 0]
    }
  }
  if (rows.length > 0) yield { rows, columns: piece(list, rows, places) }
}

/** A key holds only together with the position, and is not the primary one if that may be NULL. */
function keysOf(
  { primaryKey, uniqueKeys }: TableSchema,
  { position, keepEmpty }: Step<'explode'>['options'],
): Partial<TableSchema> {
  const widened = (keys: readonly (readonly string[])[]): string[][] =>
    position === undefined ? [] : keys.filter((key) => key.length > 0).map((key) => [...key, position])
  if (keepEmpty) return { primaryKey: [], uniqueKeys: widened([primaryKey, ...uniqueKeys]) }
  return { primaryKey: widened([primaryKey])[0] ?? [], uniqueKeys: widened(uniqueKeys) }
}

export const explode: Planner<'explode'> = (step) => {
  const { column, separator, into, position, keepEmpty } = step.options
  const draft = new RowDraft(step)
  const from = draft.field(['column'], column)
  const list = listOf(step, draft, from)
  const type = list.type as Extract<LogicalType, { kind: 'array' | 'map' }>
  const [element, place] = [newSlot(type.kind === 'map' ? entryType(type) : type.element), newSlot(POSITION)]
  const pick: PickOp['pick'] = ([values], picking) => exploded(values!, from.column.name, keepEmpty, picking)
  draft.ops.push({ kind: 'pick', inputs: [list], outputs: [element, place], pick })
  const made = (name: string, slot: Slot, nullable: boolean): Field => ({
    column: madeColumn(
      name,
      slot.type,
      nullable,
      originOf(step, { separator, isPosition: slot === place }, [from.column]),
    ),
    slot,
  })
  draft.add(['into'], made(into ?? from.column.name, element, keepEmpty || list === from.slot), from)
  if (position !== undefined) draft.add(['position'], made(position, place, keepEmpty))
  return {
    out: draft.finish((schema) => ({ ...keysOf(schema, step.options), estimatedRows: undefined, details: undefined })),
  }
}
