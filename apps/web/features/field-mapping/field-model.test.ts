import type { TableMapping, TableSchema } from '@penstock/core'
import { expect, test } from 'vitest'
import { buildFieldModel, freeTargetName, withCursorTarget, withLink, withSameNames } from './field-model.ts'

function table(...names: string[]): TableSchema {
  const columns = names.map((name) => ({ name, type: { kind: 'text' } as const, nativeType: 'text', nullable: true }))
  return {
    name: 't',
    kind: 'table',
    connector: 'postgres',
    columns,
    primaryKey: [],
    uniqueKeys: [],
    foreignKeys: [],
    indexed: [],
  }
}

const names = { maxLength: 63, unit: 'bytes' } as const

const mapping: TableMapping = {
  source: table('id', 'name', 'town'),
  target: table('ID', 'name', 'town', 'city'),
  exists: true,
  fields: [],
  keys: [],
  notices: [],
  problems: [],
}

test('fields take the spelling of the tables, and those that name no column stay in sight', () => {
  const own = [
    { source: 'Id', target: 'id' },
    { source: 'dropped', target: 'nowhere' },
  ]
  const { fields, sources, targets } = buildFieldModel(mapping, own, names)
  expect(fields[0]).toEqual({ source: 'id', target: 'ID' })
  expect(sources.at(-1)).toMatchObject({ name: 'dropped', column: undefined })
  expect(targets.filter(({ missing }) => missing)).toMatchObject([{ name: 'nowhere' }])
})

test('auto-mapping keeps what was done by hand', () => {
  const byHand = [
    { source: 'town', target: 'city' },
    { target: 'name', constant: 'x' },
  ]
  expect(withSameNames(buildFieldModel(mapping, byHand, names))).toEqual([...byHand, { source: 'id', target: 'ID' }])
})

test('a column that only mapping by name would add is shown, and left out of an edit', () => {
  const fields = ['name', 'town'].map((name) => ({ source: name, target: name, warnings: [] }))
  const model = buildFieldModel(
    { ...mapping, fields, target: table('name', 'city', 'town'), added: ['town'] },
    undefined,
    names,
  )
  expect(model.targets.filter(({ gained }) => gained)).toMatchObject([{ name: 'town' }])
  expect(withSameNames(model)).toEqual([{ source: 'name', target: 'name' }])
})

test('a link replaces a constant and keeps the type', () => {
  expect(withLink([{ target: 'a', constant: null, type: 'int' }], 'id', 'a')).toEqual([
    { target: 'a', source: 'id', type: 'int' },
  ])
})

test('a new field gets a name that is free in any case', () => {
  expect(
    freeTargetName(
      [
        { target: 'ID', source: 'a' },
        { target: 'id_2', source: 'b' },
      ],
      'id',
    ),
  ).toBe('id_3')
})

test('the shard column is shown, and left out of an edit', () => {
  const fields = [
    { source: 'name', target: 'name', warnings: [] },
    { target: '_shard', constant: 'a.t', warnings: [] },
  ]
  const model = buildFieldModel(
    { ...mapping, fields, exists: false, target: table('name', '_shard') },
    undefined,
    names,
    '_shard',
  )
  expect(model.targets.filter(({ isShard }) => isShard)).toMatchObject([{ name: '_shard' }])
  expect(model.fields).toEqual([{ source: 'name', target: 'name' }])
})

test('a cursor moved to another target leaves its old one, and comes before its other pairs', () => {
  const fields = [
    { source: 'at', target: 'a' },
    { source: 'at', target: 'b' },
    { source: 'other', target: 'c' },
  ]
  expect(withCursorTarget(fields, 'at', 'c')).toEqual([
    { source: 'at', target: 'c' },
    { source: 'at', target: 'b' },
  ])
})

test('what the partition settings fill is shown, and left out of an edit', () => {
  const fields = [
    { source: 'name', target: 'name', warnings: [] },
    { source: 'id', target: 'town', datePart: 'yyyy', partition: true, warnings: [] },
  ]
  const target = { ...table('name', 'town'), partitionKeys: ['town'] }
  for (const exists of [true, false]) {
    const model = buildFieldModel({ ...mapping, fields, exists, target }, undefined, names)
    expect(model.targets.at(-1)).toMatchObject({ name: 'town', field: undefined, partition: { datePart: 'yyyy' } })
    expect(withSameNames(model).map((field) => field.target)).not.toContain('town')
  }
})
