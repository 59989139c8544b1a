// What converting a file needs of it, whatever its format.
import { listNames, type Batch } from '@penstock/core'
import type { ReadOptions } from '@penstock/formats'
import type { DataType, TimePrecision } from '@penstock/formats/series/types'
import type { SchemaFile } from '@penstock/formats/tsfile-schema'
import { refusal } from './messages.ts'

/** The same for every file of a run. Plain data, since threads get a copy. */
export interface Settings extends Pick<ReadOptions, 'encoding' | 'dateOrder' | 'decimalMark'> {
  /** Left out in auto mode. */
  readonly schema?: SchemaFile
  readonly tableName?: string
  readonly timePrecision: TimePrecision
  readonly separator?: string
  /** Of times that name none. */
  readonly zone: { readonly name: string; readonly given: boolean }
  readonly blockBytes: number
  /** What one thread may hold before it sorts on disk. */
  readonly sortBytes: number
}

export interface SeriesColumn {
  readonly name: string
  readonly dataType: DataType
}

export interface Rows {
  readonly batch: Batch
  /** Rows of one block go to one TsFile. */
  readonly block: number
  /** Such as `line 7`. */
  readonly placeOf: (row: number) => string
}

export interface Reading {
  readonly timeColumn: string
  /** One for each column of the batches, which may still need a cast to it. */
  readonly columns: readonly SeriesColumn[]
  readonly notices: readonly string[]
  rows(): AsyncIterable<Rows>
}

/** Ends a `Reading`'s rows when its columns have changed, so that those given so far are void. */
export class StartAgain extends Error {}

export const isTimeName = (name: string): boolean => name === 'time' || name === 'TIME'

export function autoTimeColumn(file: string, names: readonly string[]): string {
  const found = names.find(isTimeName)
  if (found !== undefined) return found
  throw refusal(
    `${file}: no column is called time or TIME. Its header has: ${listNames(names)}.`,
    names.length === 1 && /[,;\t|]/.test(names[0]!)
      ? 'Check --separator.'
      : 'Rename its time column, or name that column in a --schema file.',
  )
}

/** The time and the tags have their types whatever the schema file calls them. */
export function schemaColumns(schema: SchemaFile): (SeriesColumn & { readonly place: number })[] {
  return schema.sourceColumns.flatMap(({ name, type }, place) => {
    if (type === 'SKIP') return []
    const isTag = schema.tagColumns.some((tag) => tag.name === name)
    return { name, place, dataType: name === schema.timeColumn ? 'TIMESTAMP' : isTag ? 'STRING' : type }
  })
}
