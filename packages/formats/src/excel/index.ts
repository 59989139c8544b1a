// Excel workbooks (.xlsx), read and written as streams.
import { typeText, type ColumnSchema, type LogicalType, type ValueLimits } from '@penstock/core'
import type { FileReader, Format, InputFile, ReadSettings } from '../format.ts'
import { wholeFile } from '../json/sample.ts'
import { designText } from '../text/index.ts'
import { damaged } from './archive.ts'
import { describeSheet } from './describe.ts'
import { MAX_CELL_LENGTH } from './encode.ts'
import { readSheet } from './read.ts'
import { chooseSheet, sheetsWithCells } from './sheets.ts'
import { openWorkbook } from './workbook.ts'
import { createWorkbook } from './writer.ts'

async function open(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  const workbook = await openWorkbook(file)
  const [sheet, notes] = await chooseSheet(workbook, settings.sheet)
  if (!sheet) throw damaged(file, 'it has no sheet of cells')
  const description = await describeSheet(workbook, sheet, settings)
  return {
    columns: description.columns.map(({ schema }) => schema),
    parts: wholeFile(file),
    notes: [...notes, ...description.notes],
    settled: description.settled,
    async *read(columns, parts) {
      if (parts?.length !== 0) yield* readSheet(workbook, sheet, description, columns)
    },
  }
}

function cellLimits({ kind }: LogicalType): ValueLimits {
  // Bytes are written as \x and two digits each.
  if (kind === 'binary') return { maxBytes: Math.floor((MAX_CELL_LENGTH - 2) / 2) }
  return kind === 'json' || kind === 'numeric' || kind === 'bits' ? { maxBytes: MAX_CELL_LENGTH } : {}
}

function design(given: ColumnSchema): ColumnSchema {
  const column = designText(given)
  const isLong = column.type.kind === 'text' && (column.type.length ?? Infinity) > MAX_CELL_LENGTH
  const type: LogicalType = isLong ? { kind: 'text', length: MAX_CELL_LENGTH } : column.type
  return { ...column, type, nativeType: typeText(type), limits: { ...column.limits, ...cellLimits(type) } }
}

export const excel: Format = {
  open,
  design,
  create: createWorkbook,
  sheets: async (file) => (await sheetsWithCells(await openWorkbook(file))).map(({ name }) => name),
}
