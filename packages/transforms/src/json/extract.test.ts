import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { EVERY_ITEM, textColumn, textsOf, type JsonPath } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import { Bench, shapeOf, table } from '../testing/harness.ts'
import { extractJson } from './extract.ts'

const bench = new Bench()

function found(value: unknown, [step, ...rest]: JsonPath): unknown[] {
  if (step === undefined) return [value]
  if (typeof value !== 'object' || value === null) return []
  if (step === EVERY_ITEM) return Object.values(value).flatMap((inner) => found(inner, rest))
  if (Array.isArray(value) !== (typeof step === 'number')) return []
  const key = typeof step === 'number' && step < 0 ? (value as unknown[]).length + step : step
  return Object.hasOwn(value, key) ? found((value as Record<string, unknown>)[key], rest) : []
}

describe('the scanner agrees with JSON.parse', () => {
  const key = fc.constantFrom('a', 'é', '"\n', '')
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }))
  const document = fc.tuple(value, fc.nat(1)).map(([own, indent]) => JSON.stringify(own, null, indent))

  test('on what a path finds', async () => {
    const paths = fc.array(fc.oneof(key, fc.integer({ min: -2, max: 2 }), fc.constant(EVERY_ITEM)), { maxLength: 3 })
    const property = fc.property(fc.array(document), paths, (texts, path) => {
      const results = textsOf(extractJson(textColumn(texts), path, 'json', () => expect.unreachable()))
      const expected = texts
        .map((text) => found(JSON.parse(text), path))
        .map((all) => (path.includes(EVERY_ITEM) ? all : all[0]))
      expect(results.map((text) => (text === null ? undefined : JSON.parse(text)))).toEqual(expected)
    })
    await fc.assert(property, SEEDED)
  })

  test('on what is JSON', async () => {
    const damaged = fc
      .tuple(document, fc.nat(), fc.nat(2), fc.constantFrom(...'{}[]",:\\-+.e01u \t'.split(''), ''))
      .map(([text, at, cut, sign]) =>
        (text.slice(0, at % text.length) + sign + text.slice((at % text.length) + cut)).toWellFormed(),
      )
    const isJson = (text: string): boolean => {
      try {
        return JSON.parse(text) !== undefined
      } catch {
        return false
      }
    }
    const property = fc.property(fc.array(damaged, { minLength: 10 }), (texts) => {
      const refused = new Set<number>()
      extractJson(textColumn(texts), [], 'json', (row) => refused.add(row))
      expect(texts.map((text, row) => [text, !refused.has(row)])).toEqual(texts.map((text) => [text, isJson(text)]))
    })
    await fc.assert(property, SEEDED)
  })

  test('at any depth', () => {
    const deep = '['.repeat(200_000) + ']'.repeat(200_000)
    expect(textsOf(extractJson(textColumn([`[${deep},7]`]), [1], 'text', () => {}))).toEqual(['7'])
  })
})

describe('JSON path', () => {
  const document = String.raw`{"id": 18446744073709551615, "p": 0.10000000000000000001, "at": "2024-01-01 00:00:00.000000001",
    "s": "\u00e9\"", "a.b": null, "l": [{"n": 1.50}, {}, {"n": 2}], "\u006b": 1, "k": 2}`

  test('keeps every digit', async () => {
    const values = [
      { path: '$.id', type: 'uint64' },
      { path: 'p' },
      { path: '$.at', type: 'timestamp(9)' },
      { path: '$.s' },
      { path: '$.s', type: 'json' },
      { path: "$['a.b']" },
      { path: '$.l[-1]' },
      { path: '$.l[*].n' },
      { path: '$.l[*].n', type: 'array<decimal(3,2)>' },
      { path: '$.k', type: 'int8' },
    ].map((value, i) => ({ ...value, as: `v${i}` }))
    const out = await bench.apply(table({ j: ['json', document, null] }), 'json-path', { column: 'j', values })
    const { rows } = await bench.read(out, { columns: values.map(({ as }) => as) })
    expect(rows).toEqual([
      [
        '18446744073709551615',
        '0.10000000000000000001',
        '2024-01-01 00:00:00.000000001',
        'é"',
        '"\\u00e9\\""',
        null,
        '{"n": 2}',
        '[1.50,2]',
        '[1.50,2.00]',
        '2',
      ],
      values.map(() => null),
    ])
    expect(shapeOf(out).slice(2, 9)).toEqual([
      'v1 text',
      'v2 timestamp(9)',
      'v3 text',
      'v4 json',
      'v5 text',
      'v6 text',
      'v7 json',
    ])
  })

  test('rejects text that is not JSON, and a value that does not fit its type', async () => {
    const from = table({ j: ['text', '{"n":1}', '{"n":1', '{"n":1.5}', '{}', ''] })
    const { values, failures } = await bench.run(from, 'json-path', {
      column: 'j',
      values: [{ path: 'n', as: 'n', type: 'int32' }],
    })
    expect(values.n).toEqual(['1', null])
    expect(failures.map(({ column, values: { j } }) => [column, j])).toEqual([
      ['j', '{"n":1'],
      ['j', ''],
      ['n', '{"n":1.5}'],
    ])
  })

  test('reads structs too, and refuses a path that is none', async () => {
    const from = table({ s: ['struct<n:int64>', '{"n":9007199254740993}'] })
    expect((await bench.run(from, 'json-path', { column: 's', values: [{ path: '$.n', as: 'n' }] })).values.n).toEqual([
      '9007199254740993',
    ])
    const { at } = await bench.fault(from, 'json-path', { column: 's', values: [{ path: '$.n[', as: 'n' }] })
    expect(at?.path).toEqual(['options', 'values', 0, 'path'])
  })
})
