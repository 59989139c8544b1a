import type { LogicalType } from '@penstock/core'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import { allTypes, scalarTypes, SEEDED, valuesOf } from '../../../core/src/values/testing/arbitraries.ts'
import { batchOf, byId, failureCode, notes, receiptFor, type Bench, type Checks } from './bench.ts'

/** Two values of each logical type, as canonical text. */
export const SAMPLES: Readonly<Record<string, readonly [LogicalType, string, string]>> = {
  id: [{ kind: 'int', bits: 32 }, '1', '2'],
  int8: [{ kind: 'int', bits: 8 }, '-128', '127'],
  int64: [{ kind: 'int', bits: 64 }, '-9223372036854775808', '9223372036854775807'],
  uint64: [{ kind: 'int', bits: 64, unsigned: true }, '0', '18446744073709551615'],
  float32: [{ kind: 'float', bits: 32 }, '0.1', '-1.5'],
  float64: [{ kind: 'float', bits: 64 }, '0.30000000000000004', '5e-324'],
  decimal: [{ kind: 'decimal', precision: 38, scale: 1 }, `-${'9'.repeat(37)}.9`, '0.1'],
  numeric: [{ kind: 'numeric' }, `1${'0'.repeat(80)}.10`, '-0.001'],
  text: [{ kind: 'text' }, '', `🚀\t\n\\N'"`],
  binary: [{ kind: 'binary' }, '\\x', '\\x005c0a09ff'],
  bits: [{ kind: 'bits', length: 3, fixed: true }, '101', '100'],
  date: [{ kind: 'date' }, '0001-01-01', '9999-12-31'],
  time: [{ kind: 'time', precision: 6 }, '00:00:00.000001', '23:59:59.999999'],
  timestamp: [{ kind: 'timestamp', precision: 6 }, '1969-12-31 23:59:59.999999', '2024-03-10 02:30:00.000001'],
  duration: [{ kind: 'duration', precision: 6 }, '-00:00:00.000001', '100:30:00.000001'],
  json: [{ kind: 'json' }, 'null', '{"n": 9007199254740993}'],
  uuid: [{ kind: 'uuid' }, '123e4567-e89b-12d3-a456-426614174000', 'ffffffff-ffff-ffff-ffff-ffffffffffff'],
}

/** Types that a system may lack, with the text of each value in the kind that may stand in for it. */
const STAND_INS: readonly (readonly [LogicalType, Readonly<Record<string, string>>])[] = [
  [{ kind: 'boolean' }, { boolean: 'true', int: '1' }],
  [
    { kind: 'instant', precision: 6 },
    {
      instant: '2124-01-01 00:00:00.000001+00',
      timestamp: '2124-01-01 00:00:00.000001',
      text: '2124-01-01 00:00:00.000001+00',
    },
  ],
  [
    { kind: 'array', element: { kind: 'int', bits: 32 } },
    { array: '[7]', json: '[7]' },
  ],
]

async function expectRoundTrip(bench: Bench, types: fc.Arbitrary<LogicalType>): Promise<void> {
  const kinds = await fc.sample(types, { ...SEEDED, numRuns: 80 })
  const load = await bench.newTable('random', {
    id: { kind: 'int', bits: 32 },
    ...Object.fromEntries(kinds.map((type, i) => [`c${i}`, type])),
  })
  // A type that the server parses has no values but those that its own source gives.
  const values = load.target.columns
    .slice(1)
    .map(({ type, limits }) => (limits?.respells ? fc.constant(null) : fc.option(valuesOf(type))))
  const samples = await fc.sample(fc.tuple(...values), { ...SEEDED, numRuns: 200 })
  const { withinLimits = (_, texts) => texts } = bench.driver
  const columns = load.target.columns.slice(1).map((column, i) =>
    withinLimits(
      column,
      samples.map((texts) => texts[i] ?? null),
    ),
  )
  const rows = samples.map((_, id) => [String(id), ...columns.map((texts) => texts[id] ?? null)])
  await bench.write(load, rows)
  expect(byId(await bench.read({ schema: await bench.describe('random') }, { columns: load.columns }))).toEqual(rows)
}

