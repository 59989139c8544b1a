import { describe, expect, test } from 'vitest'
import { excel } from '../../src/excel/index.ts'
import { SAMPLE_ROWS } from '../../src/excel/sample.ts'
import { SheetRows } from '../../src/excel/sheet-rows.ts'
import { openWorkbook } from '../../src/excel/workbook.ts'
import { columnSchema, memoryFile } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'
import { read, rowsOf, workbookOf, zipOf, type Parts } from './support.ts'

const one = (rows: string | Buffer, more: Partial<Parts> = {}): Parts => ({ sheets: { Data: rows }, ...more })
const shared = (index: number) => `<c t="s"><v>${index}</v></c>`
const styled = (value: string | number, style = 1) => `<c s="${style}"><v>${value}</v></c>`

async function textsOf(cells: readonly string[], more: Partial<Parts> = {}) {
  const rows = rowsOf(['v'], ...cells.map((cell) => [cell]))
  return (await read(one(rows, more), { types: { v: 'text' } })).values.v
}

describe('cells', () => {
  test('strings: shared, inline, in runs and escaped', async () => {
    const strings = [
      '<si><t>a&amp;b &lt;&#x1F600;&#10;&quot;</t></si><si/>',
      '<si><r><rPr><b/></rPr><t xml:space="preserve">東 </t></r>\n <r><t>京</t></r><rPh sb="0"><t>トウ</t></rPh><phoneticPr/></si>',
      '<si><t>x_x000D__x005F_x0041_ a_b\r\nc</t></si><si><t><![CDATA[<&>]]><!-- no -->!</t></si>',
    ].join('')
    const cells = [0, 2, 3, 4].map(shared)
    const others = [
      '<c t="str"><f>A1&amp;"x"</f><v> y </v></c>',
      '<c t="inlineStr"><is><r><t>i</t></r><r><t>j</t></r></is></c>',
    ]
    expect(await textsOf([...cells, ...others], { strings })).toEqual([
      'a&b <😀\n"',
      '東 京',
      'x\r_x0041_ a_b\nc',
      '<&>!',
      ' y ',
      'ij',
    ])
  })

  test('numbers have their shortest text, and no digit of an id is lost', async () => {
    const pairs = [
      ['0.30000000000000004', '0.3'],
      ['1.1000000000000001', '1.1'],
      ['-4.3499999999999996', '-4.35'],
      ['0.33333333333333331', '0.3333333333333333'],
      ['12.0', '12'],
      ['100', '100'],
      ['1.0E-7', '0.0000001'],
      ['1.23456789012345E+22', '12345678901234500000000'],
      ['12345678901234567891', '12345678901234567891'],
      ['1.000000000000001E15', '1000000000000001'],
      ['1E+300', '1e+300'],
    ] as const
    expect(await textsOf(pairs.map(([stored]) => styled(stored, 0)))).toEqual(pairs.map(([, text]) => text))
  })

  test('the number format says what a number is', async () => {
    const cases = [
      [14, 45351, '2024-02-29'],
      [14, 45351.5, '2024-02-29 12:00:00'],
      [22, 45351, '2024-02-29 00:00:00'],
      [22, '45351.020833333299', '2024-02-29 00:30:00'],
      [31, 45351, '2024-02-29'],
      [58, 1, '1900-01-01'],
      [14, 60, '1900-02-29'],
      [14, 61, '1900-03-01'],
      [14, -1, '1899-12-29'],
      [14, 20240229, '20240229'],
      [33, 0.75, '18:00:00'],
      [47, '1.1574074074074074E-8', '00:00:00.001'],
      [46, 1.5, '36:00:00'],
      ['[mm]:ss', -0.25, '-06:00:00'],
      ['yyyy"年"m"月"d"日";@', 45351, '2024-02-29'],
      ['[$-804]上午/下午h"时"mm"分"', 0.5, '12:00:00'],
      ['[$-409]d\\-mmm\\-yy\\ h:mm\\ AM/PM', 45351.25, '2024-02-29 06:00:00'],
      ['[DBNum1][$-804]General', 45351, '45351'],
      ['[Red]#,##0.00\\ "days";\\-0_d', 1.5, '1.5'],
      ['0.00E+00', 1500, '1500'],
      ['0.0 m', 2.5, '2.5'],
      [10, 0.125, '0.125'],
      ['00000', 501, '00501'],
      ['000\\-0000', 600001, '0600001'],
      ['00000', 1.5, '1.5'],
    ] as const
    const cells = cases.map(([, value], i) => styled(value, i + 1))
    expect(await textsOf(cells, { formats: cases.map(([format]) => format) })).toEqual(cases.map(([, , text]) => text))
    const from1904 = { formats: [14, 21], properties: 'date1904="true"' }
    expect(await textsOf([styled(0), styled(43889), styled(0.5, 2)], from1904)).toEqual([
      '1904-01-01',
      '2024-02-29',
      '12:00:00',
    ])
  })

  test('types follow the cells', async () => {
    const rows = rowsOf(
      ['n', 'digits', 'mixed', 'zip', 'ok', 'span', 'iso', 'sum', 'errors'],
      [
        1.5,
        '12',
        1,
        styled(12345),
        '<c t="b"><v>1</v></c>',
        styled(0.5, 2),
        '<c t="d"><v>2024-02-29T00:30:00Z</v></c>',
        '<c><f>1+1</f><v>2</v></c>',
        1,
      ],
      [
        2,
        '34',
        '2',
        styled(54321),
        '<c t="b"><v>0</v></c>',
        styled(1.25, 2),
        null,
        '<c t="str"><f>""</f><v/></c>',
        '<c t="e"><v>#N/A</v></c>',
      ],
    )
    const { types, values, notes, unreadable } = await read(one(rows, { formats: ['00000', 21] }))
    expect(Object.values(types).join()).toBe('decimal(38,1),text,int64,text,boolean,duration,timestamp,int64,text')
    expect(values).toMatchObject({ ok: ['true', 'false'], span: ['12:00:00', '30:00:00'], sum: ['2', null] })
    expect(values).toMatchObject({ iso: ['2024-02-29 00:30:00', null], errors: ['1', '#N/A'] })
    expect(notes).toContain('"#N/A" on row 3')
    expect(notes).toContain('stored as text stay text, in: digits, zip.')
    expect(unreadable).toEqual([])
  })

  test('a column that is declared text takes blanks and numbers', async () => {
    const rows = rowsOf([1, 'a'], [2, null], [3, 42])
    const { values } = await read(one(rows), { types: { column_2: 'string' } })
    expect(values).toEqual({ column_1: ['1', '2', '3'], column_2: ['a', null, '42'] })
  })

  test('a decimal comma in text does not change the numbers beside it', async () => {
    const { values } = await read(one(rowsOf(['v'], [1.234], ['2,5'])), {
      decimalMark: 'comma',
      types: { v: 'float64' },
    })
    expect(values.v).toEqual(['1.234', '2.5'])
  })

  test('late odd cells and formulas with no result are refused, by cell', async () => {
    const late = rowsOf(['<c t="e"><v>#DIV/0!</v></c>'], [1, null, 'aside'], ['<c><f>A2</f><v/></c>'], [7])
    const { unreadable, values } = await read(one(rowsOf(['n']) + rowsOf([1]).repeat(SAMPLE_ROWS) + late))
    expect(unreadable.sort()).toEqual([
      expect.stringContaining('a.xlsx, sheet "Data", cell A100002, column n: "#DIV/0!" cannot be read as int64'),
      expect.stringContaining('cell A100004: its formula has no saved result'),
      expect.stringContaining('cell C100003: "aside" lies outside the table'),
    ])
    expect(values.n!.at(-1)).toBe('7')
  })
})

