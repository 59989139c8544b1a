import {
  copyBytes,
  holdsText,
  isNested,
  isPresent,
  PenstockError,
  retype,
  say,
  takeColumn,
  textColumn,
  textsOf,
  toTextColumn,
  viewOf,
} from '@penstock/core'
import type { Column, ColumnSchema, Localized } from '@penstock/core'
import { fileColumn } from '../columnar/names.ts'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import { asBuffer } from '../text/input.ts'
import { shown } from '../text/messages.ts'
import { textOutput } from '../text/output.ts'
import { byteSet, CR, LF } from '../text/syntax.ts'
import { lengthOrNull } from './decode.ts'
import { checkLevels, levelsOf, syntaxOf, type Syntax } from './syntax.ts'

export function designHiveText({ name, type }: ColumnSchema, settings: WriteSettings): ColumnSchema {
  const { separators, escape, nullText } = syntaxOf(settings)
  const breaks = escape >= 0 && settings.escapeLineBreaks !== false ? '' : '\r\n'
  const reserved = (escape >= 0 ? '' : String.fromCharCode(...separators.slice(0, levelsOf(type) + 1))) + breaks
  return fileColumn(name, type, true, {
    ...(reserved && { reservedCharacters: reserved }),
    // A value that holds the escape is written with two, which tells it from NULL.
    ...(!(escape >= 0 && nullText.includes(escape)) && { nullTexts: [nullText.toString()] }),
  })
}

/** Each row's bytes as they stand in the file, NULLs included. */
type Pieces = Pick<Column, 'data' | 'offsets'>

const USE_ANOTHER = say(
  'Store the table as ORC or Parquet, or leave the row out with a filter.',
  '请改用 ORC 或 Parquet 存储该表，或用过滤条件排除该行。',
)

function leafTexts(column: Column): Column {
  const { type, length, validity, data, offsets } = column
  if (type.kind === 'instant') {
    const wallClocks = textsOf(retype(column, { ...type, kind: 'timestamp' }))
    return textColumn(wallClocks.map((text) => text && `${text} UTC`))
  }
  if (type.kind !== 'binary') return toTextColumn(column)
  const base64 = (row: number): string => asBuffer(data).toString('base64', offsets[row], offsets[row + 1])
  return textColumn(Array.from({ length }, (_, row) => (isPresent(validity, row) ? base64(row) : null)))
}

/** Appends one row of `from`, and gives where it ends. */
function putRow(to: DataView, at: number, from: DataView, offsets: Int32Array, row: number): number {
  const length = offsets[row + 1]! - offsets[row]!
  copyBytes(from, offsets[row]!, to, at, length)
  return at + length
}

function joinFields(fields: readonly Pieces[], length: number, separator: number, ending?: number): Pieces {
  const data = new Uint8Array(fields.reduce((sum, field) => sum + field.offsets[length]! + length, 0))
  const [to, views] = [viewOf(data), fields.map((field) => viewOf(field.data))]
  const offsets = new Int32Array(length + 1)
  let at = 0
  for (let row = 0; row < length; row++) {
    for (let i = 0; i < fields.length; i++) {
      if (i > 0) data[at++] = separator
      at = putRow(to, at, views[i]!, fields[i]!.offsets, row)
    }
    if (ending !== undefined) data[at++] = ending
    offsets[row + 1] = at
  }
  return { data: data.subarray(0, at), offsets }
}

function joinItems(items: Pieces, { length, offsets: bounds }: Column, separator: number): Pieces {
  const data = new Uint8Array(items.data.length + items.offsets.length)
  const [to, from, offsets] = [viewOf(data), viewOf(items.data), new Int32Array(length + 1)]
  let at = 0
  for (let row = 0; row < length; row++) {
    for (let item = bounds[row]!; item < bounds[row + 1]!; item++) {
      if (item > bounds[row]!) data[at++] = separator
      at = putRow(to, at, from, items.offsets, item)
    }
    offsets[row + 1] = at
  }
  return { data, offsets }
}

class Encoder {
  private readonly name: string
  private readonly syntax: Syntax
  private readonly escaped: Uint8Array

  constructor({ name, type }: ColumnSchema, syntax: Syntax) {
    checkLevels(name, type, syntax)
    this.name = name
    this.syntax = syntax
    this.escaped = byteSet([...syntax.separators.slice(0, levelsOf(type) + 1), syntax.escape, CR, LF])
  }

