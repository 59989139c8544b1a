import { readdirSync, readFileSync } from 'node:fs'
import { deflateSync, gzipSync, zstdCompressSync } from 'node:zlib'
import { SEEDED } from '@penstock/core/testing'
import { corpusPath } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { dialectOf } from '../src/csv/dialect.ts'
import { csv } from '../src/csv/index.ts'
import { csvSplitter } from '../src/csv/split.ts'
import { BLOCK_BYTES } from '../src/text/blocks.ts'
import { MAX_RECORD_BYTES } from '../src/text/input.ts'
import { blockOf, Records } from '../src/text/records.ts'
import { columnSchema, memoryFile } from './support/files.ts'
import { expectDamageHandled } from './support/fuzz.ts'
import { readRows, refusal } from './support/text.ts'

const read = readRows.bind(undefined, csv)

describeWith(['corpus'], 'the public CSV files', () => {
  it('read to their expected values', async () => {
    const names = readdirSync(corpusPath('csv', 'csvs'))
    expect(names.length).toBeGreaterThan(10)
    for (const name of names) {
      const { names: keys, rows } = await read(readFileSync(corpusPath('csv', 'csvs', name)))
      const records = rows.map((row) => Object.fromEntries(keys.map((key, i) => [key, row[i]])))
      const wanted = readFileSync(corpusPath('csv', 'json', name.replace('.csv', '.json')), 'utf8')
      expect(records, name).toEqual(JSON.parse(wanted))
    }
  })
})

describe('fields', () => {
  const value = fc.option(fc.string({ unit: fc.constantFrom(...Array.from('a", \r\n;|西😀\\')), maxLength: 6 }))
  const tables = fc.array(fc.tuple(value, value, fc.constant('z')), { minLength: 1, maxLength: 6 })
  const spell = (text: string | null) =>
    text === null ? '' : /^[a西]+$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`
  const files = fc
    .tuple(tables, fc.constantFrom(',', '||', '，'), fc.constantFrom('\n', '\r\n', '\r'), fc.boolean())
    .map(([rows, delimiter, end, closed]) => ({
      rows,
      delimiter,
      text: rows.map((row) => row.map(spell).join(delimiter)).join(end) + (closed ? end : ''),
    }))

  it('are the same in chunks of any size, in any encoding', async () => {
    const encodings = fc.constantFrom<BufferEncoding>('utf8', 'utf16le')
    await fc.assert(
      fc.asyncProperty(files, encodings, fc.integer({ min: 1, max: 5 }), async (file, encoding, chunk) => {
        const input = memoryFile(Buffer.from(`\uFEFF${file.text}`, encoding), 'a.csv', chunk)
        expect((await read(input, { delimiter: file.delimiter, header: false })).rows).toEqual(file.rows)
      }),
      { ...SEEDED, numRuns: 150 },
    )
  })

  it('and their lines are the same wherever a block ends', async () => {
    await fc.assert(
      fc.asyncProperty(files, async ({ rows, delimiter, text }) => {
        const [bytes, records] = [Buffer.from(text), new Records()]
        const split = csvSplitter({ name: 'a.csv' }, dialectOf({ delimiter }))
        const lineCount = text.replace(/(?:\r\n?|\n)$/, '').split(/\r\n?|\n/).length
        for (let cut = 0; cut <= bytes.length; cut++) {
          records.reset(blockOf(bytes.subarray(0, cut)), 0)
          const rest = records.bytes.subarray(split(records, false), cut)
          const first = records.rows(Infinity)
          records.reset(blockOf(Buffer.concat([rest, bytes.subarray(cut)])), records.lineOf(records.count))
          split(records, true)
          expect([[...first, ...records.rows(Infinity)], records.lineOf(records.count)]).toEqual([rows, lineCount])
        }
      }),
      { ...SEEDED, numRuns: 100 },
    )
  })

  it('may be longer than a block', async () => {
    const long = 'a"\n'.repeat(BLOCK_BYTES)
    const { rows, unreadable } = await read(`id,s\n1,"${long.replaceAll('"', '""')}"\n2\n`)
    expect(rows[0]![1] === long).toBe(true)
    expect(unreadable).toEqual([expect.stringContaining('line 1,048,579: it has 1 field, not 2')])
  })

  it('tell NULL from empty text', async () => {
    expect((await read('a,b,c\n1,,""\n,x,y\n')).rows).toEqual([
      ['1', null, ''],
      [null, 'x', 'y'],
    ])
    expect((await read('a,b,c\nNA,,"NA"\n', { nullText: 'NA' })).rows).toEqual([[null, '', 'NA']])
  })

  it('do not turn empty text into NULL among numbers, unless every value has quotes', async () => {
    expect(await read('a,b\n"",""\n1,"2"\n')).toMatchObject({
      types: ['text', 'int64'],
      rows: [
        ['', null],
        ['1', '2'],
      ],
    })
    const expected = [columnSchema('a', { kind: 'int', bits: 64 })]
    expect((await read('a\n1\n""\n', { expected })).unreadable).toEqual([
      expect.stringContaining('line 3, column a: ""'),
    ])
    expect((await read('a\n1\n""\n', { types: { a: 'int64' } })).rows).toEqual([['1'], [null]])
  })

  it('keep a quote that is inside them, and their own spaces', async () => {
    const { rows, notes } = await read('a,b\n5" pipe, x \n')
    expect(rows).toEqual([['5" pipe', ' x ']])
    expect(notes).toContain('Spaces around text are kept in: b')
    expect((await read('a,b\n x ," y "\n', { trim: true })).rows).toEqual([['x', ' y ']])
  })

  it('take an escape character, or no quotes', async () => {
    const escaped = 'a,b\n"say \\"hi\\"",x\\,y\\\nz\n\\N,C:\\dir\\\\\n'
    expect((await read(escaped, { escape: '\\', nullText: '\\N' })).rows).toEqual([
      ['say "hi"', 'x,y\nz'],
      [null, 'C:\\dir\\'],
    ])
    expect((await read('a\tb\n"Hi" I said\t"\n', { quote: '' })).rows).toEqual([['"Hi" I said', '"']])
  })
})

