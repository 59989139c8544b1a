import { describe, expect, it } from 'vitest'
import { csv } from '../src/csv/index.ts'
import { memoryFile } from './support/files.ts'
import { readRows } from './support/text.ts'

const read = readRows.bind(undefined, csv)

const CLEAN = 'id,name,price,day,paid\n1,Zoë,1234.50,2024-01-31,true\n2,Bo,-7.25,2024-02-05,false\n'
const RESULT = {
  names: ['id', 'name', 'price', 'day', 'paid'],
  types: ['int64', 'text', 'decimal(38,2)', 'date', 'boolean'],
  rows: [
    ['1', 'Zoë', '1234.50', '2024-01-31', 'true'],
    ['2', 'Bo', '-7.25', '2024-02-05', 'false'],
  ],
  unreadable: [],
}
const semicolons = CLEAN.replaceAll(',', ';')
const dates = (first: string, second: string) => CLEAN.replace('2024-01-31', first).replace('2024-02-05', second)

describe('a file as people save it', () => {
  it.each<[string, string | Uint8Array]>([
    ['clean', CLEAN],
    ['semicolons', semicolons],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['bars', CLEAN.replaceAll(',', '|')],
    ['a line that names the separator', `sep=:\r\n${CLEAN.replaceAll(',', ':')}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['no last line end', CLEAN.trimEnd()],
    ['UTF-16LE', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le').swap16()],
    ['a title', `Sales, by day\n\n${CLEAN}`],
    ['a title that is also the name of a column', `Price\n\n${semicolons}`],
    ['a title in a row of cells', `Sales;;;;\n;;;;\n${semicolons}`],
    ['details of the export', `# Made: 2024-03-01\nBy,Ann\n${CLEAN}`],
    ['group names', `Who,,What,,\n${CLEAN}`],
    ['blank lines', `\n${CLEAN.replaceAll('\n', '\n  \n\n')}`],
    ['empty rows of a sheet', CLEAN.replaceAll('\n', '\r\n,,,,\r\n')],
    ['empty rows at the end', `${CLEAN},,,,\n,,,,\n`],
    ['trailing separators', CLEAN.replaceAll('\n', ',,\n')],
    ['a trailing separator in the header alone', CLEAN.replace('\n', ',\n')],
    ['every field quoted', CLEAN.replace(/[^,\n]+/g, '"$&"')],
    ['spaces after separators', CLEAN.replaceAll(',', ', ').replace('Bo', '"Bo"')],
    ['aligned columns', CLEAN.replace(/[^,\n]+/g, (cell) => cell.padEnd(12))],
    ['padded names and numbers', CLEAN.replace('name', ' name ').replace('-7.25', ' -7.25 ')],
    ['capital booleans', CLEAN.replace('true', 'TRUE').replace('false', 'False')],
    ['2024/1/31', dates('2024/1/31', '2024/2/5')],
    ['2024年1月31日', dates('2024年1月31日', '2024年02月05日')],
    ['31 Jan 2024', dates('31 Jan 2024', '5-FEB-2024')],
    ['January 31, 2024', dates('"January 31, 2024"', '"Feb. 5, 2024"')],
    ['31.01.2024', dates('31.01.2024', '05.02.2024')],
    ['1/31/2024', dates('1/31/2024', '2/5/2024')],
    ['1,234.50', CLEAN.replace('1234.50', '"1,234.50"')],
    ["1'234.50", CLEAN.replace('1234.50', "1'234.50")],
    ['1234,50', semicolons.replaceAll('.', ',')],
    ['1.234,50', CLEAN.replace('1234.50', '"1.234,50"').replace('-7.25', '"-7,25"')],
    ['1 234,50', semicolons.replaceAll('.', ',').replace('1234', '1\u00a0234')],
    ['1.2345E+03', CLEAN.replace('1234.50', '1.2345E+03')],
    ['(7.25)', CLEAN.replace('-7.25', '(7.25)')],
    ['7.25-', CLEAN.replace('-7.25', '7.25-')],
    ['−7.25', CLEAN.replace('-7.25', '−7.25')],
  ])('%s', async (_, content) => {
    const found = await read(content)
    expect(found).toMatchObject(RESULT)
    // A run opens the file again, knowing its columns.
    expect(await read(content, { expected: found.columns })).toMatchObject(RESULT)
    expect(await read(content, { ...found.settled })).toMatchObject(RESULT)
  })
})

describe('the header', () => {
  it('is reported, with what else was inferred', async () => {
    const { notes, settled } = await read(`Sales\n\n${semicolons.replaceAll('.', ',')}`)
    expect(notes).toMatch(/separated by ";".*\n.*on line 3.*\n.*1.234,5: price/)
    expect(settled).toMatchObject({ delimiter: ';', header: true, skipLines: 2, decimalMark: 'comma' })
  })

  it('gives blank, repeated and padded cells distinct names', async () => {
    expect((await read(',a,a, b \n1,2,3,4\n')).names).toEqual(['column_1', 'a', 'a_2', 'b'])
    expect((await read(',a\nx,2\n')).names).toEqual(['column_1', 'a'])
    expect((await read('a,b,\n1,2,3\n')).names).toEqual(['a', 'b', 'column_3'])
  })

  it('is not taken from a row of data', async () => {
    for (const text of [
      '1,Ann\n2,Bo\n',
      '007,2024-01-01\n12,2024-01-02\n',
      '1,5;2,5\n3,5;4,5\n',
      '1,\n2,Bo\n',
      '1,a\n3,42\n',
    ])
      expect(await read(text), text).toMatchObject({ names: ['column_1', 'column_2'], rows: { length: 2 } })
  })

  it('is not looked for in a further file of a table that has none', async () => {
    const { columns } = await read('1,Ann\n2,Bo\n')
    expect((await read('n/a,Cy\n4,Di\n', { expected: columns })).unreadable).toEqual([
      expect.stringContaining('line 1'),
    ])
  })

  it('is found below comments when all is text', async () => {
    expect((await read('# Made today\nname,city\nAnn,Oslo\n')).names).toEqual(['name', 'city'])
  })

  it('may hold years or dates', async () => {
    expect((await read('land,2020,2021\nPeru,1,2\n')).names).toEqual(['land', '2020', '2021'])
    expect((await read('land,2020-01-31\nPeru,1\n')).names).toEqual(['land', '2020-01-31'])
  })

  it('is not skipped for being shorter than its rows', async () => {
    expect(await read('a,b\nx,y,z\nu,v,w\n')).toMatchObject({ names: ['a', 'b'], unreadable: { length: 2 } })
    expect((await read('tags\na;b\nc;d\n')).rows).toEqual([['a;b'], ['c;d']])
  })

  it('follows the options', async () => {
    const file = memoryFile('junk "\r\nmore\r\n1,2\r\n3,4\r\nTotal,6\r\n', 'a.csv', 1)
    expect(await read(file, { skipLines: 2, header: true, footerLines: 1 })).toMatchObject({
      names: ['1', '2'],
      rows: [['3', '4']],
    })
    expect((await read(file, { skipLines: 2 })).notes).toContain('Line 5 starts with "Total"')
    expect((await read('a,b\n', { header: false })).rows).toEqual([['a', 'b']])
  })
})

describe('rows of NULLs', () => {
  it("are kept in a database's export", async () => {
    expect((await read('a,b\n,\n1,x\n,\n')).rows).toEqual([
      [null, null],
      ['1', 'x'],
      [null, null],
    ])
    expect((await read('a\r\n1\r\n\r\n2\r\n')).rows).toEqual([['1'], [null], ['2']])
  })

  it('follow the option', async () => {
    expect((await read('a,b\n,\n1,x\n', { emptyRows: 'skip' })).rows).toHaveLength(1)
    expect((await read('a,b\r\n,\r\n1,x\r\n', { emptyRows: 'keep' })).rows).toHaveLength(2)
  })
})
