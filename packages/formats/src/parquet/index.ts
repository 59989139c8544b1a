import type { Format } from '../format.ts'
import { openParquet } from './reader.ts'
import { readSchema, writeSchema } from './schema.ts'
import { ParquetWriter } from './writer.ts'

export const parquet: Format = {
  open: openParquet,
  design: (column, { hive = false }) => readSchema(writeSchema([column], hive))[0]!.column,
  create: (columns, output, settings) => new ParquetWriter(columns, output, settings),
}
