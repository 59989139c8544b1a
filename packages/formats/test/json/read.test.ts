import { gzipSync } from 'node:zlib'
import { parseTypeText } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { ReadSettings } from '../../src/format.ts'
import { SAMPLE_RECORDS } from '../../src/json/describe.ts'
import { json, jsonLines } from '../../src/json/index.ts'
import { Keys } from '../../src/json/keys.ts'
import { Records } from '../../src/json/records.ts'
import { SAMPLE_BYTES } from '../../src/json/sample.ts'
import { columnSchema, memoryFile, readTable } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'

async function read(content: string | Uint8Array, settings: ReadSettings = {}, name = 'a.json') {
  const { columns, texts, reader, unreadable, rows } = await readTable(json, memoryFile(content, name), settings)
  return {
    types: Object.fromEntries(columns.map((column) => [column.name, column.nativeType])),
    values: Object.fromEntries(columns.map((column, i) => [column.name, texts[i]!])),
    notes: reader.notes.map(({ en }) => en).join('\n'),
    unreadable: [...unreadable],
    rows,
  }
}

const expecting = (types: Record<string, string>): ReadSettings => ({
  expected: Object.entries(types).map(([name, type]) => columnSchema(name, parseTypeText(type)!)),
})

describe('layouts', () => {
  const [a, b] = ['{"id":1,"s":"x"}', '{ "s" : "y",\r\n\t"id" : 2 }']
  const TWO = { id: ['1', '2'], s: ['x', 'y'] }

  test.each([
    ['lines', `${a}\n${b}\n`],
    ['blank lines and a byte-order mark', `\ufeff\r\n${a}\r\n\r\n${b}`],
    ['objects with nothing between', a + b],
    ['a list', ` [ ${a} ,\n${b}]\n`],
    ['lists one after another', `[${a}][]\n[${b}]`],
    ['a wrapped list', `{"RECORDS":[${a},${b}]}`],
    ['a list among counts and links', `{"total":2,"data":[${a},${b}],"_links":[{"next":null}],"errors":[]}`],
    ['a list wrapped twice', `{"code":0,"data":{"pageNo":1,"list":[${a},${b}],"total":2},"msg":"ok"}`],
  ])('%s', async (_, text) => {
    expect(await read(text)).toMatchObject({ values: TWO, unreadable: [] })
    expect((await readTable(jsonLines, memoryFile(text, 'a.jsonl', 1))).texts).toEqual(Object.values(TWO))
  })

  test('compressed, and in another encoding', async () => {
    expect((await read(gzipSync(a + b), {}, 'a.json.gz')).values).toEqual(TWO)
    const gbk = Buffer.concat([Buffer.from('{"s":"'), Buffer.of(0xd5, 0x5c), Buffer.from('"}')])
    expect((await read(gbk, { encoding: 'GBK' })).values).toEqual({ s: ['誠'] })
    await expect(read(gbk)).rejects.toThrow('line 1 is not UTF-8')
  })

  test.each(['', ' \n', '[]', '{"total":0,"data":[]}'])('%j has no rows', async (text) => {
    expect(await read(text)).toMatchObject({ rows: 0, types: {} })
  })

  test('a note names the list and what is left out', async () => {
    const { notes } = await read(`{"total":2,"data":[${a}]}`)
    expect(notes).toContain('items of "data", and what is beside it is left out: total')
  })

  test('an object with data of its own is one row, unless the option names its list', async () => {
    const text = `{"order":7,"items":[${a},${b}]}`
    const whole = await read(text)
    expect(whole.values).toEqual({ order: ['7'], items: [`[${a},${b}]`] })
    expect(whole.notes).toContain('?records=items')
    expect((await read(text, { records: 'items' })).values).toEqual(TWO)
    expect((await read(`{"x":[${a}],"y":[${b}]}`)).values).toEqual({ x: [`[${a}]`], y: [`[${b}]`] })
    expect((await read(`{"data":[${a}]}`, { records: '.' })).values).toEqual({ data: [`[${a}]`] })
  })

  test('the option joins pages, and refuses one that lacks the key', async () => {
    const pages = `{"n":1,"r":{"d":[${a}]}}\n{"r":{"d":${b}},"n":2}\n`
    expect((await read(pages, { records: 'r.d' })).values).toEqual(TWO)
    await expect(read(`${pages}{"r":{"e":[]}}`, { records: 'r.d' })).rejects.toThrow('line 4 has no "r.d"')
    await expect(read(`${pages}{"e":1}`, { records: 'r.d' })).rejects.toThrow('line 4 has no "r.d"')
    await expect(read(`[${a}]`, { records: 'r' })).rejects.toThrow('has no "r"')
  })

  test('known columns tell a row from a wrapper', async () => {
    expect((await read(`{"data":[${a}]}`, expecting({ data: 'json' }))).values).toEqual({ data: [`[${a}]`] })
    const wrapped = await read('{"data":[{"id":1,"data":{}}]}', expecting({ id: 'int64', data: 'json' }))
    expect(wrapped.values).toEqual({ id: ['1'], data: ['{}'] })
  })

  test('data after a long wrapped list is not dropped', async () => {
    const list = `{"s":"${'x'.repeat(4_000)}"},`.repeat(SAMPLE_BYTES / 4_000)
    expect((await read(`{"data":[${list}{}],"total":1}`)).rows).toBe(1_049)
    await expect(read(`{"data":[${list}{}],\n"more":[${a}]}`)).rejects.toThrow('line 2 has "more" beside the records')
  })
})

