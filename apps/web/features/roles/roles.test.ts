import { parseTypeText, type TableSchema } from '@penstock/core'
import { parseSchemaFile } from '@penstock/formats/tsfile-schema'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  hasRoles,
  itemsOf,
  keyRolesOf,
  readRoles,
  withEditedField,
  withRole,
  writeRoles,
  type Roles,
  type SeriesModel,
} from './role-model.ts'
import { fromSchemaFile, readOptionsFor, toSchemaFile } from './schema-file.ts'
import { suggestRoles } from './suggest-roles.ts'

function tableOf(types: Record<string, string>, more: Partial<TableSchema> = {}): TableSchema {
  const columns = Object.entries(types).map(([name, type]) => ({
    name,
    type: parseTypeText(type)!,
    nativeType: type,
    nullable: true,
  }))
  return {
    name: 'log',
    kind: 'table',
    connector: 'any',
    columns,
    primaryKey: [],
    uniqueKeys: [],
    foreignKeys: [],
    indexed: [],
    ...more,
  }
}
const suggested = (model: SeriesModel, source: TableSchema): Roles =>
  suggestRoles(readRoles(model, source, undefined, {}), source)
const shown = (roles: Roles, source: TableSchema) =>
  Object.values(itemsOf(roles, source)).map((items) => items.map(({ name, role }) => `${role} ${name}`).toSorted())

test('after any moves, the job holds the roles that the board shows', async () => {
  const source = tableOf({ a: 'text', b: 'int64', c: 'double', d: 'timestamp' })
  const moves = fc.array(fc.tuple(fc.nat(3), fc.nat(5)), { maxLength: 12 })
  await fc.assert(
    fc.property(fc.constantFrom<SeriesModel>('tree', 'table', 'tsfile'), moves, (model, steps) => {
      const offered = [...keyRolesOf(model), 'measurement', 'out'] as const
      let roles = suggested(model, source)
      for (const [place, to] of steps) {
        const item = Object.values(itemsOf(roles, source))
          .flat()
          .find(({ column }) => column === source.columns[place])!
        roles = withRole(roles, source, item, offered[to % offered.length]!)
        const { fields, options = {} } = writeRoles(roles, source)
        const read = readRoles(model, source, fields, options)
        expect(hasRoles(model, options)).toBe(true)
        expect(shown(read, source)).toEqual(shown(roles, source))
        expect(read.tag).toEqual(roles.tag)
        expect(itemsOf(read, source)[offered[to % offered.length]!].map(({ name }) => name)).toContain(item.name)
      }
    }),
  )
})

test('leaving out the last measurement never lists none, which a sink takes for all', () => {
  const source = tableOf({ ts: 'timestamp', secret: 'text' })
  const roles = suggested('tree', source)
  const written = writeRoles(withRole(roles, source, itemsOf(roles, source).measurement[0]!, 'out'), source)
  expect(written.fields).toEqual([{ source: 'ts', target: 'ts' }])
})

test('a renamed field keeps its role, and a column that the source gains is a measurement', () => {
  const source = tableOf({ ts: 'timestamp', host: 'text', load: 'double' })
  expect(writeRoles(suggested('tree', source), source)).toEqual({ options: { keyDevice: 'host', keyTimestamp: 'ts' } })
  expect(withEditedField(suggested('table', source), { source: 'host', target: 'node' }, 'host').tag).toEqual(['node'])
})

test.each([
  [
    tableOf({ id: 'int32', updated_at: 'timestamp', intime: 'timestamp' }, { name: 'device', primaryKey: ['id'] }),
    'intime',
    ['id'],
  ],
  [
    tableOf({ id: 'int32', sensor_value: 'int32', sensor_id: 'int32', ts: 'int64' }, { primaryKey: ['id'] }),
    'ts',
    ['sensor_id'],
  ],
  [
    tableOf({ site: 'text', unit: 'int32', at: 'instant', v: 'double' }, { primaryKey: ['site', 'unit', 'at'] }),
    'at',
    ['site', 'unit'],
  ],
  [tableOf({ 设备编号: 'text', 采集时间: 'int64', 温度: 'double' }), '采集时间', ['设备编号']],
  [tableOf({ id: 'int32', runtime: 'double' }, { primaryKey: ['id'] }), undefined, []],
])('suggestion %# finds the time and the tags', (source, time, tags) => {
  const roles = suggested('table', source)
  expect([roles.time[0], roles.tag]).toEqual([time, tags])
})

test('a source that is a time series lends its roles', () => {
  const source = tableOf({ at: 'instant', site: 'text', v: 'double' }, { series: { time: 'at', device: ['site'] } })
  expect(readRoles('tree', source, undefined, {})).toMatchObject({ time: ['at'], device: ['site'] })
  expect(readRoles('table', source, undefined, {})).toMatchObject({ time: ['at'], device: [], tag: ['site'] })
})

const inFiles = (format: string, types: Record<string, string>): TableSchema =>
  tableOf(types, { files: { format, location: '/' } })
const PARQUET = inFiles('parquet', { Emission: 'double', unused: 'text', Time: 'int64', Raw: 'binary' })
const BY_NAME = `table_name=t
time_precision=ns
time_column=Time
tag_columns
Plant DEFAULT a b
source_columns
Time INT64,
unused SKIP,
Raw BLOB,
Emission FLOAT,`

test.each([
  [BY_NAME, PARQUET],
  [
    'table_name=t\nhas_header=false\nseparator=tab\nnull_format=-\ntime_column=at\nid_columns\nb\na\ncsv_columns\na INT32\nSKIP\nat TEXT\nb STRING\nseen TIMESTAMP',
    inFiles('csv', { column_1: 'int64', column_2: 'text', column_3: 'timestamp', column_4: 'text', column_5: 'int64' }),
  ],
])('schema file %# comes back from the job as it went in', (text, source) => {
  const schema = parseSchemaFile(text)
  const { fields, options } = fromSchemaFile(schema, source)
  const roles = readRoles('tsfile', source, fields, options)
  expect(toSchemaFile(roles, source, readOptionsFor(schema), { tableName: '', ...options })).toEqual(schema)
})

test('a schema that does not fit the files, or a mapping that fits no schema, is refused', () => {
  const schema = parseSchemaFile(BY_NAME)
  expect(() => fromSchemaFile(schema, inFiles('csv', { a: 'text' }))).toThrow('lists 4 columns, and "log" has 1')
  expect(() => fromSchemaFile(schema, inFiles('arrow', { Time: 'int64' }))).toThrow('"Raw"')
  const renamed = withEditedField(suggested('tsfile', PARQUET), { source: 'Raw', target: 'bytes' }, 'Raw')
  expect(() => toSchemaFile(renamed, PARQUET, {}, { tableName: 't' })).toThrow('"Raw" is renamed')
})

test('a DEFAULT is never taken for a parameter', () => {
  const { fields } = fromSchemaFile(parseSchemaFile(BY_NAME.replace('a b', () => '$[yyyy]')), PARQUET)
  expect(fields[0]).toEqual({ target: 'Plant', constant: '$$[yyyy]' })
})
