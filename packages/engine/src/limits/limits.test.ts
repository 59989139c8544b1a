import { setTimeout as sleep } from 'node:timers/promises'
import { makeColumn, type Batch, type SharedState, type StateEntry } from '@penstock/core'
import { expect, test } from 'vitest'
import { paced } from './pace.ts'
import { queuedRead } from './queued-read.ts'
import { ReadQueue } from './read-queue.ts'

function batchOf(...values: number[]): Batch {
  const { length } = values
  const data = new Uint8Array(Int32Array.from(values).buffer)
  return { length, columns: [makeColumn({ type: { kind: 'int', bits: 32, signed: true }, length, data })] }
}
const valuesOf = ({ columns: [column], length }: Batch) =>
  Array.from({ length }, (_, row) => Buffer.from(column.data).readInt32LE(row * 4))

test.each([{ rowsPerSecond: 8 }, { rowsPerSecond: 1000, bytesPerSecond: 32 }])(
  'slices batches for %j',
  async (limit) => {
    const costs: number[] = []
    const source = ReadableStream.from([batchOf(1, 2, 3, 4, 5), batchOf(6)])
    const slices = await Array.fromAsync(
      paced(source, limit, async (seconds) => void costs.push(seconds)),
      valuesOf,
    )
    expect(slices).toEqual([[1, 2], [3, 4], [5], [6]])
    expect(costs).toEqual([0.25, 0.25, 0.125, 0.125])
  },
)

/** One connection, as several processes see it. */
function connection(most: number) {
  let entry: StateEntry | undefined
  const shared: SharedState = {
    list: async () => (entry ? [entry] : []),
    async put(key, value, revision) {
      if ((entry?.revision ?? 0) !== revision) return false
      entry = { key, value, revision: revision + 1 }
      return true
    },
  }
  const seen = { open: 0, most: 0, waits: 0 }
  const timing = { pollMilliseconds: 5, leaseMilliseconds: 60_000, stallMilliseconds: 20 }
  const join = (own: Partial<ConstructorParameters<typeof ReadQueue>[0]> = {}) =>
    new ReadQueue({
      shared,
      key: 'k',
      most,
      timing,
      signal: new AbortController().signal,
      onWait: () => seen.waits++,
      ...own,
    })
  async function* rows(failure?: Error): AsyncGenerator<Batch> {
    seen.most = Math.max(seen.most, ++seen.open)
    try {
      for (const value of [1, 2, 3]) yield await sleep(2, batchOf(value))
      if (failure) throw failure
    } finally {
      seen.open--
    }
  }
  return { shared, seen, timing, join, rows, places: () => JSON.parse(entry!.value) as unknown[] }
}

test('holds the reads of several processes to the limit, and leaves no place taken', async () => {
  const { seen, join, rows, places } = connection(2)
  const reads = [join(), join(), join()].flatMap((queue) => [1, 2, 3].map(() => queuedRead(rows, queue)))
  for (const read of await Promise.all(reads.map((each) => Array.fromAsync(each, valuesOf))))
    expect(read.flat()).toEqual([1, 2, 3])
  expect(seen.most).toBe(2)
  expect(seen.waits).toBeGreaterThan(0)
  expect(places()).toEqual([])
})

test('two runs that each hold what the other needs both end, within the limit', async () => {
  const [one, two] = [connection(1), connection(1)]
  const held = [one, two].map(({ rows, join }) => queuedRead(rows, join()))
  for (const read of held) await read.next()
  const needed = [two, one].map(({ rows, join }) => Array.fromAsync(queuedRead(rows, join()), valuesOf))
  expect((await Promise.all(needed)).flat(2)).toEqual([1, 2, 3, 1, 2, 3])
  for (const read of held) expect((await Array.fromAsync(read, valuesOf)).flat()).toEqual([2, 3])
  expect([one.seen.most, two.seen.most]).toEqual([1, 1])
})

test('a read that fails on its way to disk does not pass for whole', async () => {
  const { join, rows } = connection(1)
  const failing = queuedRead(() => rows(new Error('cut')), join())
  await failing.next()
  await Array.fromAsync(queuedRead(rows, join()))
  await expect(Array.fromAsync(failing)).rejects.toThrow('cut')
})

test('a stop ends the wait, and the place of a process that died lapses', async () => {
  const { shared, timing, join, places } = connection(1)
  let isDead = false
  const put: SharedState['put'] = (...entry) => (isDead ? new Promise(() => {}) : shared.put(...entry))
  await join({ shared: { ...shared, put }, timing: { ...timing, leaseMilliseconds: 300 } }).enter()
  const stop = new AbortController()
  await expect(join({ signal: stop.signal, onWait: () => stop.abort() }).enter()).rejects.toThrow('aborted')
  isDead = true
  const leave = await join().enter()
  await leave()
  expect(places()).toEqual([])
})
