// The hidden file that says what a table's own files cannot: the types of text, of partition keys, and of columns
// that no file has yet.
import { parseTypeText, PenstockError, say, typeText, type ColumnSchema, type LogicalType } from '@penstock/core'
import { FORMAT_NAMES, writeOptions } from '@penstock/formats'
import * as z from 'zod'
import type { Location } from '../file-tables/host.ts'
import { readJson } from '../file-tables/small-files.ts'
import type { Storage } from '../storage/storage.ts'

const noteSchema = z.object({
  format: z.enum(FORMAT_NAMES),
  ending: z.string().regex(/^\w+$/).optional(),
  /** How the files that we wrote are spelled. */
  settings: writeOptions,
  columns: z.array(
    z.object({ name: z.string(), type: z.string().refine((text) => parseTypeText(text)), nullable: z.boolean() }),
  ),
  partitionKeys: z.array(z.string()),
  /** Of a table that is one file. The note does not hold for a file that was since edited or replaced. */
  size: z.number().optional(),
})

export type TableNote = z.output<typeof noteSchema>

export function plainColumn(name: string, type: LogicalType, nullable = true): ColumnSchema {
  return { name, type, nativeType: typeText(type), nullable }
}

export function notedColumns({ columns }: TableNote): ColumnSchema[] {
  return columns.map(({ name, type, nullable }) => plainColumn(name, parseTypeText(type)!, nullable))
}

export function noteText(note: Omit<TableNote, 'columns'>, columns: readonly ColumnSchema[]): string {
  const listed = columns.map(({ name, type, nullable }) => ({ name, type: typeText(type), nullable }))
  return `${JSON.stringify({ ...note, columns: listed }, undefined, 2)}\n`
}

/** From the first of these places that has one. */
export async function readNote(storage: Storage, places: readonly Location[]): Promise<TableNote | undefined> {
  for (const { path } of places) {
    if (!(await storage.stat(path))) continue
    const note = noteSchema.safeParse(await readJson(storage, path))
    if (note.success) return note.data
    if (!(await storage.stat(path))) continue
    const url = storage.urlOf(path)
    throw new PenstockError(
      'bad-file',
      say(`${url}, which holds the table’s column types, is damaged.`, `保存字段类型的文件 ${url} 已损坏。`),
      say('Remove it, and the types will be inferred.', '请删除该文件，之后将自动推断类型。'),
    )
  }
  return undefined
}
