// What a sink with no staging promises instead.
import type { TableLoad } from '@penstock/core'
import { expect } from 'vitest'
import { batchOf, notes, receiptFor, type Bench, type Checks } from './bench.ts'

const noted = async ({ endpoint: { sink } }: Bench, load: TableLoad): Promise<TableLoad> => ({
  ...load,
  note: await sink.noteFor?.(load),
})

export const IDEMPOTENT_CHECKS: Checks = {
  async 'a load that is done again, after a break or whole, leaves each row once'(bench) {
    const { schema } = await bench.notesTable('retried', notes(1, 2, 'old'))
    const load = await noted(bench, bench.loadInto(schema))
    const claim = await bench.prepare(load)
    await bench.runTask(load, 0, notes(5, 6, 'unfinished'), () => Promise.resolve(false))
    expect(await claim.abandon()).toEqual(new Map())
    await claim.release()
    for (const fence of [2, 3]) {
      await bench.write({ ...load, fence }, [['3', null], ...notes(4, 6)])
      expect(await bench.storedNotes('retried')).toEqual([...notes(1, 2, 'old'), ['3', null], ...notes(4, 6)])
    }
    expect(await bench.subject.tables()).toEqual(['retried'])
  },

  async 'another load adds its rows, however soon it follows'(bench) {
    await bench.write(await bench.newTable('fresh'), notes(1, 5_000))
    await bench.write(bench.loadInto(await bench.describe('fresh')), notes(5_001, 5_002))
    expect(await bench.storedNotes('fresh')).toEqual(notes(1, 5_002))
  },

  async 'a task may run in another process'(bench) {
    const load = await noted(bench, await bench.newTable('fresh'))
    const claim = await bench.prepare(load)
    await bench.runTask(load, 0, notes(1, 2), undefined, await bench.open())
    await claim.commit([{ load, receipt: receiptFor(2) }])
    await claim.release()
    expect(await bench.storedNotes('fresh')).toEqual(notes(1, 2))
  },

  async 'an overwrite leaves only its own rows, even none, and no other table changes'(bench) {
    const { schema } = await bench.notesTable('replaced', notes(1, 3, 'old'))
    await bench.notesTable('replaced2', notes(1, 1))
    for (const rows of [notes(3, 4), []]) {
      await bench.write(bench.loadInto(schema, { mode: 'overwrite' }), rows)
      expect(await bench.storedNotes('replaced')).toEqual(rows)
    }
    expect(await bench.storedNotes('replaced2')).toEqual(notes(1, 1))
  },

  async 'a write fails with the error that stopped its rows'(bench) {
    const load = await noted(bench, await bench.newTable('fresh'))
    await bench.prepare(load)
    const writer = await bench.endpoint.sink.openTask(load, 0)
    function* failing(): Generator<ReturnType<typeof batchOf>> {
      yield batchOf(load.target, notes(1, 2))
      throw new Error('the source broke')
    }
    await expect(writer.write(failing())).rejects.toThrow('the source broke')
    await writer.close()
  },
}