describe('values', () => {
  test('numbers keep every digit, strings stay text, and nested values keep their spelling', async () => {
    const { types, values } = await read(String.raw`
      {"i":9007199254740993,"big":12345678901234567890123,"d":0.10,"f":1e-300,"code":"007","n":"12","t":"true",
       "day":"2024-02-29","at":"2024-02-29T00:30:00.123456789+08:00","ok":true,"j":{"b": 1.50,"b":"\u0041"},"mix":1}
      {"i":-1,"big":1,"d":12.25,"f":NaN,"code":"\ud83d\ude00\n\/\u00e9","n":"","ok":null,"j":"x","mix":"a","none":null}`)
    expect(types).toEqual({
      i: 'int64',
      big: 'decimal(38,0)',
      d: 'decimal(38,2)',
      f: 'float64',
      code: 'text',
      n: 'text',
      t: 'text',
      day: 'date',
      at: 'instant(9)',
      ok: 'boolean',
      j: 'json',
      mix: 'text',
      none: 'text',
    })
    expect(values).toEqual({
      i: ['9007199254740993', '-1'],
      big: ['12345678901234567890123', '1'],
      d: ['0.10', '12.25'],
      f: ['1e-300', 'NaN'],
      code: ['007', '😀\n/é'],
      n: ['12', ''],
      t: ['true', null],
      day: ['2024-02-29', null],
      at: ['2024-02-28 16:30:00.123456789+00', null],
      ok: ['true', null],
      j: [String.raw`{"b": 1.50,"b":"\u0041"}`, '"x"'],
      mix: ['1', 'a'],
      none: [null, null],
    })
  })

  test('types reads strings as numbers and nested values as lists, and may add a column', async () => {
    const types = { n: 'decimal(6,3)', tags: 'array<int32>', late: 'date' }
    const { values } = await read('{"n":"1,5","tags":[1, null]}{"n":1.234}', { types, decimalMark: 'comma' })
    expect(values).toEqual({ n: ['1.500', '1.234'], tags: ['[1,null]', null], late: [null, null] })
  })

  test('keys are kept as they are, however they are escaped', async () => {
    const { values } = await read(String.raw`{"a":1,"A":2," a":3,"":4,"__proto__":5}{"\u0061":6}`)
    expect(Object.entries(values).map(([name, texts]) => [name, ...texts])).toEqual([
      ['a', '1', '6'],
      ['A', '2', null],
      [' a', '3', null],
      ['column_4', '4', null],
      ['__proto__', '5', null],
    ])
  })

  test('what comes after the sample is read exactly, or its row is refused with the fix', async () => {
    const late = [
      ['{"id":2,"new":5}', 'line 20,001: the key "new" (5) is in none of the first records', '?type.new=text'],
      ['{"id":"3"}', 'the key "id" has a string, "3", and its column is int64', '?type.id=text'],
      ['{"id":4.5}', 'column id: "4.5" has more digits than int64 keeps', '?type.id=decimal'],
      ['{"id":[5]}', 'the key "id" has a list or an object, [5]', '?type.id=json'],
      ['{"id":6,"id":7}', 'the key "id" is there twice', 'Remove'],
      ['{"day":""}', 'column day: "" cannot be read as date', '?type.day=text'],
      ['{"day":20240101}', 'the key "day" has a number, 20240101', '?type.day=text'],
      [String.raw`{"s":"\ud83d"}`, 'half of a \\u surrogate pair', '?type.s=json'],
      ['{"j":NaN}', 'cannot be read as json', '?type.j=text'],
      ['null', 'line 20,010: this is not an object', 'Write'],
    ] as const
    const start = `{"id":1,"s":"x","day":"2024-01-01","j":[]}${' '.repeat(200)}\n`.repeat(SAMPLE_RECORDS)
    const text = `${start}${late.map(([line]) => line).join('\n')}\n{"s":1.50,"unused":null}`
    const { unreadable, values } = await read(text)
    expect(unreadable.map(([row]) => row - SAMPLE_RECORDS).sort((x, y) => x - y)).toEqual([...late.keys()])
    for (const [row, why] of unreadable) {
      const [, what, fix] = late[row - SAMPLE_RECORDS]!
      for (const part of ['a.json', what, fix]) expect(why).toContain(part)
    }
    expect(values.s!.at(-1)).toBe('1.50')
    expect((await read(`${start}${late[0][0]}`, { types: { new: 'int32' } })).values.new!.at(-1)).toBe('5')
  })

  test('a small file is seen whole, however many records it has', async () => {
    const { types, unreadable } = await read(`${'{"n":1}\n'.repeat(SAMPLE_RECORDS)}{"n":1.5,"new":true}`)
    expect([types, unreadable]).toEqual([{ n: 'decimal(38,1)', new: 'boolean' }, []])
  })

  test('some columns, or none, may be asked for', async () => {
    const reader = await json.open(memoryFile('[{"a":1,"b":"x"},{"b":"y","b":"z"}]'), {})
    const [[some], [none]] = [await Array.fromAsync(reader.read([1])), await Array.fromAsync(reader.read([]))]
    expect(Buffer.from(some!.columns[0]!.data).toString()).toBe('xy')
    expect(none).toMatchObject({ length: 2, columns: [] })
    expect(none!.unreadable!.get(1)!.en).toContain('line 1 (record 2)')
  })
})

