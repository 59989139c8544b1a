import { option, say, type Manifest } from '@penstock/core'
import { writeOptions } from '@penstock/formats/options'
import * as z from 'zod'
import { FILE_GUARANTEE, NO_UPSERT, rowsPerFileOption } from '../file-tables/options.ts'
import { portOption, serverOptions, serverOptionsFromUrl } from '../sql/options.ts'
import { s3Options, webHdfsOptions } from '../storage/options.ts'

const options = z.strictObject({
  ...serverOptions.pick({ host: true, port: true, user: true, password: true, database: true }).shape,
  port: portOption(10_000),
  ...webHdfsOptions.shape,
  ...s3Options.shape,
})

const sinkOptions = z.strictObject({
  format: option(z.enum(['orc', 'parquet', 'text']).default('orc'), {
    label: say('Storage type', '存储类型'),
    choices: { orc: say('ORC', 'ORC'), parquet: say('Parquet', 'Parquet'), text: say('Text', '文本') },
  }),
  rowsPerFile: rowsPerFileOption,
  compression: writeOptions.shape.compression,
})

export const hiveManifest: Manifest<typeof options> = {
  id: 'hive',
  title: 'Hive',
  urlSchemes: ['hive', 'hive2'],
  options,
  fromUrl: serverOptionsFromUrl,
  levels: ['database'],
  names: { maxLength: 128, unit: 'characters', refused: /\W/g, lowerCase: true },
  columnNames: { maxLength: 128, unit: 'characters', refused: /[.:,]/g, lowerCase: true, caseBlindColumns: true },
  sql: { backslashEscapes: true },
  source: { queries: true },
  sink: {
    modes: ['append', 'overwrite', 'require-empty'],
    whyNot: { upsert: NO_UPSERT },
    options: sinkOptions,
    partitions: true,
    filesOnly: true,
    guarantee: FILE_GUARANTEE,
    commonTypes: [
      'boolean',
      'int',
      'bigint',
      'decimal(18,2)',
      'double',
      'string',
      'varchar(255)',
      'binary',
      'date',
      'timestamp',
    ],
  },
}
