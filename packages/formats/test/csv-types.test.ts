import { parseTypeText, textsOf, widthOf } from '@penstock/core'
import { nanosecondTypes, scalarTypes, SEEDED, valuesOf } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { csv } from '../src/csv/index.ts'
import type { ReadSettings } from '../src/format.ts'
import { cellsOf, parseCells, plainColumn } from '../src/text/index.ts'
import { columnSchema, memoryFile } from './support/files.ts'
import { readRows } from './support/text.ts'

/** One column called v, beside one of text. */
async function readValues(values: readonly string[], settings: ReadSettings = {}) {
  const { delimiter = ',' } = settings
  const found = await readRows(csv, ['v', ...values].map((value) => `"${value}"${delimiter}k\n`).join(''), settings)
  return { ...found, type: found.types[0], values: found.rows.map(([value]) => value) }
}

const expecting = (type: string): ReadSettings => ({ expected: [columnSchema('v', parseTypeText(type)!)] })

describe('inference', () => {
  it.each([
    ['int64', ['0', '-9223372036854775808', '9223372036854775807']],
    ['decimal(38,3)', ['0.100', '12345678901234567890123456789012345.678']],
    ['decimal', ['0.5', '1234567890123456789012345678901234567890.5']],
    ['float64', ['0.30000000000000004', '1.5', '1e-7', '1.2e+300']],
    ['float64', ['1.5', 'NaN', '-Infinity']],
    ['decimal(38,20)', ['0.10000000000000000555']],
    ['date', ['0001-01-01', '9999-12-31']],
    ['timestamp', ['2024-02-29 23:59:59.000001']],
    ['timestamp(9)', ['2024-02-29 23:59:59.000000001']],
    ['time', ['00:00:00', '23:59:59.5']],
    ['text', ['1', '007']],
    ['text', ['+8613800138000']],
    ['text', ['1e5', '12E3']],
    ['text', ['12345678901234567890', '1']],
    ['text', ['9223372036854775808']],
    ['text', ['138 123 456']],
    ['text', ['(1)', '2-']],
    ['text', ['1,2', '3']],
    ['text', ['4711-1-2']],
    ['text', ['2023-02-29']],
    ['text', ['10:30', '2:1']],
    ['text', ['yes', 'no']],
    ['text', ['NaN', 'true']],
    ['text', ['2024-01-01 10:00:00', '2024-01-01 10:00:00Z']],
    ['text', ['13/01/2024', '01/13/2024']],
    ['text', ['1.5', '1,5']],
  ])('gives %s for %j, unchanged', async (type, values) => {
    expect(await readValues(values)).toMatchObject({ type, values, unreadable: [] })
  })

  it.each([
    ['timestamp', ['2024-01-05', '2024-01-05T10:30'], ['2024-01-05 00:00:00', '2024-01-05 10:30:00']],
    ['timestamp', ['1/13/2024 12:05 AM', '1/2/2024 1:05:09 pm'], ['2024-01-13 00:05:00', '2024-01-02 13:05:09']],
    ['timestamp', ['2024年1月5日 下午3:04:05', '2024年1月5日8时30分'], ['2024-01-05 15:04:05', '2024-01-05 08:30:00']],
    [
      'instant',
      ['2024-01-05T00:30:00+08:00', '2024-01-05 00:30:00.5 -0130'],
      ['2024-01-04 16:30:00+00', '2024-01-05 02:00:00.5+00'],
    ],
    ['int64', ['1,234,567', '1,234', '1,23,456'], ['1234567', '1234', '123456']],
    ['decimal(38,2)', ['.5', '', '3', '1.25'], ['0.50', null, '3.00', '1.25']],
  ])('gives %s for %j', async (type, given, values) => {
    expect(await readValues(given)).toMatchObject({ type, values, unreadable: [] })
  })

  it('takes no network address for a number', async () => {
    expect((await readValues(['192.168.100.200'], { delimiter: ';' })).type).toBe('text')
  })

  it('says which value keeps a column text', async () => {
    const { type, notes } = await readValues(['1', '2', 'n/a'])
    expect([type, notes]).toEqual([
      'text',
      expect.stringContaining('Column v is read as text, because "n/a" on line 4'),
    ])
  })

  it.each<[string, ReadSettings, ReadSettings, string]>([
    ['01/02/2024', {}, { dateOrder: 'dmy' }, '2024-02-01'],
    ['01.02.2024', {}, { dateOrder: 'mdy' }, '2024-01-02'],
    ['1.234', { delimiter: ';' }, { decimalMark: 'comma' }, '1234'],
    ['1.234', { delimiter: ';' }, { decimalMark: 'point' }, '1.234'],
    ['1,234', {}, { decimalMark: 'comma' }, '1.234'],
    ['1,234', {}, { decimalMark: 'point' }, '1234'],
  ])('keeps %s as text (%j) until %j', async (text, settings, choice, value) => {
    const note = `"${text}" on line 2 can be read two ways. Set the "${Object.keys(choice)[0]}" option`
    expect(await readValues([text], settings)).toMatchObject({
      values: [text],
      type: 'text',
      notes: expect.stringContaining(note),
    })
    expect((await readValues([text], { ...settings, ...choice })).values).toEqual([value])
  })

  it('doubts a point between tabs where it may mark thousands', async () => {
    const tabs = { delimiter: '\t' }
    expect((await readValues(['1.500', '25.000'], tabs)).type).toBe('decimal(38,3)')
    expect((await readValues(['1.500', '300'], tabs)).notes).toContain('"1.500" on line 2 can be read two ways')
    expect((await readRows(csv, 'a\tb\n1.500\t2,5\n')).types).toEqual(['text', 'text'])
    expect((await readRows(csv, 'a\tb\n1.500\t0,125\n')).rows).toEqual([['1500', '0.125']])
  })

  it('lets other columns settle a spelling', async () => {
    const { rows } = await readRows(csv, 'a;b;c;d\n1.234;2,5;01/02/2024;31/01/2024\n')
    expect(rows).toEqual([['1234', '2.5', '2024-02-01', '2024-01-31']])
  })
})

