import { textColumn, textsOf, type Batch } from '@penstock/core'
import { expect, onTestFinished, test, vi } from 'vitest'
import { gathered } from './gather.ts'

const batchOf = (letters: string): Batch => ({ length: letters.length, columns: [textColumn(letters.split(''))] })
const lettersOf = (batch: Batch | undefined): string | undefined => batch && textsOf(batch.columns[0]!).join('')

test('batches are joined and cut to the batch size', async () => {
  const given = ['a', 'bcdefgh', 'i', 'j'].map(batchOf)
  expect((await Array.fromAsync(gathered(given, { batchSize: 3 }))).map(lettersOf)).toEqual(['abc', 'def', 'ghi', 'j'])
  expect((await Array.fromAsync(gathered(given, {}))).map(lettersOf)).toEqual(['abcdefghij'])
})

test('rows wait no longer than the interval for a source that has stalled', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const goOn = Promise.withResolvers<void>()
  async function* stalling(): AsyncGenerator<Batch> {
    yield* ['a', 'b'].map(batchOf)
    await goOn.promise
    yield batchOf('c')
  }
  const got: unknown[] = []
  const all = (async (): Promise<void> => {
    for await (const batch of gathered(stalling(), { batchSize: 100, batchIntervalMs: 500 })) got.push(lettersOf(batch))
  })()
  await vi.advanceTimersByTimeAsync(499)
  expect(got).toEqual([])
  await vi.advanceTimersByTimeAsync(1)
  expect(got).toEqual(['ab'])
  goOn.resolve()
  await all
  expect(got).toEqual(['ab', 'c'])
})
