import { describeWith } from '@penstock/testing/vitest'
import { describe, expect, test } from 'vitest'
import { arrowFile, arrowStream } from '../../src/arrow/index.ts'
import { FORMATS } from '../../src/options.ts'
import { columnSchema, memoryFile, memoryOutput, readTable, writeBytes } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'
import { expectPyarrowAgrees } from '../support/pyarrow.ts'
import { expectRoundTrips, type WrittenTable } from '../support/round-trip.ts'
import { withinNanoseconds } from '../support/ticks.ts'

const IDS = { columns: [columnSchema('id', { kind: 'int', bits: 32 })], texts: [['1', null, '3']] }

describe.each([
  ['arrow', arrowFile, arrowStream],
  ['arrow-stream', arrowStream, arrowFile],
] as const)('%s', (name, format, other) => {
  const written: WrittenTable[] = []

  test.each(FORMATS[name].compressions)('every type comes back unchanged with compression %s', async (compression) => {
    const runs = compression === 'none' ? 120 : 15
    written.push(...(await expectRoundTrips(format, { settings: { compression }, fit: withinNanoseconds, runs })))
  })

  test('damage is refused by name, or read', async () => {
    await expectDamageHandled(
      format,
      written.map(({ bytes }) => bytes),
      400,
    )
  })

  test('a file cut at any byte is refused, even between record batches', async () => {
    const bytes = await writeBytes(format, IDS, { batchRows: 1, flush: true })
    for (let length = 6; length < bytes.length; length++)
      await expect(readTable(format, memoryFile(bytes.subarray(0, length), 'ids'))).rejects.toThrow(
        /^ids: .* is cut short/,
      )
  })

  test('another kind of file is refused, but the other Arrow form is read', async () => {
    await expect(readTable(format, 'id,name\n1,a\n')).rejects.toThrow('it is not an Arrow IPC file or stream')
    await expect(readTable(format, '')).rejects.toThrow('it is empty')
    expect((await readTable(format, await writeBytes(other, IDS))).texts).toEqual(IDS.texts)
  })

  test('a compression that Arrow lacks is refused', () => {
    expect(() => format.create(IDS.columns, memoryOutput().output, { compression: 'snappy' })).toThrow(
      'Choose one of: none, zstd, lz4.',
    )
  })

  describeWith(['pyarrow'], 'pyarrow', () => {
    test('reads every type and compression', () => expectPyarrowAgrees(name, written))
  })
})

test('the record batches of a file are read on their own', async () => {
  const reader = await arrowFile.open(memoryFile(await writeBytes(arrowFile, IDS, { batchRows: 2, flush: true })), {})
  expect(reader.parts).toHaveLength(2)
  expect(await Array.fromAsync(reader.read([], [1]))).toEqual([{ length: 1, columns: [] }])
})

test('rows after the end of a stream are not silently left out', async () => {
  const bytes = await writeBytes(arrowStream, IDS)
  await expect(readTable(arrowStream, Buffer.concat([bytes, bytes]))).rejects.toThrow('after record batch 1 is damaged')
})
