// Reads any rows of an array as a column, so that a large record batch is never held whole.
import {
  entryType,
  isPresent,
  makeColumn,
  newBitmap,
  nullColumn,
  retype,
  say,
  setBit,
  widthOf,
  type Column,
  type LogicalType,
} from '@penstock/core'
import { sliceBits } from '../columnar/bitmaps.ts'
import { check, Damage } from '../columnar/damage.ts'
import { countSet, dropNulls, gather, regularOffsets, spread } from '../columnar/rows.ts'
import type { Body } from './body.ts'
import { checkSize, fixedValues, integerReader, intervalValues, viewValues } from './leaf-values.ts'
import type { Bytes } from './messages.ts'
import type { Field, Layout } from './read-schema.ts'

export type Rows = (start: number, end: number) => Promise<Column>
export type Dictionaries = ReadonlyMap<number, Column>
/** What its NULL rows hold is arbitrary. */
type RawRows = (start: number, end: number, validity: Uint8Array | undefined) => Promise<Column>
type Of<Kind> = Layout & { readonly kind: Kind }

async function bitsOf(buffer: Bytes, start: number, end: number): Promise<Uint8Array> {
  return sliceBits(await buffer(Math.floor(start / 8), Math.ceil(end / 8)), start % 8, end - start)
}

/** The offsets counted from 0, and the range that they point into. */
async function offsetsOf(
  buffer: Bytes,
  width: number,
  start: number,
  end: number,
): Promise<[Int32Array, number, number]> {
  const offsetAt = integerReader(await buffer(start * width, (end + 1) * width), width)
  const offsets = new Int32Array(end - start + 1)
  const first = offsetAt(0)
  let last = first
  for (let row = 1; row < offsets.length; row++) {
    const offset = offsetAt(row)
    check(offset >= last)
    offsets[row] = (last = offset) - first
  }
  checkSize(last - first)
  return [offsets, first, last]
}

/** The rows at these places, which may lie in any order. */
async function pick(rows: Rows, places: readonly number[]): Promise<Column> {
  const first = places.reduce((least, place) => Math.min(least, place), places[0] ?? 0)
  const end = places.reduce((most, place) => Math.max(most, place + 1), first)
  return gather(
    await rows(first, end),
    Int32Array.from(places, (place) => place - first),
  )
}

function listColumn(type: LogicalType, offsets: Int32Array, given: Column, validity: Uint8Array | undefined): Column {
  const elements = type.kind === 'map' ? retype(given, entryType(type)) : given
  const keys = type.kind === 'map' ? elements.fields![0]! : undefined
  if (keys && countSet(keys.validity, keys.length) < keys.length)
    throw new Damage(say('has a map with a NULL key.', '含有键为 NULL 的映射。'))
  return makeColumn({ type, length: offsets.length - 1, validity, offsets, elements })
}

function listViewRows(type: LogicalType, width: number, [starts, sizes]: Bytes[], child: Rows): RawRows {
  return async (start, end, validity) => {
    const startAt = integerReader(await starts!(start * width, end * width), width)
    const sizeAt = integerReader(await sizes!(start * width, end * width), width)
    const offsets = new Int32Array(end - start + 1)
    const places: number[] = []
    for (let row = 0; row < end - start; row++) {
      const size = isPresent(validity, row) ? sizeAt(row) : 0
      checkSize((places.length + size) * 8)
      for (let i = 0; i < size; i++) places.push(startAt(row) + i)
      offsets[row + 1] = places.length
    }
    return listColumn(type, offsets, await pick(child, places), validity)
  }
}

/** A union is a struct in which only the member in use is not NULL. */
function unionRows(type: LogicalType, { codes }: Of<'union'>, [tags, places]: Bytes[], members: Rows[]): RawRows {
  return async (start, end) => {
    const length = end - start
    const used = await tags!(start, end)
    check(used.every((code) => codes.includes(code)))
    const placeAt = places ? integerReader(await places(start * 4, end * 4), 4) : (row: number): number => start + row
    const fields = members.map(async (member, place) => {
      const rows = [...used.keys()].filter((row) => used[row] === codes[place])
      const validity = newBitmap(length)
      for (const row of rows) setBit(validity, row)
      return spread(await pick(member, rows.map(placeAt)), validity, length)
    })
    return makeColumn({ type, length, fields: await Promise.all(fields) })
  }
}

function runRows([ends, values]: ArrayReader[]): RawRows {
  let allEnds: Promise<Column> | undefined
  let run = 0
  return async (start, end) => {
    const { type, data, length } = await (allEnds ??= ends!.rows(0, ends!.length))
    const endAt = integerReader(data, widthOf(type))
    while (run > 0 && endAt(run - 1) > start) run--
    const places: number[] = []
    for (let row = start; row < end; row++) {
      while (run < length && endAt(run) <= row) run++
      places.push(run)
    }
    return pick(values!.rows, places)
  }
}

