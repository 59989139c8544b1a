// Tables of points, as rows of text whose times are numbers.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { cast, textsOf, TICKS } from '@penstock/core'
import { columnOf, EXACTLY, SEEDED, valuesOf, wholeNumbers, type Texts } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { onTestFinished } from 'vitest'
import { seriesColumn, timeType, type DataType, type TimePrecision } from '../../src/series/types.ts'
import { tsFile } from '../../src/tsfile/index.ts'
import { readTable, type Table, type Writing } from './files.ts'
import type { OfficialTable } from './official-tsfile.ts'

export const TYPES: DataType[] = [
  'BOOLEAN',
  'INT32',
  'INT64',
  'FLOAT',
  'DOUBLE',
  'TEXT',
  'STRING',
  'BLOB',
  'DATE',
  'TIMESTAMP',
]
export const EVERY_TYPE = [
  'site STRING TAG',
  'unit STRING TAG',
  ...TYPES.map((type) => `v_${type.toLowerCase()} ${type} FIELD`),
]

const transposed = (lists: readonly Texts[], width: number): Texts[] =>
  Array.from({ length: width }, (_, i) => lists.map((list) => list[i] ?? null))

/** Rows whose times are numbers, as our writer takes them. */
export function ours({ table, columns, rows }: OfficialTable, timePrecision: TimePrecision = 'ms'): [Table, Writing] {
  const parts = ['time TIMESTAMP', ...columns].map((column) => column.split(' ') as [string, DataType, string])
  const texts = transposed(rows, parts.length).map((values, i) =>
    parts[i]![1] === 'TIMESTAMP' ? textsOf(cast(columnOf(values, TICKS), timeType(timePrecision), EXACTLY)) : values,
  )
  const tagColumns = parts.filter(([, , category]) => category === 'TAG').map(([name]) => name)
  const schemas = parts.map(([name, type]) => seriesColumn(name, type, timePrecision))
  return [
    { columns: schemas, texts },
    { tableName: table, tagColumns, timePrecision },
  ]
}

/** `names` puts the columns in another order. */
export async function readRows(bytes: Uint8Array, names?: readonly string[]): Promise<Texts[]> {
  const { columns, texts, rows } = await readTable(tsFile, bytes)
  const plain = texts.map((values, i) =>
    columns[i]!.type.kind === 'instant' ? textsOf(cast(columnOf(values, columns[i]!.type), TICKS, EXACTLY)) : values,
  )
  return transposed(names?.map((name) => plain[columns.findIndex((column) => column.name === name)]!) ?? plain, rows)
}

/** In one order, with floats spelt one way. */
export function comparable(columns: readonly string[], rows: readonly Texts[]): string[] {
  const spell = (value: string | null, i: number) => {
    const type = columns[i - 1]?.split(' ')[1]
    if (value === null || (type !== 'FLOAT' && type !== 'DOUBLE')) return value
    const number = Number(value.replace(/inf$/, 'Infinity'))
    return Object.is(number, -0) ? '-0' : String(type === 'FLOAT' ? Math.fround(number) : number)
  }
  return rows.map((row) => JSON.stringify(row.map(spell))).sort()
}

export function scratchPath(): (name: string) => string {
  const folder = mkdtempSync(join(tmpdir(), 'penstock-tsfile-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return (name) => join(folder, name)
}

export function valueOf(type: DataType): fc.Arbitrary<string> {
  if (type === 'TIMESTAMP') return wholeNumbers(-(10n ** 12n), 10n ** 12n).map(String)
  if (type === 'DATE') return valuesOf({ kind: 'date' }).filter((day) => day >= '1000')
  const logical = seriesColumn('', type, 'ms').type
  return valuesOf(logical.kind === 'text' ? { kind: 'text', length: 70 } : logical)
}

const POOLS = await Promise.all(TYPES.map((type) => fc.sample(fc.option(valueOf(type)), { ...SEEDED, numRuns: 97 })))

/** Each device's times ascend. One device has no DOUBLE at all, and one has it in only its last rows. */
export function manyRows(count: number, tagsOf: (row: number) => Texts): Texts[] {
  return Array.from({ length: count }, (_, row) => {
    const values = POOLS.map((pool, i) => pool[(row * (i + 1) + (row >> 7)) % pool.length]!)
    const tags = tagsOf(row)
    if (tags[1] === 'u0' || (tags[1] === 'u1' && row < count - 9)) values[TYPES.indexOf('DOUBLE')] = null
    values[0] ??= 'true'
    return [String(1_700_000_000_000 + row * 1_000 + (row % 7)), ...tags, ...values]
  })
}
