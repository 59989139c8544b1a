// The names of the files that we write. They sort by time, and carry the cursor's bounds, so that a later run need
// not open a file to pass it over, whatever its format.
import { randomBytes } from 'node:crypto'
import { posix } from 'node:path'
import { nameTag, type ColumnSchema } from '@penstock/core'
import { COMPRESSED_ENDINGS, FORMATS, parseFileName, type Bounds } from '@penstock/formats'
import type { DataFile, Layout } from './host.ts'

const OWN_NAME = /^part-(\d{17}-[\da-f]{8})-\d{5,}(?:_([\da-f]{8})_([^_]*)_([^_]*)_(\d+))?$/

/** Letters for the signs of a timestamp that some store refuses in a name, or that would pass for an ending. */
const LETTERS: Readonly<Record<string, string>> = { ' ': 'T', ':': 'c', '.': 'd', '+': 'p' }
const SIGNS = Object.fromEntries(Object.entries(LETTERS).map(([sign, letter]) => [letter, sign]))

/** It has the size in it, so that bounds are not believed of a file that was edited. */
function boundsTag({ name, type }: ColumnSchema, size: number): string {
  return nameTag(JSON.stringify([name, type.kind, size]))
}

export function newCommitTag(): string {
  return `${new Date().toISOString().replace(/\D/g, '')}-${randomBytes(4).toString('hex')}`
}

function endingOf({ format, settings, ending }: Layout): string {
  const facts = FORMATS[format]
  const compressed = !facts.typed && settings.compression && COMPRESSED_ENDINGS[settings.compression]
  return `.${ending ?? facts.extensions[0]}${compressed ? `.${compressed}` : ''}`
}

export function dataFileName(
  tag: string,
  number: number,
  layout: Layout,
  cursor?: { readonly column: ColumnSchema; readonly size: number; readonly bounds: Bounds },
): string {
  const parts = [`part-${tag}-${String(number).padStart(5, '0')}`]
  if (cursor) {
    const { least = '', greatest = '', nulls } = cursor.bounds
    const spell = (text: string): string => text.replace(/[ :.+]/g, (sign) => LETTERS[sign]!)
    parts.push(boundsTag(cursor.column, cursor.size), spell(least), spell(greatest), String(nulls))
  }
  return parts.join('_') + endingOf(layout)
}

function partsOf(path: string): RegExpExecArray | null {
  return OWN_NAME.exec(parseFileName(posix.basename(path)).stem)
}

/** The commit that wrote a file; undefined for one that is not ours. */
export function commitTagOf(path: string): string | undefined {
  return partsOf(path)?.[1]
}

/** Undefined unless the name speaks of this column. It has no bounds where every row is NULL. */
export function boundsInName({ path, size }: DataFile, column: ColumnSchema): Bounds | undefined {
  const [, , tag, least, greatest, nulls] = partsOf(path) ?? []
  if (tag === undefined || tag !== boundsTag(column, size)) return undefined
  const read = (text = ''): string | undefined => text.replace(/[Tcdp]/g, (letter) => SIGNS[letter]!) || undefined
  return { least: read(least), greatest: read(greatest), nulls: Number(nulls) }
}