describe('sheets', () => {
  const TABLE = rowsOf(['id', 's'], [1, 'x'])

  test('prefixes, either quote, white space and gaps, in a zip64 file', async () => {
    const sheet = `<?xml version="1.0"?><x:worksheet xmlns:x="m"><x:sheetPr codeName="a>b"/><!-- <row> --><x:sheetData>
      <x:row spans="2:4" r='3' x14ac:r="9"> <x:c t = 's' r='B3'> <x:v>0</x:v> </x:c><x:c r="AA3" t="s"><x:v>1</x:v></x:c></x:row>
      <x:row r="4"/><x:row r="5"><x:c r="B5" s="1"/></x:row>
      <x:row r="9"><x:c r="AA9"><x:v>2</x:v></x:c></x:row><x:row><x:c/><x:c><x:v>3</x:v></x:c></x:row>
      </x:sheetData></x:worksheet>`
    const strings = '<x:si><x:t>a</x:t></x:si><x:si><x:t>b</x:t></x:si>'
    expect((await read(one(sheet, { strings, zip64: true }))).values).toEqual({ a: [null, '3'], b: ['2', null] })
  })

  test('rows are the same wherever windows end', async () => {
    const cells = [
      'a&amp;b\r\n_x0041_',
      'x<![CDATA[<]]><!-- c --><?p?>',
      1.5,
      styled(45351),
      shared(0),
      null,
      '<c r="H1" t="b"><f>1</f><v>1</v></c>',
    ]
    const parts = one(rowsOf(cells, cells, cells), { formats: [14], strings: '<si><t>s</t></si>' })
    const workbook = await openWorkbook(memoryFile(await workbookOf(parts)))
    for (let window = 1; window < 400; window += 7) {
      const rows = new SheetRows(workbook, workbook.sheets[0]!)
      while (!rows.finished) if (!rows.next()) await rows.advance(window)
      expect(Buffer.from(rows.takeTexts()).toString()).toBe('a&b\nAx<1.52024-02-29strue'.repeat(3))
      await rows.close()
    }
  })

  test('titles above the header are passed, or skipped by number', async () => {
    const rows = rowsOf(['Sales 2024'], [], [null, 'id', 'city', 'n'], [null, 1, 'x', 2])
    const found = await read(one(rows))
    expect(found.values).toEqual({ id: ['1'], city: ['x'], n: ['2'] })
    expect(found.notes).toContain('on row 3')
    expect((await read(one(rows), { skipLines: 3 })).values).toEqual({
      column_1: ['1'],
      column_2: ['x'],
      column_3: ['2'],
    })
  })

  test('rows at the end can be left out, before types are inferred', async () => {
    const rows = rowsOf(['id', 'n'], [1, 2], [], ['Total', 2], [null], [''])
    expect((await read(one(rows))).notes).toContain('Row 4 starts with "Total"')
    const { types, values } = await read(one(rows), { footerLines: 1 })
    expect([types.id, values]).toEqual(['int64', { id: ['1'], n: ['2'] }])
  })

  test('with no header, an empty column keeps its place', async () => {
    const expected = ['a', 'b', 'c', 'd'].map((name) => columnSchema(name, { kind: 'int', bits: 32 }))
    const { values } = await read(one(rowsOf([null, 1, null, 2])), { expected, header: false })
    expect(Object.values(values)).toEqual([[null], ['1'], [null], ['2']])
  })

  test('the first visible table is read, and the other sheets are named', async () => {
    const sheets = {
      Old: TABLE,
      Notes: rowsOf(['Read me']),
      Empty: '<row><c s="1"/></row>',
      'R&amp;D': rowsOf(['k', 'v'], [2, 3]),
    }
    const bytes = await workbookOf({ sheets, hidden: 'Old' })
    expect(await excel.sheets!(memoryFile(bytes))).toEqual(['Old', 'Notes', 'R&D'])
    const { values, notes } = await read(bytes)
    expect(values).toEqual({ k: ['2'], v: ['3'] })
    expect(notes).toContain('Only the sheet "R&D" is read. These have cells too: Old, Notes.')
    expect((await read(bytes, { sheet: 'old' })).values).toEqual({ id: ['1'], s: ['x'] })
    expect((await read(bytes, { sheet: 'Empty' })).values).toEqual({})
    await expect(read(bytes, { sheet: 'New' })).rejects.toThrow('no sheet named "New". Choose one of: Old, Notes')
  })
})

