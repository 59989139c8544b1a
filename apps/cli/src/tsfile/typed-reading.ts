// Parquet and Arrow files, whose columns are found by name and have types of their own.
import { findByName, formatCount, listNames, type ColumnSchema } from '@penstock/core'
import { loadFormat, type InputFile } from '@penstock/formats'
import { dataTypeFor } from '@penstock/formats/series/types'
import type { SchemaFile } from '@penstock/formats/tsfile-schema'
import { refusal } from './messages.ts'
import { autoTimeColumn, schemaColumns, type Reading, type SeriesColumn, type Settings } from './reading.ts'

interface Choice extends Pick<Reading, 'timeColumn' | 'notices'> {
  readonly columns: readonly (SeriesColumn & { readonly place: number })[]
}

const namesOf = (columns: readonly ColumnSchema[]): string[] => columns.map(({ name }) => name)

function everyColumn(file: InputFile, found: readonly ColumnSchema[]): Choice {
  const timeColumn = autoTimeColumn(file.name, namesOf(found))
  // A timestamp stays one whatever its unit: it is the values that must fit the precision.
  const columns = found.map(({ name, type }, place) => ({
    name,
    place,
    dataType: name === timeColumn ? 'TIMESTAMP' : dataTypeFor(type, 'ns'),
  }))
  return { timeColumn, columns, notices: [] }
}

function namedColumns(file: InputFile, found: readonly ColumnSchema[], schema: SchemaFile): Choice {
  const columns = schemaColumns(schema).map((column) => {
    const own = findByName(found, column.name)
    if (own) return { ...column, place: found.indexOf(own) }
    throw refusal(
      `${file.name}: it has no column "${column.name}". It has: ${listNames(namesOf(found))}.`,
      'Correct source_columns in the schema file.',
    )
  })
  const listed = schema.sourceColumns.map(({ name }) => (name === undefined ? undefined : findByName(found, name)))
  const others = namesOf(found.filter((column) => !listed.includes(column)))
  const isMeant = others.length <= schema.sourceColumns.filter(({ name }) => name === undefined).length
  const notices = isMeant
    ? []
    : [`The schema file does not name these columns, so they are left out: ${listNames(others)}.`]
  return { timeColumn: schema.timeColumn, columns, notices }
}

export async function readTyped(file: InputFile, format: 'parquet' | 'arrow', { schema }: Settings): Promise<Reading> {
  const reader = await (await loadFormat(format)).open(file, {})
  const choice = schema ? namedColumns(file, reader.columns, schema) : everyColumn(file, reader.columns)
  return {
    ...choice,
    async *rows() {
      let count = 0
      for await (const batch of reader.read(choice.columns.map(({ place }) => place))) {
        const [unreadable] = batch.unreadable?.values() ?? []
        if (unreadable) throw refusal(unreadable.en, 'Export the file again.')
        const first = count + 1
        count += batch.length
        yield { batch, block: 0, placeOf: (row) => `row ${formatCount(first + row)}` }
      }
    },
  }
}
