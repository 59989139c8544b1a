import { readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { corpusPath } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { arrowFile, arrowStream } from '../../src/arrow/index.ts'
import { readTable } from '../support/files.ts'
import { textOf, type Shape, type Value } from '../support/pyarrow.ts'

// Arrow's integration JSON, in which the expected values are given.
interface Field {
  name: string
  nullable: boolean
  type: { name: string; unit?: string; timezone?: string; precision?: string; scale?: number; listSize?: number }
  children: Field[]
  dictionary?: { id: number }
}
interface Vector {
  count: number
  VALIDITY?: number[]
  OFFSET?: (number | string)[]
  DATA?: (number | string | boolean)[]
  children?: Vector[]
}
interface Expected {
  schema: { fields: Field[] }
  batches: { columns: Vector[] }[]
  dictionaries?: { id: number; data: { columns: Vector[] } }[]
}

const NANOS: Record<string, bigint> = {
  DAY: 86_400n * 10n ** 9n,
  SECOND: 10n ** 9n,
  MILLISECOND: 10n ** 6n,
  MICROSECOND: 1000n,
  NANOSECOND: 1n,
}

function shapeOf({ type, children }: Field): Shape {
  const inner = children.map(shapeOf)
  if (type.name === 'struct') return { fields: children.map(({ name }, place) => [name, inner[place]!]) }
  if (type.name.endsWith('list')) return { element: inner[0]! }
  if (type.name === 'map') return { key: shapeOf(children[0]!.children[0]!), value: shapeOf(children[0]!.children[1]!) }
  if (type.name === 'floatingpoint') return type.precision === 'DOUBLE' ? 'float64' : 'float32'
  if (type.name === 'time' || type.name === 'duration') return 'span'
  if (type.timezone) return 'instant'
  return ['int', 'bool', 'decimal'].includes(type.name) ? 'bare' : type.name
}

function leafValue({ name, unit, precision, scale = 0 }: Field['type'], datum: number | string | boolean): string {
  if (unit) return String(BigInt(datum) * NANOS[unit]!)
  if (name.endsWith('binary')) return `\\x${String(datum).toLowerCase()}`
  if (precision === 'SINGLE') return String(Math.fround(Number(datum)))
  if (name !== 'decimal') return String(datum)
  return String(datum).replace(/\d+/, (digits) =>
    digits.padStart(scale + 1, '0').replace(RegExp(`(?=.{${scale}}$)`), '.'),
  )
}

function valuesOf(field: Field, vector: Vector, expected: Expected): Value[] {
  const { type, dictionary } = field
  const stored = expected.dictionaries?.find(({ id }) => id === dictionary?.id)?.data.columns[0]
  const entries = stored && valuesOf({ ...field, dictionary: undefined }, stored, expected)
  const inner = (vector.children ?? []).map((child, place) => valuesOf(field.children[place]!, child, expected))
  const start = (row: number) => Number(vector.OFFSET?.[row] ?? row * type.listSize!)
  return Array.from({ length: vector.count }, (_, row) => {
    if (!vector.VALIDITY?.[row]) return null
    if (entries) return entries[Number(vector.DATA![row])]!
    if (type.name === 'struct') return inner.map((values) => values[row]!)
    return inner[0] ? inner[0].slice(start(row), start(row + 1)) : leafValue(type, vector.DATA![row]!)
  })
}

describeWith(['corpus'], 'the public Arrow files', () => {
  const files = readdirSync(corpusPath('arrow')).filter((name) => /\.(?:arrow_file|stream)$/.test(name))

  test.each(files)('%s has its listed values', async (name) => {
    const json = gunzipSync(readFileSync(corpusPath('arrow', name.replace(/\.\w+$/, '.json.gz'))))
    const expected: Expected = JSON.parse(json.toString())
    const { fields } = expected.schema
    const format = name.endsWith('.stream') ? arrowStream : arrowFile
    const { columns, texts, unreadable } = await readTable(format, readFileSync(corpusPath('arrow', name)))
    expect([...unreadable]).toEqual([])
    expect(columns.map((column) => [column.name, column.nullable])).toEqual(
      fields.map((field) => [field.name, field.nullable]),
    )
    expect(texts).toEqual(
      fields.map((field, place) =>
        expected.batches
          .flatMap((batch) => valuesOf(field, batch.columns[place]!, expected))
          .map((value) => textOf(value, shapeOf(field))),
      ),
    )
  })
})
