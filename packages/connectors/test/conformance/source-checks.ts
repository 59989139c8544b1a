import { expect } from 'vitest'
import { AS_TARGET, byId, failureCode, notes, type Checks, type SourceBench } from './bench.ts'

/** For a source that has tables of its own. */
export const CATALOG_CHECKS: Checks<SourceBench> = {
  async 'the catalog lists tables, and describes them by exact name'(bench) {
    const { catalog } = bench.endpoint
    // As a source, a time series also shows its time, and goes by paths.
    const purpose = bench.driver.idempotent ? AS_TARGET : undefined
    for (const name of ['b_b', 'bxb', bench.awkwardName]) await bench.subject.createNotes(name, [])
    expect((await catalog.listTables(purpose)).map(({ name }) => name)).toEqual([bench.awkwardName, 'b_b', 'bxb'])
    const described = await catalog.describeTables(['b_b', 'missing', 'BXB', bench.awkwardName], purpose)
    expect(described.map(({ name }) => name).sort()).toEqual([bench.awkwardName, 'b_b'])
    expect(described[0]).toMatchObject({
      kind: 'table',
      primaryKey: bench.hasKeys ? ['id'] : [],
      columns: [
        { name: 'id', type: { kind: 'int' }, nullable: !bench.hasKeys },
        { name: 'note', type: { kind: 'text' }, nullable: true },
      ],
    })
  },
}

export const CONNECTION_CHECKS: Checks<SourceBench> = {
  async 'closing ends a call that is still connecting'(bench) {
    const endpoint = await bench.open()
    const listing = failureCode(
      bench.subject.optionsOf ? endpoint.catalog.describeTables(['t'], bench.purpose) : endpoint.catalog.listTables(),
    )
    await endpoint.close()
    expect(await listing).toBe('stopped')
  },
}

export const SOURCE_CHECKS: Checks<SourceBench> = {
  async 'a read gives the columns, ranges and number of rows asked for'(bench) {
    const rows = [...notes(1, 4), ['5', null], ['6', '']]
    const relation = await bench.notesTable(bench.awkwardName, rows)
    const ids = async (request: Parameters<typeof bench.read>[1]): Promise<string> =>
      byId(await bench.read(relation, { columns: ['id'], ...request })).join()
    expect(byId(await bench.read(relation))).toEqual(rows)
    expect(await bench.read(relation, { columns: ['note', 'id'], where: [{ column: 'id', through: '1' }] })).toEqual([
      ['note 1', '1'],
    ])
    expect(await ids({ where: [{ column: 'id', from: '2', through: '4' }] })).toBe('2,3,4')
    expect(await ids({ where: [{ column: 'id', from: '2', below: '4' }] })).toBe('2,3')
    expect(await ids({ where: [{ column: 'id', from: '7' }] })).toBe('')
    expect(await ids({ where: [{ column: 'note' }, { column: 'id', from: '4' }] })).toBe('4,6')
    expect(await ids({ where: [{ column: 'note', from: 'note 4', orNull: true }] })).toBe('4,5')
    expect(await ids({ where: [{ column: 'note', from: `z' or ''='\\` }] })).toBe('')
    expect(await ids({ descendingBy: 'note', limit: 2 })).toBe('3,4')
    expect(await bench.read(relation, { limit: 3 })).toHaveLength(3)
  },

  async 'a large read comes in several batches, and may be left early'(bench) {
    const rows = notes(1, 4_000, 'x'.repeat(900))
    const relation = await bench.notesTable('large', rows)
    for await (const batch of bench.endpoint.source.read({ relation, columns: ['id', 'note'] })) {
      expect(batch.length).toBeGreaterThan(0)
      expect(batch.length).toBeLessThan(rows.length)
      break
    }
    expect(byId(await bench.read(relation))).toEqual(rows)
  },

  async 'splits hold every row once'(bench) {
    const rows = notes(-3, 13).map(([id, note], i) => [id!, i % 3 === 0 ? null : note!])
    const relation = await bench.notesTable('split', rows)
    for (const column of bench.driver.idempotent ? [undefined] : [undefined, 'id', 'note']) {
      for (const count of [1, 2, 4, 17, 40]) {
        const opened = await bench.endpoint.source.open(relation, { count, column })
        const found = []
        for (const split of opened.splits)
          found.push(...(await bench.read(relation, { split, snapshot: opened.snapshot })))
        await opened.close()
        expect(byId(found)).toEqual(rows)
        expect(opened.splits.length).toBeLessThanOrEqual(count)
        if (column && bench.hasKeys) expect(opened.splits.length).toBeGreaterThanOrEqual(Math.min(count, 2))
      }
    }
  },

  async 'a stop ends a read that is under way'(bench) {
    const relation = await bench.notesTable('large', notes(1, 4_000, 'x'.repeat(900)))
    const stop = new AbortController()
    const { source } = await bench.open(stop.signal)
    const read = async (): Promise<void> => {
      for await (const batch of source.read({ relation, columns: ['id', 'note'] })) stop.abort(batch.length)
    }
    expect(await failureCode(read())).toBe('stopped')
    expect(await failureCode(read())).toBe('stopped')
  },
}
