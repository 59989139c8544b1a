import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { refusal, Rig, type RigRun } from './rig.ts'

function rigWith(...texts: string[]): Rig {
  return Object.assign(new Rig(), { rows: texts.map((text, i) => ({ tick: String(i + 1), text })) })
}

function refuseAfter(rig: Rig, count: number): void {
  rig.onMessage = () => (count-- === 0 ? Promise.reject(refusal('transient')) : undefined)
}

const sentKeys = (rig: Rig): string[] => [...rig.store.entries.keys()].filter((key) => key.startsWith('sent/'))

describe('with no cursor', () => {
  test('a refusal is not retried, counts what was accepted, and the next run sends the rest', async () => {
    const rig = rigWith('a', 'b', 'c', 'd', 'e')
    rig.rows.push({ ...rig.rows[0] })
    refuseAfter(rig, 2)
    expect((await rig.run()).tables[0]).toMatchObject({ status: 'failed', written: 2, error: { code: 'transient' } })
    expect(rig.received).toHaveLength(2)
    expect(await rig.run()).toMatchObject({ status: 'succeeded', resumed: true, tables: [{ read: 6, written: 4 }] })
    expect(rig.drain()).toEqual(['a', 'a', 'b', 'c', 'd', 'e'])
    expect(sentKeys(rig)).toEqual([])
    expect((await rig.run()).tables[0].written).toBe(6)
  })

  test('starting over sends everything, and leaves nothing of the unfinished run', async () => {
    const rig = rigWith('a', 'b', 'c')
    refuseAfter(rig, 2)
    await rig.run()
    expect((await rig.run({ startOver: true })).tables[0].written).toBe(3)
    expect(sentKeys(rig)).toEqual([])
  })

  test('a source that fails in passing is read again, and nothing is sent twice', async () => {
    const rig = rigWith('a', 'b', 'c', 'd', 'e')
    let batches = 0
    rig.onBatch = () => (++batches === 2 ? Promise.reject(refusal('transient')) : undefined)
    expect((await rig.run()).tables[0]).toMatchObject({ status: 'done', read: 5, written: 5 })
    expect(rig.drain()).toEqual(['a', 'b', 'c', 'd', 'e'])
  })

  test('a stop keeps the message that was on its way', async () => {
    const rig = rigWith('a', 'b', 'c')
    const stop = new AbortController()
    rig.onMessage = () => stop.abort()
    expect(await rig.run({ signal: stop.signal })).toMatchObject({ status: 'stopped', tables: [{ written: 1 }] })
    await rig.run()
    expect(rig.drain()).toEqual(['a', 'b', 'c'])
  })

  test('when one writer fails, the messages of the others are counted and kept', async () => {
    const rig = Object.assign(rigWith('a', 'b', 'c', 'd', 'e', 'f'), { writers: 3 })
    let calls = 0
    rig.onMessage = () => (++calls === 3 ? Promise.reject(refusal('server')) : sleep(10))
    expect((await rig.run()).tables[0].written).toBe(2)
    expect([calls, rig.mostAtOnce]).toEqual([3, 3])
    await rig.run()
    expect(rig.drain()).toEqual(['a', 'b', 'c', 'd', 'e', 'f'])
  })

  test('a row that is refused is found within its message, and held against the error limit', async () => {
    const rig = Object.assign(rigWith('a', 'bad', 'c'), { rowsPerMessage: 3 })
    rig.onMessage = (rows) =>
      rows.some(({ text }) => text === 'bad') ? Promise.reject(refusal('rejected')) : undefined
    expect((await rig.run()).tables[0]).toMatchObject({ status: 'failed', written: 1, error: { code: 'rejected' } })
    const { tables } = await rig.run({ settings: { errorLimit: { rows: 1 } } })
    expect(tables[0]).toMatchObject({ status: 'done', written: 1, rejected: 1 })
    expect(rig.drain()).toEqual(['a', 'c'])
    expect([...rig.store.rejects.values()].flat().map(({ values }) => values.text)).toEqual(['bad', 'bad'])
  })
})