export const VALUE_CHECKS: Checks = {
  async 'every logical type is written and read exactly'(bench) {
    const samples = Object.entries(SAMPLES).map(
      ([name, [type, ...texts]]) => [type, ...(bench.driver.samples?.[name] ?? texts)] as const,
    )
    const { reservedNames = [], unordered } = bench.driver
    const fitted = (name: string): string => (reservedNames.includes(name) ? `${name}_` : name)
    const load = await bench.newTable(bench.awkwardName, {
      ...Object.fromEntries(Object.entries(SAMPLES).map(([name, [type]]) => [fitted(name), type])),
      ...Object.fromEntries(STAND_INS.map(([type]) => [type.kind, type])),
    })
    const { columns } = load.target
    const others = STAND_INS.map(([, texts], i) => texts[columns[samples.length + i]!.type.kind] ?? 'no stand-in')
    const rows = [
      [...samples.map(([, first]) => first), ...others],
      [...samples.map((sample) => sample[2]), ...others],
      columns.map((_, i) => (i === 0 ? '3' : null)),
    ]
    await bench.write(load, rows)
    const types = Object.fromEntries(columns.map(({ name, type }) => [name, type]))
    expect(await bench.subject.rows(bench.awkwardName, types)).toEqual(rows)

    const schema = await bench.describe(bench.awkwardName)
    expect(byId(await bench.read({ schema }, { columns: load.columns }))).toEqual(rows)
    const meaning = ({ columns: all }: typeof schema): unknown =>
      (unordered ? all.toSorted((a, b) => (a.name < b.name ? -1 : 1)) : all).map(({ name, type, nullable }) => [
        name,
        type,
        nullable,
      ])
    expect(meaning(schema)).toEqual(meaning(load.target))
    expect(schema.primaryKey).toEqual(bench.hasKeys ? ['id'] : [])
  },

  // A sink may have a faster way for a table that has only these.
  async 'random values of the plainest types read back exactly as they were written'(bench) {
    await expectRoundTrip(
      bench,
      scalarTypes.filter(({ kind }) => kind !== 'duration' && kind !== 'bits'),
    )
  },

  // Incremental sync and verification compare what was written with what is read, so the two must be the same.
  async 'random values of random types read back exactly as they were written'(bench) {
    await expectRoundTrip(bench, allTypes)
  },
}

