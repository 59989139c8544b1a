import { batchBytes, makeColumn, parseTypeText, type Batch, type LogicalType } from '@penstock/core'
import { describe, expect, it } from 'vitest'
import { plainBytes } from '../../src/columnar/byte-buffer.ts'
import { orc } from '../../src/orc/index.ts'
import { expectTrueBounds } from '../support/bounds.ts'
import { columnSchema, memoryFile, memoryOutput, readTable, writeBytes } from '../support/files.ts'
import { expectRoundTrips } from '../support/round-trip.ts'
import { tableOf, tailOf } from './rewrite.ts'

const INT: LogicalType = { kind: 'int', bits: 32 }
const MB = 1 << 20

const idsIn = (batches: readonly Batch[]): number[] =>
  batches.flatMap(({ columns }) => [...new Int32Array(columns[0]!.data.slice().buffer)])

async function boundsOf(type: string, texts: (string | null)[]) {
  return (await readTable(orc, await writeBytes(orc, tableOf(type, texts)))).reader.parts[0]!.boundsOf('c')
}

describe('a file of ten stripes', async () => {
  const ids = Array.from({ length: 50_000 }, (_, row) => String(row + 1))
  const bytes = await writeBytes(orc, tableOf('int32', ids), { batchRows: 5_000, flush: true })
  const reader = await orc.open(memoryFile(bytes), {})

  it('gives every row once, whole or a stripe at a time', async () => {
    expect(reader.parts).toHaveLength(10)
    const whole = idsIn(await Array.fromAsync(reader.read([0])))
    expect([whole.length, whole.reduce((sum, id) => sum + id)]).toEqual([50_000, 1_250_025_000])
    const parts = await Promise.all(reader.parts.map((_, part) => Array.fromAsync(reader.read([0], [part]))))
    expect(idsIn(parts.flat())).toEqual(whole)
  })

  it('counts rows with no column', async () => {
    const batches = await Array.fromAsync(reader.read([], [2, 3]))
    expect(batches.reduce((sum, { length }) => sum + length, 0)).toBe(10_000)
  })

  it('has the bounds of each stripe', () => {
    expect(reader.parts[3]!.boundsOf('c')).toEqual({ least: '15001', greatest: '20000', nulls: 0 })
  })
})

describe('bounds', () => {
  it('hold every value of every type', async () => {
    let bounded = 0
    for (const { bytes } of await expectRoundTrips(orc, { settings: { compression: 'none' }, runs: 60 }))
      bounded += await expectTrueBounds(await orc.open(memoryFile(bytes), {}))
    expect(bounded).toBeGreaterThan(100)
  })

  it.each([
    ['int64', ['9223372036854775807', '-9223372036854775807'], '-9223372036854775807', '9223372036854775807'],
    ['decimal(5,2)', ['-1.50', '2.00'], '-1.50', '2.00'],
    ['date', ['1000-01-01', '2024-02-29'], '1000-01-01', '2024-02-29'],
    ['timestamp(9)', ['1960-01-01 00:00:00.1234567'], '1960-01-01 00:00:00.123', '1960-01-01 00:00:00.123999999'],
    ['float64', ['1', 'NaN'], undefined, undefined],
    ['text', ['a'.repeat(999), 'b'.repeat(999)], 'a'.repeat(256), `${'b'.repeat(255)}c`],
    ['text', ['a，', 'a😀'], 'a', 'b'],
    ['text', ['，', '😀'], undefined, undefined],
  ])('of %s, case %#, are rounded outward', async (type, texts, least, greatest) => {
    expect(await boundsOf(type, [...texts, null])).toEqual({ least, greatest, nulls: 1 })
  })

  it('of the file cover all its stripes', async () => {
    const writing = { compression: 'none', batchRows: 1, flush: true } as const
    const { footer } = tailOf(await writeBytes(orc, tableOf('int32', ['5', null, '-7', '6']), writing))
    expect(footer.statistics![1]).toEqual({ values: 3, hasNull: 1, integer: { least: -7n, greatest: 6n } })
  })
})