describe('with a cursor', () => {
  const source = { cursor: 'tick', lookback: { steps: 2 } }
  const fromNow: RigRun = { source, sink: { firstRun: 'from-now' } }
  async function sends(rig: Rig, run: RigRun): Promise<string[]> {
    expect((await rig.run(run)).status).toBe('succeeded')
    return rig.drain()
  }

  test('a first run from now sends nothing; ties, late commits and copies that follow are sent', async () => {
    const rig = rigWith('a', 'b', 'c', 'd', 'e')
    rig.rows.push({ tick: null, text: 'undated' })
    expect(await sends(rig, fromNow)).toEqual([])
    expect(await sends(rig, fromNow)).toEqual([])
    rig.rows.push({ tick: '5', text: 'tie' }, { tick: '3', text: 'late' }, { tick: '5', text: 'e' })
    rig.rows.push({ tick: null, text: 'undated too' })
    expect(await sends(rig, fromNow)).toEqual(['e', 'late', 'tie', 'undated too'])
    expect(await sends(rig, fromNow)).toEqual([])
  })

  test('a first run from now that finds no row still counts as the first', async () => {
    const rig = rigWith()
    await sends(rig, fromNow)
    rig.rows.push({ tick: '1', text: 'first alarm' })
    expect(await sends(rig, fromNow)).toEqual(['first alarm'])
  })

  test('a first run from now that is killed at any write never leads to a flood', async () => {
    for (let writes = 0; writes < 8; writes++) {
      const rig = rigWith('a', 'b', 'c', 'd', 'e')
      rig.store.writesLeft = writes
      await rig.run(fromNow)
      rig.store.writesLeft = Infinity
      expect(await sends(rig, fromNow)).toEqual([])
    }
  })

  test('columns that come, go or are renamed make no row new', async () => {
    const rig = rigWith('a', 'b')
    rig.columns = ['tick', 'text', 'old']
    await sends(rig, { source })
    rig.columns = ['tick', 'text', 'old', 'added']
    rig.rows.push({ tick: '2', text: 'c', added: 'x' })
    expect(await sends(rig, { source })).toEqual(['c'])
    rig.columns = ['text', 'tick']
    rig.rows.push({ tick: '2', text: 'd' })
    expect(await sends(rig, { source })).toEqual(['d'])
    const fields = [
      { source: 'tick', target: 'when' },
      { source: 'text', target: 'text' },
      { constant: '7', target: 'run' },
    ]
    expect(await sends(rig, { source, sink: { tables: [{ source: 'events', fields }] } })).toEqual([])
  })

  test('neither a longer lookback nor the loss of the latest rows brings old ones back', async () => {
    const rig = rigWith('a', 'b', 'c', 'd', 'e', 'f')
    await sends(rig, { source })
    rig.rows.length = 2
    for (const steps of [2, 100, 100])
      expect(await sends(rig, { source: { ...source, lookback: { steps } } })).toEqual([])
  })

  test('only the last window is kept', async () => {
    const rig = rigWith(...Array.from({ length: 300 }, (_, i) => `row ${i}`))
    await sends(rig, { source })
    expect(sentKeys(rig).reduce((sum, key) => sum + rig.store.entries.get(key)!.value.length, 0)).toBeLessThan(1_000)
  })

  test('each job has its own window, and so has each value of a parameter', async () => {
    const rig = rigWith('east 1', 'west 2')
    const region = (value: string, jobKey?: string): RigRun => ({
      source: { ...source, tables: [{ name: 'events', filter: '${region}' }] },
      parameters: [{ name: 'region', value }],
      jobKey,
    })
    expect(await sends(rig, region('east'))).toEqual(['east 1'])
    expect(await sends(rig, region('east', 'another'))).toEqual(['east 1'])
    rig.rows.push({ tick: '3', text: 'east 3' }, { tick: '50', text: 'west 50' })
    expect(await sends(rig, region('west'))).toEqual(['west 2', 'west 50'])
    expect(await sends(rig, region('east'))).toEqual(['east 3'])
  })

  test('an edited filter goes on from where the job was', async () => {
    const rig = rigWith('a')
    const filtered = (filter: string): RigRun => ({
      ...fromNow,
      source: { ...source, tables: [{ name: 'events', filter }] },
    })
    await sends(rig, filtered('a'))
    rig.rows.push({ tick: '9', text: 'ab' })
    expect(await sends(rig, filtered('ab'))).toEqual(['ab'])
    expect(await sends(rig, filtered('a'))).toEqual([])
  })

  test('adopt passes over what is waiting, and reset makes the next run a first one', async () => {
    const rig = rigWith('a')
    await sends(rig, { source })
    rig.rows.push({ tick: '2', text: 'b' }, { tick: '20', text: 'c' })
    expect(await sends(rig, { source, action: { kind: 'adopt' } })).toEqual([])
    expect(await sends(rig, { source })).toEqual([])
    await sends(rig, { source, action: { kind: 'reset' } })
    expect(await sends(rig, { source })).toEqual(['a', 'b', 'c'])
  })

  test('a rejected row that is still in the window is not counted again', async () => {
    const rig = rigWith('a', 'bad')
    rig.onMessage = ([row]) => (row.text === 'bad' ? Promise.reject(refusal('rejected')) : undefined)
    await sends(rig, { source, settings: { errorLimit: { rows: 1 } } })
    expect((await rig.run({ source })).tables[0]).toMatchObject({ status: 'done', written: 0, rejected: 0 })
  })

  test.each<[RigRun, string]>([
    [{ source, action: { kind: 'verify', repair: true } }, 'cannot be read back, so it cannot be verified'],
    [{ source, action: { kind: 'reload' } }, 'cannot be read back, so it cannot be reloaded'],
    [{ source, action: { kind: 'retry-rejected' } }, 'cannot be read back'],
    [{ settings: { verify: { every: 1 } } }, 'cannot be verified, since what was sent cannot be read back'],
    [{ sink: { firstRun: 'from-now' } }, 'cannot start from now without a cursor'],
  ])('%j is refused with the reason', async (run, reason) => {
    const rig = rigWith('a')
    const { error } = await rig.run(run)
    expect(error).toMatchObject({ code: 'invalid', message: { en: expect.stringContaining(reason) } })
    expect(rig.received).toEqual([])
  })
})