describe('encodings and compression', () => {
  it('drops a byte-order mark before a quoted name', async () => {
    expect(await read('\uFEFF"id",name\r\n7,a\r\n')).toMatchObject({ names: ['id', 'name'], rows: [['7', 'a']] })
  })

  it('decodes GBK before splitting, and refuses it as UTF-8', async () => {
    const file = memoryFile(Buffer.from('837c7cd55c0a', 'hex'), 'a.csv', 1)
    expect((await read(file, { encoding: 'GBK', delimiter: '|', header: false })).rows).toEqual([['億', '誠']])
    expect(await refusal(read(file))).toMatch(/^bad-file a.csv: line 1 is not UTF-8 text.*\?encoding=GBK/)
  })

  it.each([1, 7, 65_536])('names the line of a bad byte, in chunks of %i', async (chunk) => {
    const withTail = (hex: string) =>
      memoryFile(Buffer.concat([Buffer.from('a,b\r\n1,x\r2,y\n3,'), Buffer.from(hex, 'hex')]), 'a.csv', chunk)
    expect(await refusal(read(withTail('e90a340a')))).toContain('line 4 is not UTF-8')
    expect(await refusal(read(withTail('e8a5')))).toContain('line 4 is not UTF-8')
    expect(await refusal(read(withTail('837c0a8120'), { encoding: 'gbk' }))).toContain('line 5 is not GBK')
  })

  it('refuses an unknown encoding', async () => {
    expect(await refusal(read('a\n', { encoding: 'klingon' }))).toMatch(/^invalid .*"klingon"/)
  })

  it.each([
    ['gz', gzipSync],
    ['zst', zstdCompressSync],
    ['deflate', deflateSync],
  ])('reads .%s, but not when it is cut short', async (ending, compress) => {
    const bytes = compress('a,b\n1,x\n')
    expect((await read(memoryFile(bytes, `a.csv.${ending}`, 3))).rows).toEqual([['1', 'x']])
    const cut = memoryFile(bytes.subarray(0, -3), `a.csv.${ending}`)
    expect(await refusal(read(cut))).toMatch(/^bad-file a.csv.\w+: its \w+ data is cut short or damaged/)
  })

  it("passes on the storage's own error", async () => {
    const file = memoryFile('', 'a.csv.gz')
    async function* stream() {
      yield gzipSync('a,b\n').subarray(0, 12)
      throw new Error('The link dropped')
    }
    await expect(read({ ...file, stream })).rejects.toThrow(/^The link dropped$/)
  })
})

