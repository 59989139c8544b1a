import { hasCode } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import type { Format } from '../../src/format.ts'
import { memoryFile, readTable } from './files.ts'

const NAME = 'damaged-file'

/** With bytes overwritten or cut out, each file is read, or refused by name. Nothing else may be thrown. */
export async function expectDamageHandled(format: Format, files: readonly Uint8Array[], runs = 500): Promise<void> {
  const place = fc.noBias(fc.nat())
  const byte = fc.oneof(fc.constantFrom(0, 1, 0x7f, 0x80, 0xff), fc.nat(255))
  const changes = fc.array(fc.tuple(place, byte, fc.constantFrom(1, 1, 1, 4, 9)), { minLength: 1, maxLength: 3 })
  let refused = 0
  await fc.assert(
    fc.asyncProperty(fc.nat(files.length - 1), changes, fc.nat(9), async (which, writes, dice) => {
      let bytes: Uint8Array = Buffer.from(files[which]!)
      for (const [at, value, count] of writes)
        bytes.fill(value, at % bytes.length, Math.min((at % bytes.length) + count, bytes.length))
      const cut = writes[0]![0] % bytes.length
      if (dice === 8) bytes = bytes.subarray(0, cut)
      if (dice === 9) bytes = Buffer.concat([bytes.subarray(0, cut), bytes.subarray(cut + 8)])
      try {
        const { reader } = await readTable(format, memoryFile(bytes, NAME))
        for (const part of reader.parts) for (const { name } of reader.columns) part.boundsOf(name)
      } catch (error) {
        if (!hasCode(error, 'bad-file')) throw error
        expect(error.message).toContain(NAME)
        refused++
      }
    }),
    { ...SEEDED, numRuns: runs, endOnFailure: true },
  )
  expect(refused).toBeGreaterThan(0)
}
