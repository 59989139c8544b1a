import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseSchemaFile, printSchemaFile, type SchemaFile } from './schema-file.ts'

const PLANT = `table_name=root.db1
time_precision=ms
has_header=true
separator=,
null_format=\\N

tag_columns
Group DEFAULT Datang
Region

time_column=Time

source_columns
Region TEXT,
SKIP,
unused_col SKIP,
Time INT64,
Wind #1 FLOAT,
`

const plant: SchemaFile = {
  tableName: 'root.db1',
  timePrecision: 'ms',
  hasHeader: true,
  separator: ',',
  nullFormat: '\\N',
  tagColumns: [{ name: 'Group', default: 'Datang' }, { name: 'Region' }],
  timeColumn: 'Time',
  sourceColumns: [
    { name: 'Region', type: 'TEXT' },
    { type: 'SKIP' },
    { name: 'unused_col', type: 'SKIP' },
    { name: 'Time', type: 'INT64' },
    { name: 'Wind #1', type: 'FLOAT' },
  ],
}

it.each([
  ['as it is', PLANT],
  ['saved on Windows', `\ufeff${PLANT.replaceAll('\n', '\r\n')}`],
  ['with the older headings', PLANT.replace('tag_columns', 'id_columns').replace('source_columns', 'csv_columns')],
  ['in other cases', PLANT.replace(/\w+_columns|has_header=true|=ms/g, (word) => word.toUpperCase())],
  ['with small keywords', PLANT.replace(/DEFAULT|SKIP|TEXT|=Time/g, (word) => word.toLowerCase())],
  ['with comments', `# The plant\n${PLANT.replaceAll('\n', '  # note\n\n// more\n')}`],
  [
    'with other commas and spaces',
    PLANT.replace(/(?<=[A-Z]),/g, '')
      .replace(/(?<=\w)\n/g, ' ,\n  ')
      .replaceAll('=', ' = '),
  ],
  ['with its defaults left out', PLANT.replace(/(time_precision|has_header|separator).*/g, '')],
])('reads a schema file %s', (_, text) => {
  expect(parseSchemaFile(text)).toEqual(plant)
})

it.each([
  ['=ms', '=minutes', 'plant.schema, line 2: time_precision cannot be "minutes".'],
  ['=true', '=maybe', 'line 3: has_header cannot be "maybe".'],
  ['r=,', 'r=comma', 'line 4: separator cannot be "comma".'],
  ['null_format', 'nul_format', 'line 5: "nul_format=\\N" is no setting.'],
  ['null_format', 'table_name', 'line 5: table_name is set twice.'],
  [' Datang', '', 'line 8: the tag "Group" has no column and no value.'],
  ['Region\n', 'Region DEFAULT x\n', 'line 9: the tag "Region" has both'],
  ['Region\n', 'time\n', 'line 9: "Time" is listed twice'],
  ['=Time', '=unused_col', 'line 11: the time column "unused_col" is not under source_columns.'],
  ['FLOAT', 'REAL', 'line 18: "Wind #1 REAL" is not a name and a type.'],
  ['Wind #1', 'REGION', 'line 18: "REGION" is listed twice'],
  ['table_name=root.db1', '', 'plant.schema: table_name is missing.'],
])('names the line where %j became %j', (from, to, message) => {
  expect(() => parseSchemaFile(PLANT.replace(from, to), 'plant.schema')).toThrow(message)
})

it('reads back what it prints, whatever the names', async () => {
  const piece = fc.constantFrom('a', '温', ' ', '#', '//', ',', '"', '=', ':', 'DEFAULT', 'SKIP', 'tag_columns', '\\N')
  const name = fc.string({ unit: piece, minLength: 1, maxLength: 4 })
  const names = fc.uniqueArray(name, { minLength: 5, maxLength: 5 })
  await fc.assert(
    fc.property(names, fc.constantFrom(',', '\t', ';', '#', ' '), ([a, b, c, d, e], separator) => {
      const schema: SchemaFile = {
        tableName: a!,
        timePrecision: 'ns',
        hasHeader: false,
        separator,
        nullFormat: b,
        tagColumns: [{ name: a!, default: e }, { name: b! }],
        timeColumn: c!,
        sourceColumns: [
          { name: b!, type: 'STRING' },
          { name: c!, type: 'TIMESTAMP' },
          { name: d, type: 'SKIP' },
        ],
      }
      expect(parseSchemaFile(printSchemaFile(schema))).toEqual(schema)
    }),
    { seed: 1, numRuns: 500 },
  )
})
