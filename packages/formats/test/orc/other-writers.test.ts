import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Texts } from '@penstock/core/testing'
import { runPython } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { describe, expect, it } from 'vitest'
import { orc } from '../../src/orc/index.ts'
import { CALENDARS, KINDS, WRITERS } from '../../src/orc/layout.ts'
import { expectTrueBounds } from '../support/bounds.ts'
import { columnSchema, memoryFile, readTable, writeBytes } from '../support/files.ts'
import { inScratchFolder, readWithPyarrow } from '../support/pyarrow.ts'
import { rewritten, tableOf, type Changes } from './rewrite.ts'

async function read(type: string, texts: Texts, changes: Changes) {
  const table = await readTable(orc, await rewritten(tableOf(type, texts), changes))
  return { ...table, values: table.texts[0], bounds: table.reader.parts[0]!.boundsOf('c') }
}

describe('times', () => {
  it.each([
    ['America/New_York', '2024-07-01 12:00:00', '2024-07-01 13:00:00'],
    ['America/New_York', '2024-01-01 12:00:00', '2024-01-01 12:00:00'],
    ['PRC', '1988-07-01 00:30:00', '1988-07-01 01:30:00'],
    ['GMT+08:00', '1988-07-01 00:30:00', '1988-07-01 00:30:00'],
    ['Asia/Shanghai', '1800-01-01 00:00:00', '1800-01-01 00:00:00'],
    [undefined, '2024-07-01 12:00:00', '2024-07-01 12:00:00'],
  ])('in the zone %s, the count of %s reads as %s', async (zone, stored, reading) => {
    expect((await read('timestamp', [stored], { zone })).values).toEqual([reading])
  })

  it("takes no account of the writer's zone for an instant", async () => {
    const texts = ['2024-07-01 12:00:00+00']
    expect((await read('instant', texts, { zone: 'America/New_York' })).values).toEqual(texts)
  })

  it.each([
    [{ calendar: CALENDARS.hybrid }, '0999-12-27'],
    [{ calendar: undefined }, '0999-12-27'],
    [{ calendar: undefined, writer: WRITERS.cpp }, '1000-01-01'],
  ])('counts days by the calendar of %o', async (footer, day) => {
    const dates = await read('date', ['1000-01-01', '1582-10-15'], { footer })
    expect(dates.values).toEqual([day, '1582-10-15'])
    expect(dates.bounds.least ?? day).toBe(day)
    expect((await read('timestamp', ['1000-01-01 01:02:03'], { footer })).values).toEqual([`${day} 01:02:03`])
  })
})

describe('values', () => {
  it('brings each decimal to the scale of its column, and rejects those that do not fit', async () => {
    const texts = ['-1.50', '12.25', '999.00', null]
    const wider = await read('decimal(5,2)', texts, { type: { precision: 38, scale: 30 } })
    expect(wider.values).toEqual(texts.map((text) => text && text + '0'.repeat(28)))
    expect((await read('decimal(5,2)', texts, { type: { precision: 7, scale: 4 } })).values![0]).toBe('-1.5000')
    const narrower = await read('decimal(5,2)', texts, { type: { precision: 3, scale: 1 } })
    expect(narrower.values).toEqual(['-1.5', null, null, null])
    expect([...narrower.unreadable.keys()]).toEqual([1, 2])
  })

  it('reads a decimal with no precision exactly', async () => {
    const texts = ['-0.000000000001', '12345678901234567890123456.123456789012']
    const table = await read('decimal(38,12)', texts, { type: { precision: undefined, scale: undefined } })
    expect([table.columns[0]!.type, table.values]).toEqual([{ kind: 'numeric' }, texts])
  })

  it.each([1, 50])('drops the padding of a char that occurs %i times', async (times) => {
    const repeated = (texts: Texts): Texts => Array.from({ length: times }, () => texts).flat()
    const table = await read('text(3)', repeated(['a  ', '   ', null, ' 星 ']), {
      type: { kind: KINDS.indexOf('char') },
    })
    expect(table.columns[0]!.type).toEqual({ kind: 'text', length: 3, fixed: true })
    expect(table.values).toEqual(repeated(['a', '', null, ' 星']))
  })

  it('rejects a row whose text is not UTF-8, unless bytes are expected', async () => {
    const bytes = await rewritten(tableOf('binary', ['\\x61', '\\xd6d0']), { type: { kind: KINDS.indexOf('string') } })
    const { texts, unreadable } = await readTable(orc, bytes)
    expect(texts).toEqual([['a', null]])
    expect(unreadable.get(1)).toBe('test-file, row 2: column c holds text that is not UTF-8.')
    const expected = [columnSchema('c', { kind: 'binary' })]
    expect((await readTable(orc, bytes, { expected })).texts).toEqual([['\\x61', '\\xd6d0']])
  })
})

