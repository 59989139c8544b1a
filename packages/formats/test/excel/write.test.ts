import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { runPython } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { excel } from '../../src/excel/index.ts'
import { columnSchema, memoryFile, memoryOutput, readTable, writeBytes } from '../support/files.ts'
import { inScratchFolder } from '../support/pyarrow.ts'
import { expectRoundTrips } from '../support/round-trip.ts'
import { tableOf } from '../json/support.ts'
import { read } from './support.ts'

const EDGES = tableOf({
  ' a<b': ['text', '=1+1', ' _x0041_\r\n\u0001\uffff', '', null],
  i: ['int64', '999999999999999', '9007199254740993', '-1', null],
  f: ['float64', '0.3333333333333333', '0.30000000000000004', 'NaN', null],
  n: ['decimal', '1.5', '1.50', '0', null],
  d: ['date', '2024-02-29', '1899-12-31', 'infinity', null],
  t: ['timestamp', '2024-02-29 00:30:00.123', '2024-02-29 00:30:00.123456', '9999-12-31 23:59:59.999', null],
  z: ['instant', '2024-02-29 00:30:00+00', null, null, null],
  c: ['time', '00:00:00', '24:00:00', '23:59:59', null],
  s: ['duration', '838:59:59', '-01:00:00', '00:00:00', null],
  b: ['boolean', 'true', 'false', null, null],
})

test.each([true, false])('every type reads back, with header %s', async (header) => {
  expect(await expectRoundTrips(excel, { untyped: true, runs: 40, settings: { header } })).toHaveLength(40)
})

test('what Excel would round reads back exactly, and so does a row of NULLs', async () => {
  const bytes = await writeBytes(excel, EDGES, { sheet: `R&D "x" it's` })
  const { columns, texts, unreadable } = await readTable(excel, bytes, { expected: EDGES.columns })
  expect([columns, texts, unreadable.size]).toEqual([EDGES.columns, EDGES.texts, 0])
  expect(await excel.sheets!(memoryFile(bytes))).toEqual([`R&D "x" it's`])
})

test('a file with no rows has its names', async () => {
  expect((await read(await writeBytes(excel, tableOf({ 1: ['int32'], b: ['text'] })))).values).toEqual({ 1: [], b: [] })
})

test("Excel's limits are stated, or refused with the way out", async () => {
  expect(excel.design(columnSchema('s', { kind: 'text' }), {}).nativeType).toBe('text(32767)')
  expect(excel.design(columnSchema('b', { kind: 'binary' }), {}).limits?.maxBytes).toBe(16_382)
  await expect(writeBytes(excel, tableOf({ s: ['text', '😀'.repeat(16_384)] }))).rejects.toThrow('32,768 characters')
  await expect(writeBytes(excel, EDGES, { sheet: 'a/b' })).rejects.toThrow('does not allow a sheet named "a/b"')
  await expect(writeBytes(excel, EDGES, { compression: 'gzip' })).rejects.toThrow('no gzip compression')
  const writer = excel.create([], memoryOutput().output, {})
  await writer.write({ length: 1, columns: [] })
  await expect(writer.write({ length: 1_048_575, columns: [] })).rejects.toThrow('(rowsPerFile) at 1048575 or less')
})

const OPENPYXL = `
import datetime as dt, json, sys, openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904
folder = sys.argv[1]
ours = openpyxl.load_workbook(folder + '/ours.xlsx').active
print(json.dumps([[cell.data_type + ' ' + str(cell.value) for cell in column[:4]] for column in ours.columns]))
for name in ['1900', '1904', 'iso']:
    book = openpyxl.Workbook(iso_dates=name == 'iso')
    if name == '1904': book.epoch = CALENDAR_MAC_1904
    sheet = book.active
    sheet.append(['销售报表'])
    sheet.merge_cells('A1:G1')
    sheet.append(['id', '名称', 'price', 'day', 'at', 'clock', 'ok'])
    rich = CellRichText('a ', TextBlock(InlineFont(b=True), 'b'))
    sheet.append([1, rich, 0.1 + 0.2, dt.date(2024, 2, 29), dt.datetime(2024, 2, 29, 0, 30, 0, 123000), dt.time(8), True])
    sheet.append([])
    sheet.append([2, '007', 19.99, dt.date(1999, 12, 31), None, dt.time(23, 59, 59), False])
    book.save(folder + '/' + name + '.xlsx')`

describeWith(['pyarrow'], 'openpyxl', () => {
  test('reads what we write, and we read what it writes', () =>
    inScratchFolder(async (folder) => {
      await writeFile(join(folder, 'ours.xlsx'), await writeBytes(excel, EDGES))
      expect(JSON.parse(await runPython(OPENPYXL, { args: [folder] }))).toEqual([
        // It leaves the escapes of inline strings as they are.
        ['s  a<b', 's =1+1', 's  _x005F_x0041_\r\n_x0001__xFFFF_', 's '],
        ['s i', 'n 999999999999999', 's 9007199254740993', 'n -1'],
        ['s f', 'n 0.3333333333333333', 's 0.30000000000000004', 's NaN'],
        ['s n', 'n 1.5', 's 1.50', 'n 0'],
        ['s d', 'd 2024-02-29 00:00:00', 's 1899-12-31', 's infinity'],
        ['s t', 'd 2024-02-29 00:30:00.123000', 's 2024-02-29 00:30:00.123456', 'd 9999-12-31 23:59:59.999000'],
        ['s z', 's 2024-02-29 00:30:00+00', 'n None', 'n None'],
        ['s c', 'd 00:00:00', 's 24:00:00', 'd 23:59:59'],
        ['s s', 'd 34 days, 22:59:59', 's -01:00:00', 'd 0:00:00'],
        ['s b', 'b True', 'b False', 'n None'],
      ])
      for (const name of ['1900', '1904', 'iso']) {
        const { types, values } = await read(await readFile(join(folder, `${name}.xlsx`)))
        expect(Object.values(types).join()).toBe('int64,text,decimal(38,2),date,timestamp,time,boolean')
        expect(values).toEqual({
          id: ['1', '2'],
          名称: ['a b', '007'],
          price: ['0.30', '19.99'],
          day: ['2024-02-29', '1999-12-31'],
          at: ['2024-02-29 00:30:00.123', null],
          clock: ['08:00:00', '23:59:59'],
          ok: ['true', 'false'],
        })
      }
    }))
})