describe('a large file', () => {
  const columns = [columnSchema('id', INT), columnSchema('blob', { kind: 'binary' })]
  const data = Uint8Array.from({ length: MB }, (_, at) => at % 251)

  function batch(first: number, length: number, bytesEach: number): Batch {
    const ids = plainBytes(Int32Array.from({ length }, (_, row) => first + row))
    const offsets = Int32Array.from({ length: length + 1 }, (_, row) => row * bytesEach)
    const blobs = makeColumn({ type: columns[1]!.type, length, offsets, data: data.subarray(0, length * bytesEach) })
    return { length, columns: [makeColumn({ type: INT, length, data: ids }), blobs] }
  }

  it.each(['none', 'snappy'] as const)('is written and read in pieces, with compression %s', async (compression) => {
    const { output, bytes } = memoryOutput()
    const writer = orc.create(columns, output, { compression })
    // The large rows come with no warning.
    await writer.write(batch(0, 100_000, 0))
    for (let row = 100_000; row < 100_040; row++) {
      await writer.write(batch(row, 1, MB))
      expect(writer.bufferedBytes).toBeLessThan(36 * MB)
    }
    await writer.end()
    const file = memoryFile(bytes())
    const reader = await orc.open(file, {})
    expect(reader.parts).toHaveLength(2)

    expect(idsIn(await Array.fromAsync(reader.read([0])))).toHaveLength(100_040)
    expect(file.reads).toHaveLength(5)
    expect(file.reads.reduce((sum, length) => sum + length)).toBeLessThan(70_000)

    let blobBytes = 0
    for await (const read of reader.read([1, 0])) {
      expect(batchBytes(read)).toBeLessThan(2.1 * MB)
      const blobs = read.columns[0]!.data
      for (let at = 0; at < blobs.length; at += MB) expect(Buffer.compare(blobs.subarray(at, at + MB), data)).toBe(0)
      blobBytes += blobs.length
    }
    expect(blobBytes).toBe(40 * MB)
    expect(Math.max(...file.reads)).toBeLessThanOrEqual(8 * MB)
  })
})

describe('the writer', () => {
  it('uses a dictionary only where it pays, and may give one up in mid-stripe', async () => {
    const sizeOf = async (textOf: (row: number) => string): Promise<number> => {
      const table = tableOf(
        'text',
        Array.from({ length: 30_000 }, (_, row) => textOf(row).padStart(10, '0')),
      )
      const bytes = await writeBytes(orc, table, { compression: 'none', batchRows: 4_000 })
      expect((await readTable(orc, bytes)).texts).toEqual(table.texts)
      return bytes.length
    }
    expect(await sizeOf((row) => String((row * 7) % 13))).toBeLessThan(16_000)
    expect(await sizeOf((row) => String((row * 7_919) % 30_000))).toBeLessThan(301_000)
  })

  it('keeps the times around the last second of 1969, and refuses those within it', async () => {
    const texts = ['1969-12-31 23:59:58.999999999', '1969-12-31 23:59:59.000999999', '1970-01-01 00:00:00.5']
    expect((await readTable(orc, await writeBytes(orc, tableOf('timestamp(9)', texts)))).texts).toEqual([texts])
    const { limits } = orc.design(columnSchema('c', parseTypeText('array<instant>')!), {})
    expect(limits?.gaps).toHaveLength(1)
    for (const end of limits!.gaps![0]!)
      await expect(writeBytes(orc, tableOf('timestamp', [end]))).rejects.toThrow('Column c has a time')
  })

  it('writes nothing for Hive that an older Hive cannot read', async () => {
    const designed = (type: string): string => orc.design(tableOf(type, []).columns[0]!, { hive: true }).nativeType
    expect(['array<instant>', 'map<array<int8>,date>'].map(designed)).toEqual(['array<timestamp(9)>', 'text'])
    await expect(writeBytes(orc, tableOf('instant', []), { hive: true })).rejects.toThrow(
      'cannot hold the type instant',
    )
    await expect(writeBytes(orc, tableOf('date', []), { hive: true, compression: 'zstd' })).rejects.toThrow(
      'Hive 2 and 3',
    )
  })
})
