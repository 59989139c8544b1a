// pyarrow as the independent reader. Its values become canonical text through BigInt and Date, not the code under test.
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Texts } from '@penstock/core/testing'
import { runPython } from '@penstock/testing'
import { expect } from 'vitest'
import type { Format } from '../../src/format.ts'
import { readTable } from './files.ts'
import type { WrittenTable } from './round-trip.ts'

export type PyarrowFormat = 'parquet' | 'orc' | 'arrow' | 'arrow-stream'

export interface PyarrowTable {
  readonly names: string[]
  /** As pyarrow spells them, such as `timestamp[us, tz=UTC]`. */
  readonly types: string[]
  readonly texts: Texts[]
}

export type Shape = string | { element: Shape } | { key: Shape; value: Shape } | { fields: [string, Shape][] }
/** As dump.py gives it. */
export type Value = string | null | Value[]

const SECOND = 10n ** 9n
const DAY = 86_400n * SECOND
const DAYS_IN_400_YEARS = 146_097n

const floorMod = (value: bigint, divisor: bigint) => ((value % divisor) + divisor) % divisor
const padded = (value: bigint | number, digits = 2) => String(value).padStart(digits, '0')

function clockText(nanos: bigint): string {
  if (nanos < 0n) return `-${clockText(-nanos)}`
  const seconds = nanos / SECOND
  const fraction = `.${padded(nanos % SECOND, 9)}`.replace(/\.?0*$/, '')
  return `${padded(seconds / 3600n)}:${padded((seconds / 60n) % 60n)}:${padded(seconds % 60n)}${fraction}`
}

/** `shape` is date, timestamp or instant. */
export function momentText(nanos: bigint, shape: string): string {
  const days = (nanos - floorMod(nanos, DAY)) / DAY
  const date = new Date(Number(days % DAYS_IN_400_YEARS) * 86_400_000)
  const year = date.getUTCFullYear() + Number(days / DAYS_IN_400_YEARS) * 400
  const day = padded(year > 0 ? year : 1 - year, 4) + date.toISOString().slice(4, 10)
  const clock = shape === 'date' ? '' : ` ${clockText(floorMod(nanos, DAY))}${shape === 'instant' ? '+00' : ''}`
  return day + clock + (year > 0 ? '' : ' BC')
}

function floatText(repr: string, shape: string): string {
  const value = Number(repr.replace('inf', 'Infinity'))
  if (Object.is(value, -0)) return '-0'
  if (shape === 'float64') return String(value)
  const shorter = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)))
  return String(shorter.find((candidate) => Math.fround(candidate) === value) ?? value)
}

export function textOf(value: Value, shape: Shape): string | null {
  if (value === null) return null
  if (typeof shape !== 'string') {
    const items = value as Value[][]
    if ('element' in shape) return `[${items.map((item) => jsonOf(item, shape.element)).join(',')}]`
    const members =
      'fields' in shape
        ? shape.fields.map(([name, own], place) => [name, jsonOf(items[place]!, own)])
        : items.map(([key, item]) => [textOf(key!, shape.key), jsonOf(item!, shape.value)])
    return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(',')}}`
  }
  const text = value as string
  if (shape === 'span') return clockText(BigInt(text))
  if (shape === 'uuid') return text.replace(/^..(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
  if (shape.startsWith('float')) return floatText(text, shape)
  return ['date', 'timestamp', 'instant'].includes(shape) ? momentText(BigInt(text), shape) : text
}

function jsonOf(value: Value, shape: Shape): string {
  const text = textOf(value, shape)
  if (text === null || typeof shape !== 'string' || shape === 'bare' || shape === 'json') return String(text)
  return shape.startsWith('float') && /\d$/.test(text) ? text : JSON.stringify(text)
}

export async function inScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'penstock-formats-'))
  try {
    return await use(folder)
  } finally {
    await rm(folder, { recursive: true })
  }
}

/** Reads all the files, each a path or its bytes, in one process. */
export function readWithPyarrow(
  format: PyarrowFormat,
  files: readonly (string | Uint8Array)[],
): Promise<PyarrowTable[]> {
  return inScratchFolder(async (folder) => {
    const paths = files.map((file, place) => (typeof file === 'string' ? file : join(folder, String(place))))
    for (const [place, file] of files.entries()) if (typeof file !== 'string') await writeFile(paths[place]!, file)
    const [list, dump] = [join(folder, 'list.json'), join(folder, 'dump.json')]
    await writeFile(list, JSON.stringify(paths.map((path) => [format, path])))
    await runPython(new URL('dump.py', import.meta.url), { args: [list, dump] })
    const tables: (PyarrowTable & { shapes: Shape[]; values: Value[][] })[] = JSON.parse(await readFile(dump, 'utf8'))
    return tables.map(({ names, types, shapes, values }) => ({
      names,
      types,
      texts: values.map((column, place) => column.map((value) => textOf(value, shapes[place]!))),
    }))
  })
}

/** pyarrow finds in each file the names and values that were written. */
export async function expectPyarrowAgrees(format: PyarrowFormat, written: readonly WrittenTable[]): Promise<void> {
  const read = await readWithPyarrow(
    format,
    written.map(({ bytes }) => bytes),
  )
  for (const [place, { columns, texts }] of written.entries()) {
    expect(read[place]!.names).toEqual(columns.map(({ name }) => name))
    expect(read[place]!.texts, read[place]!.types.join(', ')).toEqual(texts)
  }
}

/** The files that a script writes into the folder that is its last argument, by name. */
export function writeWithPyarrow(script: string | URL, ...args: string[]): Promise<Record<string, Uint8Array>> {
  return inScratchFolder(async (folder) => {
    await runPython(script, { args: [...args, folder] })
    const names = await readdir(folder)
    return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name))])))
  })
}

/** Gives pyarrow's own sample files, after finding that `format` reads from each what pyarrow does. */
export async function expectSamplesRead(format: Format, kind: 'parquet' | 'arrow-stream'): Promise<Uint8Array[]> {
  const files = await writeWithPyarrow(new URL('samples.py', import.meta.url), kind)
  const expected = await readWithPyarrow(kind, Object.values(files))
  for (const [place, [file, bytes]] of Object.entries(files).entries()) {
    const { columns, texts } = await readTable(format, bytes)
    expect(columns.map(({ name }) => name)).toEqual(expected[place]!.names)
    for (const [i, { name }] of columns.entries())
      expect(texts[i], `${name} of ${file}`).toEqual(expected[place]!.texts[i])
  }
  return Object.values(files)
}