function dictionaryRows({ id, index, values }: Of<'dictionary'>, buffer: Bytes, dictionaries: Dictionaries): RawRows {
  const width = index.bits / 8
  return async (start, end, validity) => {
    const idAt = integerReader(await buffer(start * width, end * width), width, index.unsigned)
    const entries = dictionaries.get(id) ?? nullColumn(values.type, 0)
    const ids = new Int32Array(countSet(validity, end - start))
    for (let row = 0, at = 0; at < ids.length; row++)
      if (isPresent(validity, row)) ids[at++] = Math.max(Math.min(idAt(row), entries.length), -1)
    return spread(gather(entries, ids), validity, end - start)
  }
}

function rawRows(
  { type, layout }: Field,
  buffers: Bytes[],
  children: ArrayReader[],
  dictionaries: Dictionaries,
): RawRows {
  const [first, ...more] = buffers as [Bytes, ...Bytes[]]
  const inner = children.map(({ rows }) => rows)
  switch (layout.kind) {
    case 'null':
      return async (start, end) => nullColumn(type, end - start)
    case 'bitmap':
      return async (start, end, validity) =>
        makeColumn({ type, length: end - start, validity, data: await bitsOf(first, start, end) })
    case 'fixed':
      return async (start, end, validity) =>
        fixedValues(type, layout.width, await first(start * layout.width, end * layout.width), end - start, validity)
    case 'interval':
      return async (start, end, validity) =>
        intervalValues(layout.width, await first(start * layout.width, end * layout.width), end - start, validity)
    case 'bytes':
      return async (start, end, validity) => {
        const [offsets, from, to] = await offsetsOf(first, layout.width, start, end)
        return makeColumn({ type, length: end - start, validity, offsets, data: await more[0]!(from, to) })
      }
    case 'views':
      return async (start, end, validity) => viewValues(type, await first(start * 16, end * 16), more, validity)
    case 'list':
      return async (start, end, validity) => {
        const [offsets, from, to] = await offsetsOf(first, layout.width, start, end)
        return listColumn(type, offsets, await inner[0]!(from, to), validity)
      }
    case 'fixed-list':
      return async (start, end, validity) => {
        const elements = await inner[0]!(start * layout.items, end * layout.items)
        return listColumn(type, regularOffsets(end - start, layout.items), elements, validity)
      }
    case 'struct':
      return async (start, end, validity) =>
        makeColumn({
          type,
          length: end - start,
          validity,
          fields: await Promise.all(inner.map((rows) => rows(start, end))),
        })
    case 'list-view':
      return listViewRows(type, layout.width, buffers, inner[0]!)
    case 'union':
      return unionRows(type, layout, buffers, inner)
    case 'run-ends':
      return runRows(children)
    case 'dictionary':
      return dictionaryRows(layout, first, dictionaries)
  }
}

/** Those after the validity bitmap. */
function buffersOf(layout: Layout, body: Body): Bytes[] {
  const { kind } = layout
  if (kind === 'null' || kind === 'struct' || kind === 'fixed-list' || kind === 'run-ends') return []
  const first = body.nextBuffer()
  if (kind === 'views') return [first, ...body.nextViewBuffers()]
  const hasTwo = kind === 'bytes' || kind === 'list-view' || (kind === 'union' && layout.dense)
  return hasTwo ? [first, body.nextBuffer()] : [first]
}

export interface ArrayReader {
  readonly length: number
  readonly rows: Rows
}

/** Takes the field's arrays from the body, so it is called for every field in order. */
export function arrayReader(field: Field, body: Body, dictionaries: Dictionaries): ArrayReader {
  const { kind } = field.layout
  const { length, nulls } = body.nextNode()
  const hasBitmap = kind !== 'null' && kind !== 'run-ends' && (kind !== 'union' || body.unionsHaveValidity)
  const bitmap = hasBitmap ? body.nextBuffer() : undefined
  const buffers = buffersOf(field.layout, body)
  const children = field.children.map((child) => arrayReader(child, body, dictionaries))
  const raw = rawRows(field, buffers, children, dictionaries)
  return {
    length,
    async rows(start, end) {
      check(start >= 0 && end <= length)
      checkSize(end - start)
      if (start === end) return nullColumn(field.type, 0)
      const validity = bitmap && nulls !== 0 ? await bitsOf(bitmap, start, end) : undefined
      const column = await raw(start, end, validity)
      if (!validity || kind === 'dictionary') return column
      // Clears what lies under a NULL, down through a struct's fields.
      return spread(dropNulls(makeColumn({ ...column, validity })), validity, end - start)
    },
  }
}