describe('statistics', () => {
  it.each([
    ['text', 'a', { postscript: { writerVersion: 0 } }],
    ['decimal(5,2)', '1.00', {}],
    ['timestamp', '2024-01-01 00:00:00', { footer: { writer: 2 } }],
    ['text(3)', 'a  ', { type: { kind: KINDS.indexOf('char') } }],
  ])('of %s are not used where the writer may have got them wrong', async (type, text, changes) => {
    const { bounds } = await read(type, [text], changes)
    expect([bounds.least, bounds.greatest]).toEqual([undefined, undefined])
  })
})

describe('refusals', () => {
  const table = tableOf('int32', ['1'])
  const acid = ['operation', 'originalTransaction', 'bucket', 'rowId', 'currentTransaction', 'row']
  const acidTable = { columns: acid.map((name) => ({ ...table.columns[0]!, name })), texts: acid.map(() => ['1']) }
  const deep = Array.from({ length: 9_000 }, (_, id) => ({ kind: KINDS.indexOf('list'), children: [id + 1] }))

  it.each([
    ['is not an ORC file', async () => 'id,name\n1,a\n'],
    ['is not an ORC file', async () => ''],
    ['is cut short', async () => (await writeBytes(orc, table)).subarray(0, -20)],
    ['is cut short', async () => 'ORC'],
    ['cannot read LZO', () => rewritten(table, { postscript: { compression: 3 } })],
    ['cannot read ORC version 1.9999', () => rewritten(table, { postscript: { version: [1, 9999] } })],
    ['has encrypted columns', () => rewritten(table, { footer: { encryption: { variants: [{}] } } })],
    ['transactional (ACID) Hive table', () => writeBytes(orc, acidTable)],
    ['nests types over 64 deep', () => rewritten(table, { footer: { types: deep } })],
    ['footer is damaged', () => rewritten(table, { footer: { rows: 2 } })],
    ['unknown time zone "Mars"', () => rewritten(tableOf('timestamp', ['2024-01-01 00:00:00']), { zone: 'Mars' })],
    [
      'column c of stripe 1 is damaged',
      () => rewritten(tableOf('int32', ['70000']), { type: { kind: KINDS.indexOf('short') } }),
    ],
  ])('says that the file %s', async (words, make) => {
    const message = expect.stringContaining(words)
    await expect(readTable(orc, memoryFile(await make(), 'x.orc'))).rejects.toMatchObject({
      problem: { code: 'bad-file' },
      message,
    })
  })
})

describeWith(['pyarrow'], "pyarrow's files", () => {
  it('read as pyarrow reads them', async () => {
    await inScratchFolder(async (folder) => {
      const names = (await runPython(new URL('write_samples.py', import.meta.url), { args: [folder] }))
        .trim()
        .split('\n')
      const paths = names.map((name) => join(folder, name))
      expect(paths).toHaveLength(6)
      const [expected] = await readWithPyarrow('orc', paths.slice(0, 1))
      for (const path of paths) {
        const { texts, columns, reader } = await readTable(orc, await readFile(path))
        if (path === paths[0]) expect(reader.parts).toHaveLength(3)
        expect(columns.map(({ name }) => name)).toEqual(expected!.names)
        expect(texts).toEqual(expected!.texts)
        expect(await expectTrueBounds(reader)).toBeGreaterThan(20)
      }
    })
  })
})
