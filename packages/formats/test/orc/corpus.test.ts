import { readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import type { LogicalType } from '@penstock/core'
import { corpusPath } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, it } from 'vitest'
import { orc } from '../../src/orc/index.ts'
import { expectTrueBounds } from '../support/bounds.ts'
import { readTable } from '../support/files.ts'

type Json = null | boolean | string | Json[] | { [name: string]: Json }

/** Numbers stay as their digits. */
function parse(text: string): Json {
  const keep = (_: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === 'number' ? context!.source : value
  return JSON.parse(text, keep) as Json
}

const withoutZeros = (text: string): string => (text.includes('.') ? text.replace(/\.?0*$/, '') : text)

/** Spells a value of ours, or one that ORC's own tool printed, in one way. */
function plain(value: Json | undefined, type: LogicalType): unknown {
  if (value === null || value === undefined) return null
  if (type.kind === 'array') return (value as Json[]).map((item) => plain(item, type.element))
  const members = value as Record<string, Json>
  if (type.kind === 'map') {
    const entries = Array.isArray(value)
      ? (value as Record<string, Json>[]).map((entry) => [entry.key, entry.value])
      : Object.entries(members)
    return entries.map(([key, item]) => [plain(key, type.key), plain(item, type.value)])
  }
  if (type.kind === 'struct') {
    const variant = 'tag' in members && 'value' in members && { [`field${members.tag as string}`]: members.value }
    const fields: Record<string, Json | undefined> = { ...members, ...variant }
    return type.fields.map((field) => plain(fields[field.name], field.type))
  }
  if (Array.isArray(value)) return `\\x${Buffer.from(value.map(Number)).toString('hex')}`
  const text = String(value as string)
  if (type.kind === 'float') return Number(text)
  return ['decimal', 'numeric', 'timestamp'].includes(type.kind) ? withoutZeros(text) : text
}

describeWith(['corpus'], "ORC's example files", () => {
  const names = readdirSync(corpusPath('orc')).filter((name) => name.endsWith('.orc'))

  it.each(names)('%s reads to its expected values', async (name) => {
    const { columns, texts, rows, reader } = await readTable(orc, readFileSync(corpusPath('orc', name)))
    const listing = gunzipSync(readFileSync(corpusPath('orc', 'expected', name.replace(/orc$/, 'jsn.gz'))))
    const expected = parse(`[${listing.toString().trim().replaceAll('\n', ',')}]`) as Json[]
    expect(rows).toBe(expected.length)
    await expectTrueBounds(reader)
    for (const [place, { name: field, type }] of columns.entries()) {
      const isNested = ['array', 'map', 'struct'].includes(type.kind)
      const read = texts[place]!.map((text) => plain(isNested && text ? parse(text) : text, type))
      const wanted = expected.map((row) =>
        plain(typeof row === 'string' ? row : (row as Record<string, Json>)[field], type),
      )
      const wrong = read.findIndex((value, row) => JSON.stringify(value) !== JSON.stringify(wanted[row]))
      expect(read[wrong], `${field}, row ${wrong}`).toEqual(wanted[wrong])
    }
  })
})
