import { batchBytes, textsOf } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { beforeAll, expect, test } from 'vitest'
import { arrowFile, arrowStream } from '../../src/arrow/index.ts'
import { memoryFile, readTable } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'
import { expectSamplesRead, writeWithPyarrow } from '../support/pyarrow.ts'

const SCRIPT = `
import struct, sys, pyarrow as pa
def write(name, batches, new=pa.ipc.new_file, **options):
    batches = [pa.record_batch(columns) for columns in batches]
    with new(f"{sys.argv[1]}/{name}", batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches: writer.write(batch)
def labels(ids, entries): return {"v": pa.DictionaryArray.from_arrays(pa.array(ids, pa.int16()), entries)}
growing = [labels([1, 0], ["a", "b"]), labels([2, None, 3], ["a", "b", "c", None])]
write("delta-file", growing, emit_dictionary_deltas=True)
write("delta-stream", growing + [labels([0], ["new"])], pa.ipc.new_stream, emit_dictionary_deltas=True)
codes = pa.array([5, 9, 5], pa.int8())
write("odd", [{
    "dense": pa.UnionArray.from_dense(codes, pa.array([1, 0, 0], pa.int32()), [pa.array([7, 8]), pa.array(["x"])], ["n", "s"], [5, 9]),
    "sparse": pa.UnionArray.from_sparse(codes, [pa.array([1, 2, 3]), pa.array(["x", "y", "z"])], ["n", "s"], [5, 9]),
    "interval": pa.array([(1, -2, 3_500_000_000), None, (0, 0, 10**10)], pa.month_day_nano_interval()),
}])
write("unsound", [{
    "text": pa.array([b"ok", b"\\xe8\\xa5", b"\\xbf", b"", b""]).view(pa.string()),
    "prices": pa.ListArray.from_arrays([0, 1, 1, 1, 2, 3], pa.array([99, -100, -99], pa.int32()).view(pa.decimal32(2, 1))),
}])
write("hidden-nan", [{"v": pa.Array.from_buffers(pa.float64(), 1, [pa.py_buffer(b"\\0"), pa.py_buffer(struct.pack("d", float("nan")))])}])
rows = 150_000
write("large", [{"id": pa.array(range(rows)), "text": pa.array([f"{row:0200}" for row in range(rows)])}])
write("repeated", [labels([None] * 2000 + [0] * 200, ["x" * 200_000])])
`

describeWith(['pyarrow'], 'Arrow files that pyarrow writes', () => {
  let files: Record<string, Uint8Array>
  beforeAll(async () => void (files = await writeWithPyarrow(SCRIPT)))

  test('every layout is read, and damage to it is refused by name or read', async () => {
    const samples = await expectSamplesRead(arrowStream, 'arrow-stream')
    expect(samples).toHaveLength(3)
    await expectDamageHandled(arrowStream, [files['odd']!, files['delta-file']!, files['delta-stream']!], 300)
    await expectDamageHandled(arrowStream, samples, 15)
  })

  test('a dictionary may grow, and in a stream be replaced', async () => {
    expect((await readTable(arrowFile, files['delta-file']!)).texts).toEqual([['b', 'a', 'c', null, null]])
    expect((await readTable(arrowStream, files['delta-stream']!)).texts).toEqual([['b', 'a', 'c', null, null, 'new']])
  })

  test('a union is a struct, and a calendar interval is text', async () => {
    expect((await readTable(arrowFile, files['odd']!)).texts).toEqual([
      ['{"n":8,"s":null}', '{"n":null,"s":"x"}', '{"n":7,"s":null}'],
      ['{"n":1,"s":null}', '{"n":null,"s":"y"}', '{"n":3,"s":null}'],
      ['P1M-2DT3.5S', null, 'P0M0DT10S'],
    ])
  })

  test('a value that its type forbids makes only its row unreadable', async () => {
    const { texts, unreadable } = await readTable(arrowFile, memoryFile(files['unsound']!, 'a.arrow'))
    expect(texts).toEqual([
      ['ok', null, null, '', ''],
      ['[9.9]', '[]', '[]', null, '[-9.9]'],
    ])
    expect([...unreadable]).toEqual([
      [1, 'a.arrow (record batch 1), row 2: column text holds text that is not UTF-8.'],
      [2, 'a.arrow (record batch 1), row 3: column text holds text that is not UTF-8.'],
      [3, 'a.arrow (record batch 1), row 4: column prices holds a value beyond decimal(2,1).'],
    ])
  })

  test('what lies under a NULL is cleared', async () => {
    const [batch] = await Array.fromAsync((await arrowFile.open(memoryFile(files['hidden-nan']!), {})).read([0]))
    expect(batch!.columns[0]!.data).toEqual(new Uint8Array(8))
  })

  test('a record batch of 30 MB is read in parts, and only its wanted columns', async () => {
    const file = memoryFile(files['large']!)
    const reader = await arrowFile.open(file, {})
    let rows = 0
    for await (const batch of reader.read([1, 0])) {
      expect(batchBytes(batch)).toBeLessThan(2 << 20)
      const [texts, ids] = batch.columns.map(textsOf)
      expect(
        texts!.every((text, i) => text === String(rows + i).padStart(200, '0') && ids![i] === String(rows + i)),
      ).toBe(true)
      rows += batch.length
    }
    expect(rows).toBe(150_000)
    expect(Math.max(...file.reads)).toBeLessThan(17 << 20)
    file.reads.length = 0
    await Array.fromAsync(reader.read([0]))
    expect(file.reads.reduce((sum, length) => sum + length)).toBeLessThan(6 << 20)
  })

  test('a long value that a dictionary repeats does not swell a batch', async () => {
    const sizes = await Array.fromAsync(
      (await arrowFile.open(memoryFile(files['repeated']!), {})).read([0]),
      batchBytes,
    )
    expect(sizes.reduce((sum, size) => sum + size)).toBeGreaterThan(40_000_000)
    expect(Math.max(...sizes)).toBeLessThan(9 << 20)
  })
})
