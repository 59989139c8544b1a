import { rowTexts, textColumn, type Batch } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Spool } from './spool.ts'

const batchOf = (texts: (string | null)[]): Batch => ({ length: texts.length, columns: [textColumn(texts)] })

test('every reader gets every batch, in whatever turns they read, and the source is gone through once', async () => {
  const pieces = fc.array(fc.array(fc.option(fc.string()), { minLength: 1 }))
  const property = fc.asyncProperty(pieces, fc.array(fc.subarray([0, 1, 2])), async (given, turns) => {
    let pulled = 0
    const spool = new Spool(
      (async function* () {
        for (const texts of given) yield (pulled++, batchOf(texts))
      })(),
    )
    const readers = [spool.read(), spool.read(), spool.read()]
    const got: unknown[][] = [[], [], []]
    const step = async (reader: number) => {
      const { value } = await readers[reader].next()
      if (value) got[reader].push(rowTexts(value).flat())
    }
    for (const turn of [...turns, ...given.map(() => [0, 1, 2])]) await Promise.all(turn.map(step))
    await spool.close()
    expect(got).toEqual([given, given, given])
    expect(pulled).toBe(given.length)
  })
  await fc.assert(property, { seed: 7, numRuns: 60 })
})

test('a reader that is behind a failure meets it too, and never takes the rows before it for all', async () => {
  const spool = new Spool(
    (async function* () {
      yield batchOf(['a'])
      throw new Error('cut')
    })(),
  )
  const behind = spool.read()
  await behind.next()
  await expect(Array.fromAsync(spool.read())).rejects.toThrow('cut')
  expect(spool.isSpent).toBe(true)
  await expect(Array.fromAsync(behind)).rejects.toThrow('cut')
  await spool.close()
})

test('the source is freed when the last reader leaves early, and what was read never passes for all', async () => {
  let isFreed = false
  const spool = new Spool(
    (async function* () {
      try {
        for (;;) yield batchOf(['a'])
      } finally {
        isFreed = true
      }
    })(),
  )
  const readers = [spool.read(), spool.read()]
  for (const reader of readers) await reader.next()
  await readers[0].return(undefined)
  await readers[1].next()
  expect([isFreed, spool.isSpent]).toEqual([false, false])
  await readers[1].return(undefined)
  expect([isFreed, spool.isSpent]).toEqual([true, true])
  await expect(Array.fromAsync(spool.read())).rejects.toThrow('file closed')
})
