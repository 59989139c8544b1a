// The columns of a table whose files differ.
import { findByName, listNames, PenstockError, say, typeText } from '@penstock/core'
import type { ColumnSchema, Localized, LogicalType } from '@penstock/core'
import { FORMATS, type FileReader, type ReadOptions } from '@penstock/formats'
import { countSet } from '@penstock/formats/columnar/rows'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import type { DataFile } from '../file-tables/host.ts'
import type { Readers } from '../file-tables/readers.ts'
import { plainColumn } from './table-note.ts'
import { uniteGuesses, uniteTypes } from './unite-types.ts'

type Shape = Pick<FileReader, 'columns' | 'notes' | 'settled'> & { readonly file: DataFile }

export interface United {
  readonly columns: readonly ColumnSchema[]
  /** The names of those that some file lacks. */
  readonly partial: ReadonlySet<string>
  readonly notes: readonly Localized[]
  /** How the first file is spelled. */
  readonly settled: ReadOptions
  /** What some files prove and none contradicts, for those that leave it open. */
  readonly agreed: ReadOptions
}

const OWN_FOLDER = say(
  'Move it away, or choose the table’s files with a pattern.',
  '请将其移走，或用通配符选择该表的文件。',
)

function agreedAmong(shapes: readonly Shape[]): ReadOptions {
  const only = <Key extends 'dateOrder' | 'decimalMark' | 'timePrecision'>(key: Key): ReadOptions => {
    const values = new Set(shapes.flatMap(({ settled }) => settled?.[key] ?? []))
    return values.size === 1 ? { [key]: [...values][0] } : {}
  }
  return { ...only('dateOrder'), ...only('decimalMark'), ...only('timePrecision') }
}

class Union {
  readonly columns: ColumnSchema[]
  readonly partial = new Set<string>()
  private readonly readers: Readers
  private readonly known: readonly ColumnSchema[] | undefined
  /** By column, the files that have it as text. */
  private readonly textIn = new Map<string, Shape[]>()
  /** Columns whose type a file or the note has vouched for. */
  private readonly vouched: Set<string>

  constructor(readers: Readers, known: readonly ColumnSchema[] | undefined) {
    this.readers = readers
    this.known = known
    this.vouched = new Set(known?.map(({ name }) => name))
    this.columns = [...(known ?? [])]
  }

  async add(shape: Shape): Promise<void> {
    const before = [...this.columns]
    const exact = new Map(before.map((column) => [column.name, column]))
    const own = new Set(shape.columns.map(({ name }) => name))
    const olds = shape.columns.map(({ name }) => {
      const old = exact.get(name) ?? findByName(before, name)
      return old && (old.name === name || !own.has(old.name)) ? old : undefined
    })
    const shared = new Set(olds.filter((old) => old !== undefined))
    if (before.length > 0 && shared.size <= Math.min(before.length, own.size) / 2) throw this.stranger(shape)
    for (const [i, column] of shape.columns.entries()) {
      const old = olds[i]
      if (old) this.columns[before.indexOf(old)] = await this.unite(old, column, shape)
      else this.columns.push(column)
      const { name } = old ?? column
      if (!old && before.length > 0) this.partial.add(name)
      if (column.type.kind === 'text')
        this.textIn
          .set(name, this.textIn.get(name) ?? [])
          .get(name)!
          .push(shape)
    }
    for (const old of before) if (!shared.has(old)) this.partial.add(old.name)
  }

  private async unite(old: ColumnSchema, column: ColumnSchema, shape: Shape): Promise<ColumnSchema> {
    const nullable = old.nullable || column.nullable
    const type = await this.typeFor(old, column, shape)
    if (type) return type === old.type && nullable === old.nullable ? old : plainColumn(old.name, type, nullable)
    const [url, is, was] = [this.readers.urlOf(shape.file), typeText(column.type), typeText(old.type)]
    throw new PenstockError(
      'bad-file',
      say(
        `${url}: the column "${column.name}" is ${is}, but ${was} in the table’s other files.`,
        `${url}：字段“${column.name}”的类型为 ${is}，而在该表的其他文件中为 ${was}。`,
      ),
      OWN_FOLDER,
    )
  }

  /** A column with no value at all passes for text, and has no say. */
  private async typeFor(old: ColumnSchema, column: ColumnSchema, shape: Shape): Promise<LogicalType | undefined> {
    const [wasText, isText] = [old.type.kind === 'text', column.type.kind === 'text']
    if (isText && !wasText && (await this.hasNoValue(shape, column.name))) return old.type
    if (wasText && !isText && (await this.hadNoValue(old.name))) return column.type
    return (FORMATS[shape.file.format].typed ? uniteTypes : uniteGuesses)(old.type, column.type)
  }

  private async hadNoValue(name: string): Promise<boolean> {
    if (this.vouched.has(name)) return false
    this.vouched.add(name)
    for (const shape of this.textIn.get(name) ?? []) if (!(await this.hasNoValue(shape, name))) return false
    return true
  }

  private async hasNoValue({ file }: Shape, name: string): Promise<boolean> {
    const reader = await this.readers.open(file, this.known)
    for await (const { columns, length } of reader.read([reader.columns.indexOf(findByName(reader.columns, name)!)])) {
      if (countSet(columns[0]!.validity, length) > 0) return false
    }
    return true
  }

  private stranger({ file, columns }: Shape): PenstockError {
    const url = this.readers.urlOf(file)
    const [own, others] = [columns, this.columns].map((list) => listNames(list.map(({ name }) => name)))
    return new PenstockError(
      'bad-file',
      say(
        `${url} seems to be another table: its columns are ${own}, and those of the other files ${others}.`,
        `${url} 似乎属于另一张表：它的字段为 ${own}，而其他文件的字段为 ${others}。`,
      ),
      OWN_FOLDER,
    )
  }
}

/** `known` are the columns that the table is known to have, besides whatever these files add. */
export async function uniteFiles(
  files: readonly DataFile[],
  readers: Readers,
  known: readonly ColumnSchema[] | undefined,
): Promise<United> {
  const shapeOf = async (file: DataFile): Promise<Shape> => {
    const { columns, notes, settled } = await readers.open(file, known)
    return { file, columns, notes, settled }
  }
  const first = await mapConcurrently(files, shapeOf)
  const agreed = agreedAmong(first)
  const shapes = await mapConcurrently(first, async (shape) => {
    const { file, settled = {} } = shape
    const isOpen = Object.keys(agreed).some((key) => settled[key as keyof ReadOptions] === undefined)
    return isOpen ? shapeOf({ ...file, settings: { ...agreed, ...file.settings } }) : shape
  }).then((all) => all.filter(({ columns }) => columns.length > 0))

  const union = new Union(readers, known)
  for (const shape of shapes) await union.add(shape)
  const partial = listNames([...union.partial])
  const notes = [...new Map(shapes.flatMap((shape) => shape.notes).map((note) => [note.en, note])).values()].slice(
    0,
    10,
  )
  if (partial)
    notes.push(
      say(
        `Some files lack ${partial}; their rows have NULL there.`,
        `部分文件没有字段 ${partial}，相应行的值为 NULL。`,
      ),
    )
  return {
    columns: union.columns.map((column) => (union.partial.has(column.name) ? { ...column, nullable: true } : column)),
    partial: union.partial,
    notes,
    settled: shapes[0]?.settled ?? {},
    agreed,
  }
}
