import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SEEDED } from '../../../core/src/values/testing/arbitraries.ts'
import { groupByParents } from './groups.ts'

/** Each table's parents. */
const schemas = fc
  .integer({ min: 1, max: 9 })
  .chain((size) => fc.array(fc.uniqueArray(fc.nat(size - 1), { maxLength: 2 }), { minLength: size, maxLength: size }))

function reaches(from: number, to: number, next: (table: number) => number[]): boolean {
  const seen = new Set([from])
  for (const table of seen) for (const other of next(table)) seen.add(other)
  return seen.has(to)
}

test('tables share a group just when they must, and otherwise wait for their parents', async () => {
  await fc.assert(
    fc.property(schemas, fc.boolean(), (parents, tied) => {
      const tables = parents.map((_, table) => table)
      const up = (table: number) => parents[table]!
      const linked = (table: number) => [...up(table), ...tables.filter((child) => tied && up(child).includes(table))]
      const groups = groupByParents(tables, up, () => tied)
      const order = groups.flatMap(({ members }) => members)
      const groupOf = (table: number) => groups.find(({ members }) => members.includes(table))!
      expect(order.toSorted((a, b) => a - b)).toEqual(tables)
      for (const table of tables) {
        const mustShare = tables.filter((other) => reaches(table, other, linked) && reaches(other, table, linked))
        expect(groupOf(table).members.toSorted((a, b) => a - b)).toEqual(mustShare)
        for (const parent of up(table)) {
          if (!reaches(parent, table, up)) expect(order.indexOf(parent)).toBeLessThan(order.indexOf(table))
          expect([groupOf(table), ...groupOf(table).after]).toContain(groupOf(parent))
        }
      }
    }),
    SEEDED,
  )
})
