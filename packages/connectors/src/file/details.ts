// What a description carries for whoever reads or writes the table later.
import { posix } from 'node:path'
import type { TableSchema } from '@penstock/core'
import {
  FORMATS,
  parseFileName,
  readOptions,
  type FormatName,
  type ReadOptions,
  type WriteOptions,
} from '@penstock/formats'
import type * as z from 'zod'
import { commitTagOf } from '../file-tables/file-names.ts'
import type { Layout } from '../file-tables/host.ts'
import { areAlike, type FileKind } from './file-kinds.ts'
import type { Place } from './place.ts'

export interface Details extends Place {
  readonly format: FormatName
  /** Which files are the table's besides those that are plainly of its format. */
  readonly takes: 'firm' | 'weak' | 'unknown' | 'all'
  /** How files are read. */
  readonly read: ReadOptions
  /** How ours are read, where a note says how they were written. */
  readonly readOwn?: ReadOptions
  readonly write: WriteOptions
  readonly ending?: string
  readonly hasNote: boolean
}

export const detailsOf = ({ files }: TableSchema): Details => files!.details as Details

export function isMember({ format, takes }: Pick<Details, 'format' | 'takes'>, kind: FileKind): boolean {
  if (takes === 'all') return true
  if (takes === 'unknown') return !FORMATS[format].typed && (kind.weak ?? kind.unknown) === true
  return areAlike(kind.format, format) && (!kind.weak || takes === 'weak')
}

export function isOwn({ kind, hasNote }: Pick<Details, 'kind' | 'hasNote'>, path: string): boolean {
  return (kind === 'file' && hasNote) || commitTagOf(path) !== undefined
}

export function readLayout(details: Details, path: string): Layout {
  const { format, read, readOwn } = details
  const { compression } = parseFileName(posix.basename(path))
  const settings = readOwn && isOwn(details, path) ? readOwn : read
  return { format, settings: { ...settings, ...(compression && { compression }) }, match: 'every-name' }
}

/** Leaves nothing to inference, which is for files that people made. */
export function settingsToReadBack(format: FormatName, written: WriteOptions): ReadOptions {
  const spelling = optionsFor(readOptions, written)
  if (FORMATS[format].typed) return spelling

  const always = { skipLines: 0, decimalMark: 'point' } as const
  if (format === 'csv') return { ...always, delimiter: ',', header: true, trim: false, emptyRows: 'keep', ...spelling }
  return format === 'excel' ? { ...always, header: true, ...spelling } : { decimalMark: 'point', ...spelling }
}

/** The options that a schema has, less those that are not set. */
export function optionsFor<Schema extends z.ZodObject>({ shape }: Schema, given: object): z.output<Schema> {
  const entries = Object.entries(given).filter(([key, value]) => key in shape && value !== undefined)
  return Object.fromEntries(entries) as z.output<Schema>
}
