import type { Batch } from '@penstock/core'
import type { FileReader, InputFile } from '../format.ts'
import type { TextColumn } from './text-column.ts'

/** A text file is one part, of which nothing is known before it is read. */
export function textReader(
  file: InputFile,
  columns: readonly TextColumn[],
  read: (places: readonly number[]) => AsyncIterable<Batch>,
  found: Pick<FileReader, 'notes' | 'settled'>,
): FileReader {
  return {
    ...found,
    columns: columns.map(({ schema }) => schema),
    parts: [{ bytes: file.size, boundsOf: () => ({}) }],
    async *read(places, parts) {
      if (parts?.length !== 0) yield* read(places)
    },
  }
}
