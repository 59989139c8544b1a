// JSON and JSON Lines. They differ only in how they are written: either reads whatever the file turns out to hold.
import type { ColumnSchema } from '@penstock/core'
import type { FileReader, FileWriter, Format, InputFile, Output, ReadSettings, WriteSettings } from '../format.ts'
import { designText, textOutput } from '../text/index.ts'
import { describeJson } from './describe.ts'
import { jsonLinesEncoder, objectEncoder } from './encode.ts'
import { readJsonBatches } from './read.ts'
import { wholeFile } from './sample.ts'

async function open(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  const description = await describeJson(file, settings)
  return {
    columns: description.columns.map(({ schema }) => schema),
    parts: wholeFile(file),
    notes: description.notes,
    settled: description.settled,
    async *read(columns, parts) {
      if (parts?.length !== 0) yield* readJsonBatches(file, settings.encoding, description, columns)
    },
  }
}

/** A file spells JSON's null and NULL alike, so a json column cannot hold the first. Its line breaks become spaces. */
function design(given: ColumnSchema): ColumnSchema {
  const column = designText(given)
  if (column.type.kind !== 'json') return column
  return { ...column, limits: { ...column.limits, nullTexts: ['null'], respells: true } }
}

const namesOf = (columns: readonly ColumnSchema[]): string[] => columns.map(({ name }) => name)
const nothing = async (): Promise<void> => {}

/** One list, with a row on each line. */
function createList(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings): FileWriter {
  const text = textOutput(output, settings)
  const encode = objectEncoder(namesOf(columns), ',\n', '')
  let isEmpty = true
  return {
    bufferedBytes: 0,
    async write(batch) {
      if (batch.length === 0) return
      const bytes = encode(batch)
      if (isEmpty) bytes[0] = '['.charCodeAt(0)
      isEmpty = false
      await text.write(bytes)
    },
    flush: nothing,
    async end() {
      await text.write(Buffer.from(isEmpty ? '[]\n' : '\n]\n'))
      await text.end()
    },
  }
}

function createLines(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings): FileWriter {
  const text = textOutput(output, settings)
  const encode = jsonLinesEncoder(namesOf(columns))
  return { bufferedBytes: 0, write: (batch) => text.write(encode(batch)), flush: nothing, end: () => text.end() }
}

export const json: Format = { open, design, create: createList }
export const jsonLines: Format = { open, design, create: createLines }
