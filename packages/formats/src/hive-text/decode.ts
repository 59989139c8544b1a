// The fields of Hive text into columns.
import {
  bytesColumn,
  entryType,
  formatPattern,
  holdsText,
  makeColumn,
  newCells,
  parseDateTime,
  TimeZone,
  validityOf,
  viewOf,
} from '@penstock/core'
import type { Cells, Column, LogicalType, StructType } from '@penstock/core'
import { cellReader, cellsOf, parseCells, type OnOddity } from '../text/parse.ts'
import { CR, LF, matchesAt } from '../text/syntax.ts'
import { plainColumn, type TextColumn } from '../text/text-column.ts'
import type { Syntax } from './syntax.ts'

const BASE64 = /^[A-Za-z\d+/_-]*={0,2}$/

/** The next separator that is not escaped, or `end`. */
function find(bytes: Uint8Array, from: number, end: number, separator: number, escape: number): number {
  let at = from
  while (at < end && bytes[at] !== separator) at += bytes[at] === escape ? 2 : 1
  return Math.min(at, end)
}

export function lengthOrNull(bytes: Uint8Array, start: number, end: number, nullText: Uint8Array): number {
  return end - start === nullText.length && matchesAt(bytes, start, nullText) ? -1 : end - start
}

function unescaped(cells: Cells, escape: number): Cells {
  const { bytes, count, starts, lengths } = cells
  const size = lengths.reduce((sum, length) => sum + Math.max(length, 0), 0)
  const plain = newCells(new Uint8Array(size), count)
  let to = 0
  for (let row = 0; row < count; row++) {
    plain.starts[row] = to
    const end = starts[row]! + lengths[row]!
    for (let at = starts[row]!; at < end; at++) {
      let byte = bytes[at]!
      if (byte === escape && at + 1 < end) {
        byte = bytes[++at]!
        byte = byte === 0x6e ? LF : byte === 0x72 ? CR : byte
      }
      plain.bytes[to++] = byte
    }
    plain.lengths[row] = lengths[row]! < 0 ? -1 : to - plain.starts[row]!
  }
  return plain
}

/** Hive pads CHAR values. */
function unpadded(cells: Cells): Cells {
  const { bytes, starts } = cells
  const lengths = cells.lengths.map((given, row) => {
    let length = given
    while (length > 0 && bytes[starts[row]! + length - 1] === 0x20) length--
    return length
  })
  return { ...cells, lengths }
}

function textsOf(cells: Cells): (string | null)[] {
  const textAt = cellReader(cells)
  return Array.from(cells.lengths, (length, row) => (length < 0 ? null : textAt(row)))
}

const zones = new Map<string, TimeZone>()

/** Hive names an instant's zone, as in `2024-01-31 10:30:00.0 Asia/Shanghai`. */
function inUtc(text: string | null): string | null {
  const [, clock, fraction = '', name] = /^(\S+ [\d:]+)(\.\d+)? ([A-Z][\w/+-]+)$/.exec(text ?? '') ?? []
  const wallClock = clock && parseDateTime(clock)
  if (!wallClock || !name) return text
  try {
    const zone = zones.get(name) ?? new TimeZone(name)
    const instant = zone.toInstant(wallClock.seconds)
    zones.set(name, zone)
    return instant === undefined ? text : `${formatPattern('yyyy-MM-dd HH:mm:ss', instant)}${fraction}Z`
  } catch {
    return text // There is no such zone, so it is refused as it stands.
  }
}

export class Decoder {
  private readonly syntax: Syntax

  constructor(syntax: Syntax) {
    this.syntax = syntax
  }

  /** `level` is that of the separator which the cells' own parts have between them. */
  decode(cells: Cells, column: TextColumn, level: number, onOddity: OnOddity): Column {
    const { type } = column.schema
    const { escape } = this.syntax
    if (type.kind === 'struct') return this.structs(cells, type, level, onOddity)
    if (type.kind === 'array' || type.kind === 'map') return this.lists(cells, type, level, onOddity)
    if (type.kind === 'instant') return parseCells(cellsOf(textsOf(cells).map(inUtc)), column, onOddity)
    if (type.kind === 'binary') {
      // As Hive does, it takes what is not base64 for the bytes themselves.
      const decode = (text: string): Buffer => Buffer.from(text, BASE64.test(text) ? 'base64' : 'utf8')
      return bytesColumn(
        textsOf(cells).map((text) => (text === null ? null : decode(text))),
        type,
      )
    }
    const plain = escape >= 0 && holdsText(type) ? unescaped(cells, escape) : cells
    return parseCells(type.kind === 'text' && type.fixed ? unpadded(plain) : plain, column, onOddity)
  }

  private inner(cells: Cells, type: LogicalType, level: number, onOddity: OnOddity): Column {
    return this.decode(cells, plainColumn('', type, true), level, onOddity)
  }

  /** Missing fields are NULL. A map's value takes the rest of its entry; a struct may have nothing left over. */
  private structs(cells: Cells, type: StructType, level: number, onOddity: OnOddity, isEntry = false): Column {
    const { bytes, count, starts, lengths } = cells
    const { separators, escape, nullText } = this.syntax
    const parts = type.fields.map(() => newCells(bytes, count))
    for (let row = 0; row < count; row++) {
      const end = starts[row]! + lengths[row]!
      let at = starts[row]!
      for (const [i, part] of parts.entries()) {
        const stop = isEntry && i === 1 ? end : find(bytes, at, end, separators[level]!, escape)
        part.starts[row] = at
        part.lengths[row] = at > end ? -1 : lengthOrNull(bytes, at, stop, nullText)
        at = Math.max(stop + 1, at)
      }
      const isOdd = isEntry ? parts[0]!.lengths[row]! < 0 : at < end
      if (isOdd) onOddity(row, lengths[row]! < 0 ? nullText.toString() : cellReader(cells)(row), 'unreadable')
    }
    const fields = parts.map((part, i) => this.inner(part, type.fields[i]!.type, level + 1, onOddity))
    return makeColumn({ type, length: count, validity: validityOf(cells), fields })
  }

  private lists(
    cells: Cells,
    type: Extract<LogicalType, { kind: 'array' | 'map' }>,
    level: number,
    onOddity: OnOddity,
  ): Column {
    const { bytes, count } = cells
    const { separators, escape, nullText } = this.syntax
    const offsets = new Int32Array(count + 1)
    const [starts, lengths, rows]: [number[], number[], number[]] = [[], [], []]
    for (let row = 0; row < count; row++) {
      const end = cells.starts[row]! + cells.lengths[row]!
      for (let at = cells.starts[row]!; at <= end && cells.lengths[row]! > 0;) {
        const stop = find(bytes, at, end, separators[level]!, escape)
        starts.push(at)
        lengths.push(lengthOrNull(bytes, at, stop, nullText))
        rows.push(row)
        at = stop + 1
      }
      offsets[row + 1] = rows.length
    }
    const places = { starts: Int32Array.from(starts), lengths: Int32Array.from(lengths) }
    const items: Cells = { bytes, view: viewOf(bytes), count: rows.length, ...places }
    const ofRow: OnOddity = (item, text, why) => onOddity(rows[item]!, text, why)
    const elements =
      type.kind === 'array'
        ? this.inner(items, type.element, level + 1, ofRow)
        : this.structs(items, entryType(type), level + 1, ofRow, true)
    return makeColumn({ type, length: count, validity: validityOf(cells), offsets, elements })
  }
}