describe('faults', () => {
  test.each([
    ['{"a":1}\n{"a":1,}', 'line 2 is not valid JSON at "}"'],
    ['{"a":1}\r{"a":01}', 'line 2 is not valid JSON at "1}"'],
    ['[{"a":1},\n]', 'line 2 is not valid JSON at "]"'],
    ['{"a":1\n{"a":2}', 'line 2 is not valid JSON at "{\\"a\\":2}", in what starts at line 1'],
    ['{"a":"x\ny"}', 'line 1 is not valid JSON'],
    ['{"a":"\\x"}', 'line 1 is not valid JSON'],
    ['{"a":1}\0{"a":2}', 'line 1 is not valid JSON'],
    ['id,name\n1,x', 'line 1 is not valid JSON at "id,name'],
    ['{"a":1}\n{"a":"x', 'cut short: the JSON at line 2'],
    ['[{"a":1}', 'cut short'],
    ['{"data":[{"a":1}]', 'cut short'],
    ['[[1,2],[3,4]]', 'holds no JSON objects'],
    [`{"a":${'['.repeat(100_000)}`, 'line 1 is nested more than 1,000 deep'],
    [
      JSON.stringify(Object.fromEntries(Array.from({ length: 10_001 }, (_, i) => [i, 0]))),
      'more than 10,000 different keys',
    ],
  ])('%#', async (text, message) => {
    await expect(read(text)).rejects.toMatchObject({
      problem: { code: 'bad-file' },
      message: expect.stringContaining(message),
    })
  })

  test('a record may be larger than the window, up to a limit', async () => {
    const long = 'x'.repeat(SAMPLE_BYTES + 5)
    expect((await read(`{"a":"${long}"}{"a":"y"}`)).values.a!.map((text) => text!.length)).toEqual([long.length, 1])
    async function* stream() {
      yield Buffer.from('{"a":1}\n{"a":"')
      for (const chunk = Buffer.alloc(1 << 20, 'x'); ;) yield chunk
    }
    await expect(readTable(json, { ...memoryFile(''), stream })).rejects.toThrow(
      'line 2 is larger than the limit of 64',
    )
  })

  test('damage is refused by name', async () => {
    const row = String.raw`{"a":-1.5e3,"b":"x\u00e9\n","c":[true,{"d":null}],"e":"2024-01-01"}`
    const files = [`${row}\n${row}`, `[${row},${row}]`, `{"total":2,"data":[${row},${row}]}`]
    await expectDamageHandled(
      json,
      files.map((text) => Buffer.from(text)),
      200,
    )
  })

  test('leaving the loop frees the file', async () => {
    const file = memoryFile('{"a":1}\n'.repeat(700_000))
    let open = 0
    async function* stream() {
      open++
      try {
        yield* file.stream()
      } finally {
        open--
      }
    }
    const reader = await json.open({ ...file, stream }, {})
    for await (const batch of reader.read([0])) if (batch.length > 0) break
    await expect.poll(() => open).toBe(0)
  })
})

test('records and their lines are what JSON.parse finds, wherever windows end', async () => {
  const objects = fc.array(fc.dictionary(fc.string({ maxLength: 3 }), fc.jsonValue({ stringUnit: 'binary' })))
  await fc.assert(
    fc.asyncProperty(objects, fc.nat(2), fc.integer({ min: 1, max: 40 }), async (list, indent, window) => {
      const text = JSON.stringify({ total: 12_345, data: list, page: [1] }, undefined, indent).replaceAll('\n', '\r\n')
      const keys = new Keys()
      const records = new Records(memoryFile(text), undefined, keys)
      records.wrapping = { path: ['data'], given: false }
      const found = []
      while (!records.finished) {
        await records.advance(window)
        while (records.next()) {
          const { row, scanner } = records
          const members = Array.from({ length: row.count }, (_, i) => [
            keys.names[row.places[i]!],
            JSON.parse(scanner.bytes.toString('utf8', row.starts[i], row.ends[i])),
          ])
          found.push(Object.fromEntries(members))
        }
      }
      expect(JSON.stringify(found)).toBe(JSON.stringify(list))
      expect(records.scanner.line).toBe(text.split('\n').length)
    }),
    { ...SEEDED, numRuns: 150 },
  )
})
