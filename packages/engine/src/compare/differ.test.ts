import { rowTexts, textColumn } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Differ } from './differ.ts'
import { HASH_WORDS, hashRows } from './row-hash.ts'

type Row = [key: string, value: string | null]

const row = fc.tuple(fc.constantFrom('a', 'b', 'c', 'd', 'ab', ''), fc.constantFrom('', 'b', '1', null))
const rows = fc.array(row, { maxLength: 30 })

function* batches(all: Row[]) {
  for (let at = 0; at < all.length; at += 7) {
    const some = all.slice(at, at + 7)
    yield { length: some.length, columns: [0, 1].map((i) => textColumn(some.map((values) => values[i]))) }
  }
}

function differ(source: Row[], target: Row[], keys: number[], most: number) {
  async function* read() {
    for (const compared of batches(source)) yield { compared }
  }
  return new Differ({ keys, late: [] }, { source: read, target: () => batches(target) }, most)
}

const sorted = (all: unknown[]) => all.map((values) => JSON.stringify(values)).sort()

function minus(all: Row[], taken: Row[]): string[] {
  const left = sorted(all)
  for (const text of sorted(taken)) if (left.includes(text)) left.splice(left.indexOf(text), 1)
  return left
}

test('finds exactly the rows that the target lacks, however little it may hold at once', async () => {
  await fc.assert(
    fc.asyncProperty(
      rows,
      rows,
      fc.constantFrom([], [0]),
      fc.constantFrom(1, 5, 100),
      async (source, target, keys, most) => {
        const found = await Array.fromAsync(differ(source, target, keys, most).lacking())
        const lacking = found.flatMap((item) =>
          item.kind === 'lacking' ? rowTexts(item.rows.compared, item.missing) : [],
        )
        expect(sorted(lacking)).toEqual(minus(source, target))
      },
    ),
    { seed: 1, numRuns: 60 },
  )
})

test('sorts every difference into one kind', async () => {
  const keyed = fc.uniqueArray(row, { selector: ([key]) => key })
  await fc.assert(
    fc.asyncProperty(keyed, keyed, fc.constantFrom(1, 100), async (source, target, most) => {
      const kinds = { missing: [] as unknown[], different: [] as unknown[], extra: [] as unknown[] }
      for await (const item of differ(source, target, [0], most).all({ versions: false, strangers: false })) {
        if (item.kind === 'surplus') kinds.extra.push(...rowTexts(item.batch, item.extra))
        else
          for (const kind of ['missing', 'different'] as const)
            kinds[kind].push(...rowTexts(item.rows.compared, item[kind]))
      }
      const [inSource, inTarget] = [new Map(source), new Map(target)]
      expect(sorted(kinds.missing)).toEqual(sorted(source.filter(([key]) => !inTarget.has(key))))
      expect(sorted(kinds.different)).toEqual(
        sorted(source.filter(([key, value]) => inTarget.has(key) && inTarget.get(key) !== value)),
      )
      expect(sorted(kinds.extra)).toEqual(sorted(target.filter(([key]) => !inSource.has(key))))
    }),
    { seed: 2, numRuns: 60 },
  )
})

test('rows that differ in two bits collide in each lane no more than chance allows', () => {
  const texts = []
  for (let a = 0; a < 7 * 40; a++) {
    for (let b = 0; b < a; b++) {
      const bytes = Buffer.alloc(40, 'a')
      for (const bit of [a, b]) bytes[Math.floor(bit / 7)] ^= 1 << (bit % 7)
      texts.push(bytes.toString())
    }
  }
  const hashes = hashRows(texts.length, [textColumn(texts)])
  for (let lane = 0; lane < HASH_WORDS; lane++) {
    const distinct = new Set(hashes.filter((_, i) => i % HASH_WORDS === lane)).size
    // Chance gives 0.2 among these 39,060.
    expect(texts.length - distinct).toBeLessThan(4)
  }
})
