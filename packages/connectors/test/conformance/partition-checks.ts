// For sinks that keep tables as files.
import type { TableLoad, TableSchema } from '@penstock/core'
import { expect } from 'vitest'
import { byId, failureCode, notes, receiptFor, type Bench, type Checks } from './bench.ts'
import type { Texts } from './driver.ts'

const COLUMNS = { id: { kind: 'int', bits: 32 }, note: { kind: 'text' }, day: { kind: 'text' } } as const

const inDay = (day: string | null, rows: readonly Texts[]): Texts[] => rows.map((row) => [...row, day])

async function byDay(bench: Bench, name: string, rows: readonly Texts[]): Promise<TableSchema> {
  const { target } = await bench.newTable(name, COLUMNS)
  const wanted = { ...target, files: undefined, partitionKeys: ['day'] }
  const { schema } = await bench.endpoint.sink.designTable(wanted, new Map(), bench.driver.options)
  await bench.write(bench.loadInto(schema, { create: true, partitions: { fixed: {}, overwrite: 'partitions' } }), rows)
  return bench.describe(name)
}

export const PARTITION_CHECKS: Checks = {
  async 'partition values of any spelling are written, read and chosen exactly'(bench) {
    const days = ['1', '10', '007', 'a/b', '50%', 'x=y: "数"']
    const rows = days.map((day, i) => [String(i), 'note', day])
    const schema = await byDay(bench, 'parted', rows)
    expect(schema.partitionKeys).toEqual(['day'])
    expect(await bench.subject.rows('parted', COLUMNS)).toEqual(rows)
    expect(byId(await bench.read({ schema }))).toEqual(rows)
    for (const [i, day] of [...days, '2'].entries())
      expect(await bench.read({ schema }, { where: [{ column: 'day', oneOf: [day] }] })).toEqual(rows.slice(i, i + 1))
  },

  async 'overwrite replaces the partitions written, a named one, or the table'(bench) {
    const [a, b, c] = [inDay('a', notes(1, 2)), inDay('b', notes(3, 4)), inDay('c', notes(5, 6))]
    const schema = await byDay(bench, 'parted', [...a, ...b, ...c])
    const overwrite = async (partitions: TableLoad['partitions'], rows: Texts[]): Promise<Texts[]> => {
      await bench.write(bench.loadInto(schema, { mode: 'overwrite', partitions }), rows)
      return bench.subject.rows('parted', COLUMNS)
    }
    const [newB, d] = [inDay('b', notes(4, 4, 'new')), inDay('d', notes(7, 7))]
    expect(await overwrite({ fixed: {}, overwrite: 'partitions' }, [...newB, ...d])).toEqual([
      ...a,
      ...newB,
      ...c,
      ...d,
    ])
    expect(await overwrite({ fixed: { day: 'c' }, overwrite: 'partitions' }, [])).toEqual([...a, ...newB, ...d])
    expect(await overwrite({ fixed: {}, overwrite: 'table' }, c)).toEqual(c)
    expect(await overwrite({ fixed: {}, overwrite: 'table' }, [])).toEqual([])
    expect((await bench.describe('parted')).columns.map(({ name }) => name)).toEqual(Object.keys(COLUMNS))
  },

  async 'a load that would create a table which has appeared changes nothing, and may be tried again'(bench) {
    const load = await bench.newTable('raced')
    const claim = await bench.prepare(load)
    await bench.runTask(load, 0, notes(3, 4))
    await bench.subject.createNotes('raced', notes(1, 2))
    expect(await failureCode(claim.commit([{ load, receipt: receiptFor(2) }]))).toBe('transient')
    await claim.abandon()
    await claim.release()
    expect(await bench.storedNotes('raced')).toEqual(notes(1, 2))
  },

  async 'a commit record outlasts other jobs’ loads, until it is forgotten'(bench) {
    const { schema } = await bench.notesTable('shared', notes(1, 1))
    const load = bench.loadInto(schema)
    const claim = await bench.prepare(load)
    await bench.runTask(load, 0, notes(2, 2))
    await claim.commit([{ load, receipt: receiptFor(1) }])
    await claim.release()
    await bench.write(bench.loadInto(schema), notes(3, 3))
    const committed = async (fence: number): Promise<string[]> => {
      const again = await bench.endpoint.sink.claim([{ ...load, fence }])
      await again.release()
      return [...again.committed.keys()]
    }
    expect(await committed(2)).toEqual([load.id])
    await bench.endpoint.sink.forget([load])
    expect(await committed(3)).toEqual([])
    expect(await bench.subject.tables()).toEqual(['shared'])
  },
}
