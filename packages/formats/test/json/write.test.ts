import { runPython } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { json, jsonLines } from '../../src/json/index.ts'
import { columnSchema, memoryFile, readTable, writeBytes } from '../support/files.ts'
import { expectRoundTrips } from '../support/round-trip.ts'
import { tableOf } from './support.ts'

const textOf = async (...given: Parameters<typeof writeBytes>) => Buffer.from(await writeBytes(...given)).toString()

test.each([
  ['JSON', json],
  ['JSON Lines', jsonLines],
])('%s reads back every type', async (_, format) => {
  expect(await expectRoundTrips(format, { untyped: true, runs: 60 })).toHaveLength(60)
})

test('values that JSON has no word for are strings, and read back', async () => {
  const table = tableOf({
    f: ['float64', 'NaN', '-Infinity', '-0'],
    n: ['decimal', 'NaN', '1.50', null],
    d: ['date', 'infinity', '2021-00-15', '0044-03-15 BC'],
    a: ['array<text>', '{{"a"},{"b"}}', '[]', '[null]'],
    'say "b"': ['binary', '\\x', '\\x00ff', null],
  })
  const text = await textOf(jsonLines, table)
  expect(text.split('\n')).toEqual([
    String.raw`{"f":"NaN","n":"NaN","d":"infinity","a":"{{\"a\"},{\"b\"}}","say \"b\"":"\\x"}`,
    String.raw`{"f":"-Infinity","n":1.50,"d":"2021-00-15","a":[],"say \"b\"":"\\x00ff"}`,
    String.raw`{"f":-0,"n":null,"d":"0044-03-15 BC","a":[null],"say \"b\"":null}`,
    '',
  ])
  const read = await readTable(jsonLines, text, { expected: table.columns })
  expect([read.texts, read.unreadable.size]).toEqual([table.texts, 0])
})

test('a JSON file is one list, across batches and with no rows', async () => {
  const table = tableOf({ j: ['json', '{"a":\r\n1}', '2'] })
  expect(await textOf(json, table, { batchRows: 1 })).toBe('[\n{"j":{"a":  1}},\n{"j":2}\n]\n')
  expect(await textOf(json, { ...table, texts: [[]] })).toBe('[]\n')
  const zipped = await writeBytes(json, table, { compression: 'zstd' })
  expect((await readTable(json, memoryFile(zipped, 'a.json.zst'))).texts).toEqual([['{"a":  1}', '2']])
})

test("a json column refuses JSON's null, which would read back as NULL", () => {
  expect(json.design(columnSchema('j', { kind: 'json' }), {}).limits?.nullTexts).toEqual(['null'])
})

const PYARROW = `
import io, json, sys, pyarrow.json
table = pyarrow.json.read_json(io.BytesIO(sys.stdin.buffer.read()))
print(json.dumps({name: [ascii(value) for value in table[name].to_pylist()] for name in table.column_names}))`

describeWith(['pyarrow'], 'pyarrow', () => {
  test('reads our JSON Lines', async () => {
    const table = tableOf({
      i: ['int64', '9223372036854775807', null],
      f: ['float64', '0.30000000000000004', '1e+300'],
      s: ['text', '"\\\n\u0001誠😀', ''],
      b: ['boolean', 'true', 'false'],
      t: ['timestamp', '2024-02-29 00:30:00', null],
      n: ['struct<a:array<int32>>', '{"a":[1,null]}', null],
    })
    expect(JSON.parse(await runPython(PYARROW, { input: await textOf(jsonLines, table) }))).toEqual({
      i: ['9223372036854775807', 'None'],
      f: ['0.30000000000000004', '1e+300'],
      s: [String.raw`'"\\\n\x01\u8aa0\U0001f600'`, "''"],
      b: ['True', 'False'],
      t: ['datetime.datetime(2024, 2, 29, 0, 30)', 'None'],
      n: ["{'a': [1, None]}", 'None'],
    })
  })
})
