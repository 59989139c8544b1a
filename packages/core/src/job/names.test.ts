import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SEEDED } from '../values/testing/arbitraries.ts'
import { findByName, fitName, type NameRules } from './names.ts'

const stems = fc.string({ unit: fc.constantFrom('a', 'É', '列', '🚀', ' '), maxLength: 80, size: 'max' })

test.each<[NameRules, (name: string) => boolean]>([
  [{ maxLength: 63, unit: 'bytes' }, (name) => new TextEncoder().encode(name).length <= 63],
  [{ maxLength: 64, unit: 'characters', refused: /🚀| $/gu }, (name) => name.length <= 64 && !/🚀| $/u.test(name)],
])('names fit %o, stay apart, and change only if they must', async (rules, isAllowed) => {
  await fc.assert(
    fc.property(stems, (stem) => {
      const names = ['1', '2', ' ', '_', '🚀'].map((end) => stem + end)
      const fitted = names.map((name) => fitName(name, rules))
      expect(fitted.filter((name) => !isAllowed(name) || !name.isWellFormed())).toEqual([])
      expect(new Set(fitted).size).toBe(names.length)
      expect(names.map((name, i) => name === fitted[i])).toEqual(names.map(isAllowed))
    }),
    SEEDED,
  )
})

test('a name is found in another case only when that is unambiguous', () => {
  const items = [{ name: 'id' }, { name: 'ID' }, { name: 'Total' }]
  expect(['ID', 'Id', 'total'].map((name) => findByName(items, name)?.name)).toEqual(['ID', undefined, 'Total'])
})
