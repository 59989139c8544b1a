import type { Format } from '../format.ts'
import { openTsFile } from './reader.ts'
import { designColumn, designColumnAs, seriesTable } from './table.ts'
import { TsFileWriter } from './writer.ts'

export const tsFile: Format = {
  open: openTsFile,
  design: designColumn,
  designAs: designColumnAs,
  check: (columns, settings) => void seriesTable(columns, settings),
  create: (columns, output, settings) => new TsFileWriter(columns, output, settings),
}
