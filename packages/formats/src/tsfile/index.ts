import type { Format } from '../format.ts'
import { openTsFile } from './reader.ts'
import { designColumn } from './table.ts'
import { TsFileWriter } from './writer.ts'

export const tsFile: Format = {
  open: openTsFile,
  design: designColumn,
  create: (columns, output, settings) => new TsFileWriter(columns, output, settings),
}