  /** `around` are the separators that would end a value here. `level` is that of the one between its own parts. */
  encode(column: Column, level: number, around: readonly number[]): Pieces {
    if (!isNested(column.type)) return this.leaves(column, around)
    const { type, length, fields, elements, offsets } = column
    const separator = this.syntax.separators[level]!
    const within = [...around, separator]
    if (fields) {
      const parts = fields.map((field) => this.encode(field, level + 1, within))
      return this.withNulls(column, joinFields(parts, length, separator))
    }
    const items =
      type.kind === 'map' ? this.entries(elements!, level + 1, within) : this.encode(elements!, level + 1, within)
    const joined = joinItems(items, column, separator)
    for (let row = 0; row < length; row++) {
      const looksEmpty = offsets[row + 1]! > offsets[row]! && joined.offsets[row + 1] === joined.offsets[row]
      if (looksEmpty) throw this.refusal(column, row, say('it would read back as an empty list', '它会被读作空列表'))
    }
    return this.withNulls(column, joined)
  }

  /** Only an entry's first separator counts, so its value may hold more. */
  private entries({ length, fields }: Column, level: number, around: readonly number[]): Pieces {
    const separator = this.syntax.separators[level]!
    const keys = this.encode(fields![0]!, level + 1, [...around, separator])
    return joinFields([keys, this.encode(fields![1]!, level + 1, around)], length, separator)
  }

  private leaves(column: Column, around: readonly number[]): Pieces {
    const { escape } = this.syntax
    const texts = leafTexts(column)
    const { length, data, offsets } = texts
    // Hive undoes escapes only in text.
    const canEscape = escape >= 0 && holdsText(column.type)
    const special = canEscape ? this.escaped : byteSet([...around, escape, CR, LF])
    let first = 0
    while (first < offsets[length]! && special[data[first]!] === 0) first++
    if (first === offsets[length]) return this.withNulls(column, texts)
    const out = new Uint8Array(2 * data.length)
    const ends = new Int32Array(length + 1)
    let at = 0
    for (let row = 0; row < length; row++) {
      for (let i = offsets[row]!; i < offsets[row + 1]! && isPresent(column.validity, row); i++) {
        const byte = data[i]!
        if (special[byte] === 0) out[at++] = byte
        else if (canEscape) {
          out[at++] = escape
          out[at++] = byte === LF ? 0x6e : byte === CR ? 0x72 : byte
        } else throw this.refusal(column, row, say('it holds a separator', '其中含有分隔符'))
      }
      ends[row + 1] = at
    }
    return this.withNulls(column, { data: out, offsets: ends })
  }

  private withNulls(column: Column, values: Pieces): Pieces {
    const { length, validity } = column
    const { nullText } = this.syntax
    for (let row = 0; row < length; row++) {
      if (
        isPresent(validity, row) &&
        lengthOrNull(values.data, values.offsets[row]!, values.offsets[row + 1]!, nullText) < 0
      )
        throw this.refusal(column, row, say('it would read back as NULL', '它会被读作 NULL'))
    }
    if (!validity) return values
    const data = new Uint8Array(values.offsets[length]! + length * nullText.length)
    const [to, from, offsets] = [viewOf(data), viewOf(values.data), new Int32Array(length + 1)]
    let at = 0
    for (let row = 0; row < length; row++) {
      if (isPresent(validity, row)) at = putRow(to, at, from, values.offsets, row)
      else for (let i = 0; i < nullText.length; i++) data[at++] = nullText[i]!
      offsets[row + 1] = at
    }
    return { data, offsets }
  }

  private refusal(column: Column, row: number, why: Localized): PenstockError {
    const value = shown(textsOf(takeColumn(column, [row]))[0] ?? '')
    return new PenstockError(
      'rejected',
      say(
        `Hive text cannot hold ${value} in column ${this.name}: ${why.en}.`,
        `Hive 文本无法保存字段 ${this.name} 中的 ${value}：${why.zh}。`,
      ),
      USE_ANOTHER,
    )
  }
}

export function createHiveText(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings): FileWriter {
  const syntax = syntaxOf(settings)
  const separator = syntax.separators[0]!
  const encoders = columns.map((column) => new Encoder(column, syntax))
  const text = textOutput(output, settings)
  return {
    bufferedBytes: 0,
    async write({ length, columns: values }) {
      const fields = values.map((column, i) => encoders[i]!.encode(column, 1, [separator]))
      await text.write(joinFields(fields, length, separator, LF).data)
    },
    async flush() {},
    end: () => text.end(),
  }
}