export const STAGING_CHECKS: Checks = {
  async 'a new table appears only at the commit, whole, and nothing else stays'(bench) {
    const load = { ...(await bench.newTable('fresh')), tasks: 2 }
    const claim = await bench.prepare(load)
    await bench.runTask(load, 0, notes(1, 2))
    await bench.runTask(load, 1, notes(3, 4), undefined, await bench.open())
    expect(await bench.subject.tables()).not.toContain('fresh')
    expect(await bench.endpoint.catalog.listTables()).toEqual([])
    await claim.commit([{ load, receipt: receiptFor(4) }])
    await claim.release()
    await bench.endpoint.sink.forget([load])
    expect(await bench.storedNotes('fresh')).toEqual(notes(1, 4))
    expect(await bench.subject.tables()).toEqual(['fresh'])
  },

  async 'an abandoned load leaves nothing'(bench) {
    const { schema } = await bench.notesTable('kept', notes(1, 2))
    for (const load of [await bench.newTable('fresh'), bench.loadInto(schema, { mode: 'overwrite' })]) {
      const claim = await bench.prepare(load)
      await bench.runTask(load, 0, notes(3, 4))
      expect(await claim.abandon()).toEqual(new Map())
      await claim.release()
      await bench.endpoint.sink.forget([load])
    }
    expect(await bench.subject.tables()).toEqual(['kept'])
    expect(await bench.storedNotes('kept')).toEqual(notes(1, 2))
  },

  async 'a table that is claimed is busy for other work, until it is released'(bench) {
    const { schema } = await bench.notesTable('shared', [])
    const claim = await bench.prepare(bench.loadInto(schema))
    const other = await bench.open()
    const claimAgain = (): Promise<string | undefined> => failureCode(other.sink.claim([bench.loadInto(schema)]))
    expect(await claimAgain()).toBe('busy')
    await claim.release()
    await expect.poll(claimAgain).toBeUndefined()
  },

  async 'an attempt with a lower fence can neither commit nor claim'(bench) {
    for (const way of bench.ways) {
      const { schema } = await bench.notesTable(`fenced_${way.direct}`, [])
      const stale = bench.loadInto(schema, way)
      const later = { ...stale, fence: 2, signature: 'another' }
      const other = await bench.open()
      const staleClaim = await bench.prepare(stale)
      const takeOver = async (): Promise<void> => (await bench.prepare(later, other)).release()
      const finish = async (): Promise<void> => {
        await bench.runTask(stale, 0, notes(1, 2, 'stale'), way.direct ? takeOver : undefined)
        if (way.direct) return
        await takeOver()
        await staleClaim.commit([{ load: stale, receipt: receiptFor(2) }])
      }
      expect(await failureCode(finish())).toMatch(/fenced|transient/)
      await staleClaim.release()
      // A new connection does not help it.
      expect(await failureCode(bench.runTask(stale, 0, notes(1, 2, 'stale')))).toBe('fenced')
      expect(await failureCode(bench.endpoint.sink.claim([stale]))).toBe('fenced')
      await bench.write({ ...later, fence: 3 }, notes(3, 4))
      expect(await bench.storedNotes(schema.name)).toEqual(notes(3, 4))
    }
  },

  async 'a retry keeps finished tasks, redoes the others, and knows of a commit'(bench) {
    const { schema } = await bench.notesTable('retried', [])
    const load = bench.loadInto(schema, { tasks: 2 })
    const first = await bench.prepare(load)
    await bench.runTask(load, 0, notes(1, 2))
    await bench.runTask(load, 1, notes(3, 5, 'unfinished'), () => Promise.resolve(false))
    await first.release()

    const retry = { ...load, fence: 2 }
    const second = await bench.endpoint.sink.claim([retry])
    expect(await second.prepare(retry)).toEqual(new Map([[0, receiptFor(2)]]))
    await bench.runTask(retry, 1, notes(3, 5))
    expect(await bench.storedNotes('retried')).toEqual([])
    await second.commit([{ load: retry, receipt: receiptFor(5) }])
    await second.release()
    expect(await bench.storedNotes('retried')).toEqual(notes(1, 5))
    const third = await bench.endpoint.sink.claim([{ ...load, fence: 3 }])
    // A sink may keep more beside the receipt.
    expect([...third.committed]).toMatchObject([[load.id, receiptFor(5)]])
  },

  async 'a reader sees the old rows until an overwrite commits'(bench) {
    for (const way of bench.ways) {
      const name = `replaced_${way.direct}`
      const { schema } = await bench.notesTable(name, notes(1, 3, 'old'))
      await bench.write(bench.loadInto(schema, { ...way, mode: 'overwrite' }), notes(3, 4), async () => {
        expect(await bench.storedNotes(name)).toEqual(notes(1, 3, 'old'))
      })
      expect(await bench.storedNotes(name)).toEqual(notes(3, 4))
      await bench.write(bench.loadInto(schema, { ...way, mode: 'overwrite' }), [])
      expect(await bench.storedNotes(name)).toEqual([])
    }
  },

  async 'a load whose rows stop coming with an error changes nothing'(bench) {
    const { schema } = await bench.notesTable('kept', notes(1, 2))
    const load = bench.loadInto(schema, { ...bench.ways.at(-1), mode: 'overwrite' })
    await bench.prepare(load)
    const writer = await bench.endpoint.sink.openTask(load, 0)
    function* failing(): Generator<ReturnType<typeof batchOf>> {
      yield batchOf(schema, notes(3, 4))
      throw new Error('the source broke')
    }
    await expect(writer.write(failing())).rejects.toThrow('the source broke')
    await writer.close()
    expect(await bench.storedNotes('kept')).toEqual(notes(1, 2))
  },
}

export const UPSERT_CHECKS: Checks = {
  async 'upsert changes the rows that it has keys for, and adds the rest'(bench) {
    for (const way of bench.ways) {
      const { schema } = await bench.notesTable(`merged_${way.direct}`, notes(1, 3, 'old'))
      await bench.write(bench.loadInto(schema, { ...way, mode: 'upsert' }), [['2', null], ...notes(3, 4)])
      expect(await bench.storedNotes(schema.name)).toEqual([['1', 'old 1'], ['2', null], ...notes(3, 4)])
    }
  },

  async 'upsert keeps the latest of rows that share a key'(bench) {
    const { schema } = await bench.notesTable('existing', notes(1, 1, 'a'))
    const rows = [...notes(1, 2, 'a'), ...notes(1, 2, 'c'), ['1', null], ...notes(1, 2, 'b')]
    for (const load of [bench.loadInto(schema), await bench.newTable('fresh')]) {
      await bench.write({ ...load, mode: 'upsert', repeatedKeys: { latestBy: 'note' } }, rows)
      expect(await bench.storedNotes(load.table)).toEqual(notes(1, 2, 'c'))
    }
    expect(await bench.subject.tables()).toEqual(['existing', 'fresh'])
  },
}