describe('a big file', () => {
  const lines = Array.from({ length: 45_000 }, (_, i) => `${i},${i % 7}.5,${i},${'x'.repeat(200)}`)
  const fileWith = (changes: Record<number, string>) =>
    memoryFile(['id,price,code,note', ...Object.assign([...lines], changes), ''].join('\n'), 'big.csv')

  it('is probed further in, and rejects a late odd value with its place and the fix', async () => {
    const file = fileWith({ 6_000: '007,1.5,1,x', 6_001: '1,1.25,1,x', 44_999: '1,1.5,n/a,x' })
    const { types, rows, unreadable, notes } = await readRows(csv, file)
    expect(types).toEqual(['int64', 'decimal(38,1)', 'text', 'text'])
    expect(notes).toContain('from further in')
    expect([rows.length, rows[6_000]![0], rows[44_998]![0]]).toEqual([45_000, '007', '44998'])
    expect(unreadable).toEqual([
      'big.csv, line 6,002, column id: "007" cannot be read as int64. Give the column another type with the "types" option (in a URL, ?type.id=text).',
      expect.stringMatching(/line 6,003, column price: "1.25" has more digits.*\?type.price=decimal/),
    ])
  })
})

describe('a type that is already known', () => {
  it.each([
    ['int64', '+5'],
    ['int64', '1e5'],
    ['int64', '1.5'],
    ['int64', '1,234'],
    ['int64', '9223372036854775808'],
    ['uint8', '-1'],
    ['decimal(4,2)', '100.00'],
    ['float64', '0.10000000000000000555'],
    ['boolean', '1'],
    ['date', '2024-01-01 10:00:00'],
    ['date', '01/02/2024'],
    ['date', '20240131'],
    ['timestamp', '2024-01-01 10:00:00+08'],
    ['timestamp', '2024-01-01 10:00:00.0000001'],
    ['instant', '2024-01-01 10:00:00'],
    ['text(2)', '西安市'],
    ['json', '{'],
    ['array<int32>', '[1.5]'],
  ])('%s rejects %s', async (type, text) => {
    const { values, unreadable } = await readValues([text], expecting(type))
    expect([values, unreadable]).toEqual([[text], [expect.stringContaining(`line 2, column v: "${text}"`)]])
  })

  it.each([
    ['int32', '+007', '7'],
    ['int64', '1e5', '100000'],
    ['float64', '0.10000000000000000555', '0.1'],
    ['boolean', 'Y', 'true'],
    ['date', '20240131', '2024-01-31'],
    ['timestamp', '20240131103000', '2024-01-31 10:30:00'],
    ['text', '12', '12'],
  ])('when the user chose %s, reads %s', async (type, text, value) => {
    expect((await readValues([text], { ...expecting('uuid'), types: { V: type } })).values).toEqual([value])
  })

  it('says when a name in "types" is of no column', async () => {
    expect((await readValues(['1'], { types: { w: 'text' } })).notes).toContain('names no column of this file: w')
  })

  it('is read from bytes exactly as from strings, whatever is mistyped', async () => {
    const of = (type: string, ...texts: string[]) =>
      fc.tuple(fc.constant(parseTypeText(type)!), fc.constantFrom(...texts))
    const values = fc.oneof(
      fc
        .oneof(scalarTypes, nanosecondTypes)
        .filter((type) => widthOf(type) > 0 || type.kind === 'boolean')
        .chain((type) => fc.tuple(fc.constant(type), valuesOf(type))),
      of('timestamp', '2024/2/29 9:05', '1.2.2024 23:59:59.5', '12/31/1999', '2024-1-05T10:30'),
      of('instant', '2024/2/29 9:05+08', '1-2-2024 23:59:59-01:30'),
      of('decimal(20,3)', '1,234', '-12.345.678,5', '123,456.789', '1.234.567.890.123.456'),
      of('int32', '1,234', '-12.345.678'),
    )
    const typos = fc.tuple(fc.nat(20), fc.constantFrom(...'0159.,/-:+ '.split(''), '', '00'), fc.nat(1))
    const spellings = fc.record({
      marks: fc.constantFrom('plain', 'unknown', 'point', 'comma'),
      dateOrder: fc.constantFrom(undefined, 'dmy', 'mdy'),
    })
    let read = 0
    await fc.assert(
      fc.asyncProperty(values, typos, spellings, async ([type, value], [at, typo, dropped], spelling) => {
        const text = value.slice(0, at) + typo + value.slice(at + dropped)
        // The loops over bytes leave a padded cell to those over strings.
        const odd = new Set<number>()
        const column = { ...plainColumn('v', type), ...spelling }
        const [fast, slow] = textsOf(parseCells(cellsOf([text, ` ${text}`]), column, (row) => odd.add(row)))
        expect(odd.has(0)).toBe(odd.has(1))
        if (odd.size > 0) return
        read++
        expect(fast).toBe(slow)
      }),
      { ...SEEDED, numRuns: 4_000 },
    )
    expect(read).toBeGreaterThan(500)
  })
})
