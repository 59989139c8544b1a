import { databaseSyncJob, findByName, routesOf, type DatabaseSync } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { nameFinder, planTables } from './planned-tables.ts'
import { withSelection, withSinkTable, withSourceTable } from './route-edits.ts'

const routeOf = (job: DatabaseSync) => routesOf(databaseSyncJob(job))[0]!
const tables = (...names: string[]) => names.map((name) => ({ name, kind: 'table' as const }))
const targetNames = { maxLength: 12, unit: 'bytes' } as const

test('the indexed finder agrees with findByName', async () => {
  const name = fc.string({ unit: fc.constantFrom('a', 'A', 'b', 'İ'), maxLength: 3 })
  await fc.assert(
    fc.property(fc.uniqueArray(name), name, (names, wanted) => {
      const items = tables(...names)
      expect(nameFinder(items)(wanted)).toBe(findByName(items, wanted))
    }),
  )
})

test('a whole database takes its tables, but only the views that are named', () => {
  const source = [...tables('a', 'b'), { name: 'v', kind: 'view' }, { name: 'w', kind: 'view' }] as const
  const route = routeOf({
    source: { allTables: true, tables: [{ name: 'w' }, { name: 'b', filter: 'x' }, { name: 'gone' }] },
  })
  expect(planTables(route, { source, target: undefined, targetNames })).toMatchObject([
    { name: 'a', exists: undefined },
    { name: 'b', reading: { filter: 'x' } },
    { name: 'w', kind: 'view', missing: false },
    { name: 'gone', missing: true },
  ])
})

test('names clash when they reach the same existing table, and long ones are shortened', () => {
  const source = tables('Users', 'users', 'a_very_long_name')
  expect(
    planTables(routeOf({ source: { allTables: true } }), { source, target: tables('users'), targetNames }),
  ).toMatchObject([
    { target: 'users', exists: true, clashes: true },
    { target: 'users', exists: true, clashes: true },
    { target: expect.stringMatching(/^a_v_[0-9a-f]{8}$/), exists: false, clashes: false },
  ])
})

test('a mapping follows its renamed query, and goes with its table or its last setting', () => {
  const route = routeOf({
    source: { tables: [{ name: 'q', query: 'select 1' }] },
    sink: { tables: [{ source: 'q', name: 'out' }] },
  })
  expect(withSourceTable(route, { name: 'r', query: 'select 2' }, 'q').sink.tables).toEqual([
    { source: 'r', name: 'out' },
  ])
  expect(withSinkTable(route, 'q', { name: undefined }).sink.tables).toEqual([])
  expect(withSelection(route, { allTables: false, names: new Set(['t']), implied: new Set() })).toMatchObject({
    source: { tables: [{ name: 't' }] },
    sink: { tables: [] },
  })
})

test('a pattern of devices names its target without the stars', () => {
  const route = routeOf({ source: { tables: [{ name: 'line1.*' }] } })
  const wanted = (takesPaths: boolean) =>
    planTables(route, { source: [], target: [], targetNames, takesPaths })[0]!.wanted
  expect([wanted(true), wanted(false)]).toEqual(['line1', 'line1.*'])
})

test('a path need not be listed, and its target is named without its stars', () => {
  const route = routeOf({ source: { tables: [{ name: 'line1.*' }, { name: 'gone' }] } })
  expect(planTables(route, { source: [], target: [], targetNames, takesPaths: true })).toMatchObject([
    { target: 'line1', missing: false },
    { target: 'gone', missing: true },
  ])
})
