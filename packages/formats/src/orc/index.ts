import type { Format } from '../format.ts'
import { openOrc } from './read/reader.ts'
import { design } from './types.ts'
import { OrcWriter } from './write/writer.ts'

export const orc: Format = {
  open: openOrc,
  design,
  create: (columns, output, settings) => new OrcWriter(columns, output, settings),
}