describe('bad files', () => {
  it('rejects a ragged line, or pads or cuts it when asked', async () => {
    const text = 'a,b\n1,x\n2\n3,y,z\n4,w,\n'
    expect((await read(text)).unreadable).toEqual([
      expect.stringMatching(/^test-file, line 3: it has 1 field, not 2.*raggedLines/),
      expect.stringContaining('line 4: it has 3 fields, not 2'),
    ])
    expect((await read(text, { raggedLines: 'pad' })).unreadable).toHaveLength(1)
    expect(await read(text, { raggedLines: 'pad-and-cut' })).toMatchObject({
      rows: [
        ['1', 'x'],
        ['2', null],
        ['3', 'y'],
        ['4', 'w'],
      ],
      unreadable: [],
    })
  })

  it('rejects a field that goes on after its quotes', async () => {
    const { rows, unreadable } = await read('a,b\n1,"say \\"hi\\""\n2,x\n')
    expect(unreadable).toEqual([expect.stringMatching(/line 2: .* goes on after its closing quote.*"escape"/)])
    expect(rows[1]).toEqual(['2', 'x'])
  })

  it.each(['a,b\n1,x\n2,"y\n3,z\n', 'a,b\n1,x\n2,"y\n3,"z"\n'])('names the line of an open quote', async (text) => {
    expect(await refusal(read(text))).toMatch(/^bad-file test-file: line 3 opens a quote/)
  })

  it('refuses binary, empty, endless and too wide files', async () => {
    expect(await refusal(read(Buffer.from('a,b\n1,2\n', 'utf16le')))).toContain('UTF-16LE')
    expect(await refusal(read(gzipSync('a,b\n')))).toContain('line 1 is not UTF-8')
    expect(await refusal(read('\n'))).toContain('it is empty')
    expect(await refusal(read(`a,b\n${','.repeat(100_000)}`))).toContain('line 2 has more than 16,384 fields')
    const endless = Buffer.alloc(MAX_RECORD_BYTES + 500, 'x').fill('a,b\n', 0, 80)
    expect(await refusal(read(endless))).toContain('line 21 is longer than 64 MB')
  })

  it('gives an empty file the columns that are expected', async () => {
    expect(await read('', { expected: [columnSchema('a', { kind: 'date' })] })).toMatchObject({
      names: ['a'],
      rows: [],
    })
  })

  it('keeps batches small when short lines follow a wide header', async () => {
    const header = Array.from({ length: 2_000 }, (_, i) => `c${i}`).join(',')
    const reader = await csv.open(memoryFile(`${header}\n${'1\n'.repeat(5_000)}`), {})
    const lengths = (await Array.fromAsync(reader.read([]))).map(({ length }) => length)
    expect(Math.max(...lengths)).toBeLessThan(1_000)
    expect(lengths.reduce((sum, length) => sum + length)).toBe(5_000)
  })

  it('reads or refuses a damaged file', async () => {
    const text = 'id;when;price;note\r\n1;31.01.2024;1.234,50;"a;\r\nb"\r\n2;01.02.2024;7,25;西安\r\n'
    await expectDamageHandled(csv, [Buffer.from(text), Buffer.from(`\uFEFF${text}`, 'utf16le')], 300)
  })
})
