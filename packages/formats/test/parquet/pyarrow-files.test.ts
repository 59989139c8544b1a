import { batchBytes, textsOf } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { beforeAll, expect, test } from 'vitest'
import { parquet } from '../../src/parquet/index.ts'
import { expectTrueBounds } from '../support/bounds.ts'
import { memoryFile, readTable } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'
import { expectSamplesRead, writeWithPyarrow } from '../support/pyarrow.ts'

const SCRIPT = `
import sys, pyarrow as pa, pyarrow.parquet as pq, pyarrow.parquet.encryption as pe
def write(name, columns, **options): pq.write_table(pa.table(columns), f"{sys.argv[1]}/{name}", **options)
rows = 200_000
write("large", {"id": range(rows), "text": [f"{row:0200}" for row in range(rows)]}, compression="none")
write("many-groups", {"id": range(1000), "twice": range(0, 2000, 2)}, row_group_size=5)
write("repeated", {"v": pa.DictionaryArray.from_arrays(pa.array([None] * 2000 + [0] * 200, pa.int16()), ["x" * 200_000])})
write("long-lists", {"id": [1, 2, 3], "list": [list(range(20_000)), [], list(range(9_000))]}, data_page_size=1000)
class Keys(pe.KmsClient):
    def wrap_key(self, key, name): return key.hex()
factory = pe.CryptoFactory(lambda config: Keys())
for name in ["encrypted", "encrypted-column"]:
    how = pe.EncryptionConfiguration("footer", column_keys={"key": ["secret"]}, plaintext_footer=name != "encrypted")
    write(name, {"open": [1], "secret": [2]}, encryption_properties=factory.file_encryption_properties(pe.KmsConnectionConfig(), how))
`

describeWith(['pyarrow'], 'Parquet files that pyarrow writes', () => {
  let files: Record<string, Uint8Array>
  beforeAll(async () => void (files = await writeWithPyarrow(SCRIPT)))

  test('every encoding is read within its bounds, and damage to it is refused by name or read', async () => {
    const samples = await expectSamplesRead(parquet, 'parquet')
    expect(samples).toHaveLength(5)
    for (const bytes of samples)
      expect(await expectTrueBounds(await parquet.open(memoryFile(bytes), {}))).toBeGreaterThan(50)
    await expectDamageHandled(parquet, samples, 30)
  })

  test('a row group of 40 MB is read in parts, and only its wanted columns', async () => {
    const file = memoryFile(files['large']!)
    const reader = await parquet.open(file, {})
    expect(reader.parts).toHaveLength(1)
    let rows = 0
    for await (const batch of reader.read([1, 0])) {
      expect(batchBytes(batch)).toBeLessThan(2 << 20)
      const [texts, ids] = batch.columns.map(textsOf)
      expect(
        texts!.every((text, i) => text === String(rows + i).padStart(200, '0') && ids![i] === String(rows + i)),
      ).toBe(true)
      rows += batch.length
    }
    expect(rows).toBe(200_000)
    expect(Math.max(...file.reads)).toBeLessThan(25 << 20)
    file.reads.length = 0
    await Array.fromAsync(reader.read([0]))
    expect(file.reads).toHaveLength(1)
    expect(file.reads[0]).toBeLessThan(3 << 20)
  })

  test('200 small row groups take one read after the footer, and can be read apart', async () => {
    const file = memoryFile(files['many-groups']!)
    const { reader, texts } = await readTable(parquet, file)
    expect(texts[0]).toEqual(Array.from({ length: 1000 }, (_, row) => String(row)))
    expect(file.reads).toHaveLength(2)
    const batches = await Array.fromAsync(reader.read([1], [3, 199]))
    expect(batches.map(({ columns }) => textsOf(columns[0]!)[0])).toEqual(['30', '1990'])
    expect(reader.parts[3]!.boundsOf('twice')).toEqual({ least: '30', greatest: '38', nulls: 0 })
    expect(await Array.fromAsync(reader.read([], [7]))).toEqual([{ length: 5, columns: [] }])
    expect(file.reads.length).toBeLessThanOrEqual(4)
  })

  test('a long value that a dictionary repeats does not swell a batch', async () => {
    const sizes = await Array.fromAsync((await parquet.open(memoryFile(files['repeated']!), {})).read([0]), batchBytes)
    expect(sizes.reduce((sum, size) => sum + size)).toBeGreaterThan(40_000_000)
    expect(Math.max(...sizes)).toBeLessThan(10 << 20)
  })

  test('a list may be longer than a step of decoding', async () => {
    const upTo = (length: number) => JSON.stringify(Array.from({ length }, (_, i) => i))
    expect((await readTable(parquet, files['long-lists']!)).texts[1]).toEqual([upTo(20_000), '[]', upTo(9_000)])
  })

  test('what is encrypted is refused, and the other columns are read', async () => {
    await expect(readTable(parquet, files['encrypted']!)).rejects.toThrow(
      'it is encrypted. Penstock reads no encrypted',
    )
    const reader = await parquet.open(memoryFile(files['encrypted-column']!), {})
    expect(await Array.fromAsync(reader.read([0]), ({ columns }) => textsOf(columns[0]!))).toEqual([['1']])
    await expect(Array.fromAsync(reader.read([1]))).rejects.toThrow('column secret of row group 1 is encrypted.')
  })
})
