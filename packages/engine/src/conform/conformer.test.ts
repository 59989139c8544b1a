import { textsOf, type ColumnSchema, type LogicalType } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fileTypes, columnOf, exactTypes, SEEDED, withTexts } from '@penstock/core/testing'
import { pairWarnings } from '../mapping/warnings.ts'
import { Conformer } from './conformer.ts'

const column = (type: LogicalType): ColumnSchema => ({ name: 'v', type, nativeType: '', nullable: true })

/** Each row's new text; undefined where it is rejected. */
function conform(texts: (string | null)[], from: LogicalType, to: LogicalType, round = false) {
  const field = { target: column(to), sourceIndex: 0, round, required: false, nullsZeroDates: false }
  const source = { length: texts.length, columns: [columnOf(texts, from)] }
  const { batch, faults } = new Conformer([field], 'UTC').conform(source)
  const kept = textsOf(batch.columns[0]!)
  return texts.map((_, row) => (faults.has(row) ? undefined : kept.shift()))
}

const SCALE = 70
function unitsOf(text: string): bigint {
  const [whole = '', fraction = ''] = text.split('.')
  return BigInt(whole + fraction.padEnd(SCALE, '0'))
}

/** What a column of exact numbers should make of one, by BigInt alone. */
function expectedUnits(units: bigint, to: LogicalType, round: boolean): bigint | undefined {
  const { precision = 0, scale = 0 } = to as { precision?: number; scale?: number }
  const step = 10n ** BigInt(SCALE - scale)
  if (!round && units % step !== 0n) return undefined
  const steps = (units + (units < 0n ? -step : step) / 2n) / step
  const fits =
    to.kind === 'int'
      ? steps === (to.unsigned ? BigInt.asUintN(to.bits, steps) : BigInt.asIntN(to.bits, steps))
      : (steps < 0n ? -steps : steps) < 10n ** BigInt(precision)
  return fits ? steps * step : undefined
}

test('an exact number keeps its value in any other exact type, is rounded when asked, or is rejected', async () => {
  await fc.assert(
    fc.property(withTexts(exactTypes), exactTypes, fc.boolean(), ([from, texts], to, round) => {
      expect(conform(texts, from, to, round).map((text) => text && unitsOf(text))).toEqual(
        texts.map((text) => text && expectedUnits(unitsOf(text), to, round)),
      )
    }),
    { ...SEEDED, numRuns: 2_000 },
  )
})

test('between any two types, no value becomes NULL, and none is rejected without a warning in the mapping', async () => {
  await fc.assert(
    fc.property(withTexts(fileTypes), fileTypes, ([from, texts], to) => {
      const results = conform(texts, from, to)
      expect(results.map((text) => text === null)).toEqual(texts.map((text) => text === null))
      if (results.includes(undefined)) expect(pairWarnings(column(from), column(to), false, 'UTC')).not.toEqual([])
    }),
    { ...SEEDED, numRuns: 4_000 },
  )
})

test('any value comes back the same from text', async () => {
  await fc.assert(
    fc.property(withTexts(fileTypes.filter(({ kind }) => kind !== 'binary')), ([type, texts]) => {
      const asText = conform(texts, type, { kind: 'text' }) as (string | null)[]
      expect(conform(asText, { kind: 'text' }, type)).toEqual(texts)
    }),
    SEEDED,
  )
})
