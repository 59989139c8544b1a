import { describe, expect, test } from 'vitest'
import type { ColumnSchema, TransformKind } from '@penstock/core'
import type { Table } from './contract.ts'
import { Bench, table } from './testing/harness.ts'

const bench = new Bench()

const plain = table({ id: ['int32!'], code: ['text(8)!'], at: ['timestamp!'], tags: ['array<text>'] })
const native = { nativeType: 'varchar(8)', collation: 'latin1_bin', limits: { maxBytes: 8 }, comment: 'A code' }
const source: Table = {
  schema: {
    ...plain.schema,
    connector: 'mysql',
    columns: plain.schema.columns.map((column) => (column.name === 'code' ? { ...column, ...native } : column)),
    primaryKey: ['id'],
    uniqueKeys: [['code', 'at']],
    indexed: ['id', 'at'],
    series: { time: 'at', device: ['code'] },
    foreignKeys: [
      { name: 'f', table: 'things', columns: ['code'], referencedTable: 'codes', referencedColumns: ['code'] },
    ],
  },
}

const columnOf = ({ schema }: Table, name: string): ColumnSchema =>
  schema.columns.find((column) => column.name === name)!
const computing = (expression: string, name = 'x'): object => ({ columns: [{ name, expression }] })

describe('carried columns and keys', () => {
  const all = { id: 'id', code: 'code', at: 'at', tags: 'tags' }
  const without = (name: string): object => Object.fromEntries(Object.entries(all).filter(([own]) => own !== name))
  const both = [['id'], [['code', 'at']]]

  test.each<[TransformKind, object, object, unknown[]]>([
    ['filter', { condition: 'id > 0' }, all, both],
    ['validate', { rules: [{ condition: 'id > 0' }] }, all, both],
    ['copy', { columns: [{ column: 'id', as: 'x' }] }, { ...all, x: 'id' }, both],
    ['compute', computing('ID'), { ...all, x: 'id' }, both],
    ['compute', computing('code', 'id'), { ...all, id: 'code' }, [[], [['code', 'at']]]],
    ['compute', computing('id + 0', 'id'), without('id'), [[], [['code', 'at']]]],
    ['cast', { columns: [{ column: 'id', type: 'int32' }] }, all, both],
    ['cast', { columns: [{ column: 'id', type: 'int64' }] }, without('id'), both],
    ['cast', { columns: [{ column: 'id', type: 'float32' }], round: true }, without('id'), [[], [['code', 'at']]]],
    ['cast', { columns: [{ column: 'code', type: 'int64' }] }, without('code'), [['id'], []]],
    ['mask', { columns: [{ column: 'code' }] }, without('code'), [['id'], []]],
    ['replace', { column: 'code', find: 'a' }, without('code'), [['id'], []]],
    ['replace', { column: 'code', find: 'a', into: 'x' }, all, both],
    ['explode', { column: 'tags' }, without('tags'), [[], []]],
    [
      'explode',
      { column: 'tags', position: 'n' },
      without('tags'),
      [
        [],
        [
          ['id', 'n'],
          ['code', 'at', 'n'],
        ],
      ],
    ],
    [
      'explode',
      { column: 'tags', position: 'n', keepEmpty: false },
      without('tags'),
      [['id', 'n'], [['code', 'at', 'n']]],
    ],
  ])('%s %j', async (kind, options, carried, keys) => {
    const out = await bench.apply(source, kind, options)
    expect(Object.fromEntries(out.carried)).toEqual(carried)
    expect([out.schema.primaryKey, out.schema.uniqueKeys]).toEqual(keys)
    expect(out).toMatchObject({ rowWise: true, schema: { foreignKeys: [] } })
  })

  test('follow renames, as do series and indexes', async () => {
    const columns = [
      { column: 'at', as: 'code' },
      { column: 'code', as: 'device' },
    ]
    const out = await bench.apply(source, 'select', { columns, drop: ['id'] })
    expect(Object.fromEntries(out.carried)).toEqual({ code: 'at', device: 'code', tags: 'tags' })
    expect(out.schema).toMatchObject({
      primaryKey: [],
      uniqueKeys: [['device', 'code']],
      indexed: ['code'],
      series: { time: 'code', device: ['device'] },
    })
    expect(columnOf(out, 'device')).toMatchObject(native)
    expect((await bench.apply(source, 'select', { drop: ['code'] })).schema.series).toBeUndefined()
  })
})

test('an untouched column is as it was, and a made one has no native type or limits', async () => {
  const out = await bench.apply(source, 'replace', { column: 'code', find: 'a', replacement: 'aa', into: 'x' })
  expect(out.schema.connector).toBe('mysql')
  expect(out.schema.columns).toEqual([
    ...source.schema.columns,
    {
      name: 'x',
      type: { kind: 'text' },
      nativeType: 'text',
      madeType: true,
      nullable: false,
      recipe: expect.any(String),
    },
  ])
})

describe('varies and recipe', () => {
  const made = async (expression: string, from = source, written?: string): Promise<ColumnSchema> => {
    const filled = new Map(written ? [['columns.0.expression', written]] : [])
    return columnOf(await bench.apply(from, 'compute', computing(expression), { filled }), 'x')
  }

  test('the clock, chance and parameters vary, and so does all that is made of them', async () => {
    for (const expression of ['now()', 'current_date', 'random()', 'uuid()', 'ago(interval 1 day)', 'age("at")'])
      expect([expression, (await made(expression)).varies]).toEqual([expression, true])
    expect((await made('upper(code)')).varies).toBeUndefined()
    expect((await made("'a'", source, "'${p}'")).varies).toBe('by-input')
    const varying = await bench.apply(source, 'compute', computing('random()', 'r'))
    expect((await made('r + 1', varying)).varies).toBe(true)
    expect((await made('id + 1', varying)).varies).toBeUndefined()
    const { failed } = await bench.ports(varying, 'validate', { rules: [{ condition: 'r > 0' }] })
    expect(columnOf(failed!, '_error').varies).toBe(true)
    const filled = new Map([['replacement', '${p}']])
    expect(
      columnOf(
        await bench.apply(source, 'replace', { column: 'code', find: 'a', replacement: 'b' }, { filled }),
        'code',
      ).varies,
    ).toBe('by-input')
  })

  test('a recipe changes with the derivation, and with nothing else', async () => {
    const { recipe } = await made('upper(code)')
    // Stored with a job's state, so it must be the same in every version.
    expect(recipe).toMatchInlineSnapshot(`"a60fed8bb54209f8"`)
    expect((await made('upper(code)', await bench.apply(source, 'filter', { condition: 'id > 0' }))).recipe).toBe(
      recipe,
    )
    expect((await made("code || 'a'", source, "code || '${p}'")).recipe).toBe(
      (await made("code || 'b'", source, "code || '${p}'")).recipe,
    )
    const masked = await bench.apply(source, 'mask', { columns: [{ column: 'code' }] })
    const swapped = await bench.apply(masked, 'select', { columns: [{ column: 'tags', as: 'code' }], others: 'drop' })
    const others = [
      await made('lower(code)'),
      await made('upper(code)', masked),
      await made('code'),
      await made('code', swapped),
    ]
    expect(new Set([recipe, ...others.map((column) => column.recipe)]).size).toBe(5)
  })
})
