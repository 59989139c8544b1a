import type { LogicalType } from '@penstock/core'
import { nanosecondTypes, nestedTypes, scalarTypes, SEEDED, valuesOf } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import type { Format, WriteSettings } from '../../src/format.ts'
import { columnSchema, designed, readTable, writeBytes, type Table } from './files.ts'

const leafTypes = fc.oneof({ arbitrary: scalarTypes, weight: 8 }, { arbitrary: nanosecondTypes, weight: 1 })

export const everyType: fc.Arbitrary<LogicalType> = fc.oneof(
  { arbitrary: leafTypes, weight: 2 },
  { arbitrary: nestedTypes(leafTypes), weight: 1 },
)

export interface TableOptions {
  readonly types?: fc.Arbitrary<LogicalType>
  /** Turns a value into one within the format's limits. */
  readonly fit?: (text: string, type: LogicalType) => string
}

/** Up to four columns and 40 rows. Values repeat often, so that runs and dictionaries are used. */
export function tables({ types = everyType, fit = (text) => text }: TableOptions = {}): fc.Arbitrary<Table> {
  const shapes = fc.array(fc.tuple(types, fc.nat(3)), { minLength: 1, maxLength: 4 })
  return fc.tuple(shapes, fc.nat(40)).chain(([shape, rows]) => {
    const columns = shape.map(([type, dice], place) => columnSchema(`c${place}`, type, dice > 0))
    const texts = columns.map(({ type, nullable }) => {
      const value = valuesOf(type).map((text) => fit(text, type))
      return fc
        .array(nullable ? fc.option(value, { freq: 3 }) : value, { minLength: 1, maxLength: 12 })
        .chain((pool) => fc.array(fc.constantFrom(...pool), { minLength: rows, maxLength: rows }))
    })
    return fc.tuple(...texts).map((lists) => ({ columns, texts: lists }))
  })
}

export interface RoundTripOptions extends TableOptions {
  readonly settings?: WriteSettings
  /** The files do not say their types, so the designed columns are given as `expected`. */
  readonly untyped?: boolean
  readonly runs?: number
}

export interface WrittenTable extends Table {
  readonly bytes: Uint8Array
}

/** Random tables are designed, written and read back unchanged. Gives the files, for an independent reader to check. */
export async function expectRoundTrips(format: Format, options: RoundTripOptions = {}): Promise<WrittenTable[]> {
  const { settings = {}, untyped, runs = 100 } = options
  const written: WrittenTable[] = []
  await fc.assert(
    fc.asyncProperty(
      tables(options),
      fc.integer({ min: 1, max: 40 }),
      fc.boolean(),
      async (given, batchRows, flush) => {
        const table = designed(format, given, settings)
        const bytes = await writeBytes(format, table, { ...settings, batchRows, flush })
        const { compression: _, hive: __, ...shared } = settings
        const read = await readTable(format, bytes, untyped ? { ...shared, expected: table.columns } : {})
        expect([...read.unreadable]).toEqual([])
        if (!untyped) expect(read.columns).toEqual(table.columns)
        if (!untyped || table.texts[0]!.length > 0) expect(read.texts).toEqual(table.texts)
        else expect(read.rows).toBe(0)
        written.push({ ...table, bytes })
      },
    ),
    { ...SEEDED, numRuns: runs, endOnFailure: true },
  )
  return written
}