describe('faults', () => {
  const sheetWith = (rows: string | Buffer) => () => workbookOf(one(rows))
  const flipped = async () => {
    const bytes = await workbookOf(one(rowsOf(['n'], [12345]), { stored: true }))
    return bytes.fill('9', bytes.indexOf('12345'), bytes.indexOf('12345') + 1)
  }

  test.each([
    ['an old .xls workbook, or one encrypted', async () => Buffer.from('d0cf11e0a1b11ae10000', 'hex')],
    ['not an .xlsx workbook', async () => Buffer.from('id,name\n')],
    ['not an .xlsx workbook', async () => Buffer.alloc(0)],
    ['holds no .xlsx workbook', () => zipOf({ 'content.xml': '<a/>' })],
    ['not a whole .xlsx workbook', async () => (await workbookOf(one(''))).subarray(0, -30)],
    ['fails its checksum', flipped],
    ['the row after 1 is not valid XML', sheetWith('<?xml?><worksheet><sheetData><row/><row><c><v>1')],
    ['not valid XML', sheetWith('<?xml?><!DOCTYPE a [<!ENTITY b "c">]><worksheet/>')],
    ['not valid XML', sheetWith(rowsOf(['&b;']))],
    ['not valid UTF-8', sheetWith(Buffer.from(`<worksheet>${rowsOf(['é'])}</worksheet>`, 'latin1'))],
    ['points to a missing string', sheetWith(rowsOf([shared(5)]))],
    ['is out of order', sheetWith('<row r="2"/><row r="1"/>')],
    ['has a cell out of place', sheetWith('<row><c r="XFE1"/></row>')],
    ['expands more than 500 times', sheetWith(Buffer.alloc(17 << 20, ' '))],
  ])('%s', async (message, make) => {
    await expect(read(await make())).rejects.toMatchObject({
      problem: { code: 'bad-file' },
      message: expect.stringMatching(new RegExp(`^a.xlsx: .*${message}`)),
    })
  })

  test('damage is refused by name', async () => {
    const parts = one(rowsOf([shared(0), 'b'], [styled(45351), 1.5]), { strings: '<si><t>a</t></si>', formats: [14] })
    await expectDamageHandled(excel, [await workbookOf(parts), await workbookOf({ ...parts, stored: true })], 150)
  })
})
