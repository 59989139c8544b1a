import { textColumn, type StateEntry, type StateStore } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SentLog } from '../state/sent-log.ts'
import { Marker } from './marks.ts'
import { SentRows } from './sent-rows.ts'

function memoryStore(): StateStore {
  const entries = new Map<string, StateEntry>()
  return {
    list: async (prefix) => [...entries.values()].filter(({ key }) => key.startsWith(prefix)),
    put: async (key, value) => !entries.has(key) && Boolean(entries.set(key, { key, value, revision: 1 })),
    remove: async () => {},
    keepRejects: async () => {},
  }
}

const markerOf = (texts: readonly string[]): Marker =>
  new Marker({ length: texts.length, columns: [textColumn(texts)] }, ['text'], undefined)

test('however few rows fit in memory, the shares give each unsent copy once', async () => {
  const texts = fc.array(fc.nat(12).map(String), { minLength: 1, maxLength: 40 })
  const property = fc.asyncProperty(texts, texts, fc.integer({ min: 1, max: 50 }), async (sent, source, most) => {
    const log = new SentLog(memoryStore(), 'log')
    await log.clear()
    await log.append(markerOf(sent).marks([['text']]))
    const unsent: string[] = []
    for await (const share of SentRows.shares(() => log.read(), ['text'], most)) {
      const own = share.unsent(markerOf(source), source.length).map((row) => source[row])
      if (own.length > 0) await log.append(markerOf(own).marks([['text']]))
      unsent.push(...own)
    }
    const expected = [...source]
    for (const text of sent) if (expected.includes(text)) expected.splice(expected.indexOf(text), 1)
    expect(unsent.sort()).toEqual(expected.sort())
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
})

test('a log goes on over pages and runs, and a second writer is stopped', async () => {
  const store = memoryStore()
  const marks = markerOf(Array.from({ length: 60_000 }, (_, i) => String(i))).marks([['text']])
  const [first, second] = [new SentLog(store, 'log'), new SentLog(store, 'log')]
  await first.clear()
  for (let i = 0; i < 3; i++) await first.append(marks)
  expect(await store.list('log/1/')).toHaveLength(1)
  await Array.fromAsync(second.read())
  await second.append(marks)
  await expect(first.append(marks)).rejects.toThrow('taken over')
  const read = await Array.fromAsync(new SentLog(store, 'log').read(), ({ batch }) => batch.length)
  expect(read).toEqual([60_000, 60_000, 60_000, 60_000])
})
