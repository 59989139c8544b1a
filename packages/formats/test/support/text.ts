// Text files as rows, which is how their tests are easiest to read.
import { parseTypeText, PenstockError } from '@penstock/core'
import type { Texts } from '@penstock/core/testing'
import type { Format, InputFile, ReadSettings } from '../../src/format.ts'
import { columnSchema, readTable, type Table } from './files.ts'

export async function readRows(format: Format, file: InputFile | Uint8Array | string, settings: ReadSettings = {}) {
  const { reader, columns, texts, rows, unreadable } = await readTable(format, file, settings)
  return {
    columns,
    names: columns.map(({ name }) => name),
    types: columns.map(({ nativeType }) => nativeType),
    rows: Array.from({ length: rows }, (_, row) => texts.map((column) => column[row])),
    unreadable: [...unreadable.values()],
    notes: reader.notes.map(({ en }) => en).join('\n'),
    settled: reader.settled,
  }
}

/** The code and the English text of the error that this must end in. */
export async function refusal(work: Promise<unknown>): Promise<string> {
  const outcome = await work.catch((error: unknown) => error)
  if (outcome instanceof PenstockError) return `${outcome.problem.code} ${outcome.message}`
  throw new Error('It was not refused with a PenstockError', { cause: outcome })
}

/** Each key is a name and a type. */
export function tableOf(columns: Record<string, Texts>): Table {
  const specs = Object.keys(columns).map((key) => key.split(' ') as [string, string])
  return {
    columns: specs.map(([name, type]) => columnSchema(name, parseTypeText(type)!)),
    texts: Object.values(columns),
  }
}
