import { databaseSyncJob, routesOf, type CursorChoices, type DatabaseSync } from '@penstock/core'
import { expect, test } from 'vitest'
import { planTables } from '../route/planned-tables.ts'
import { cursorRows, withCursorForAll, withSuggestions } from './cursor-model.ts'

const id = { name: 'id', unit: 'steps', indexed: true } as const
const at = { name: 'at', unit: 'seconds', indexed: false } as const
const CHOICES: CursorChoices[] = [
  { table: 'a', columns: [id, at], suggested: 'at' },
  { table: 'b', columns: [at], suggested: 'at' },
  { table: 'c', columns: [id], suggested: 'id' },
]

function planned(source: DatabaseSync['source']) {
  const route = routesOf(databaseSyncJob({ source }))[0]!
  const listed = CHOICES.map(({ table }) => ({ name: table, kind: 'table' as const }))
  const tables = planTables(route, { source: listed, target: [], targetNames: { maxLength: 63, unit: 'bytes' } })
  return [route.source, cursorRows(route.source, tables, CHOICES)] as const
}

test('a whole database takes the commonest suggestion, and lists only the tables that differ', () => {
  const { cursor, tables } = withSuggestions(...planned({ allTables: true }))
  expect([cursor, tables]).toEqual(['at', [{ name: 'c', cursor: 'id' }]])
})

test('suggestions leave a chosen cursor alone', () => {
  const { tables } = withSuggestions(...planned({ tables: [{ name: 'a', cursor: 'id' }, { name: 'b' }] }))
  expect(tables.map(({ cursor }) => cursor)).toEqual(['id', 'at'])
})

test('a cursor for all replaces those of the tables that have it, and drops a lookback in another unit', () => {
  const own = ['a', 'c'].map((name) => ({ name, cursor: 'id', lookback: 5 }))
  expect(withCursorForAll(...planned({ tables: own }), 'at').tables).toEqual([{ name: 'a' }, own[1]])
})
