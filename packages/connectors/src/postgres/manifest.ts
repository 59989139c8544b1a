import { option, say, type Manifest } from '@penstock/core'
import * as z from 'zod'
import { portOption, serverOptions, serverOptionsFromUrl, SQL_GUARANTEE } from '../sql/options.ts'

const options = serverOptions.extend({
  port: portOption(5432),
  schema: option(z.string().min(1).max(255).default('public'), {
    label: say('Default schema', '默认模式（Schema）'),
    advanced: true,
  }),
})

export type PostgresOptions = z.output<typeof options>

export const postgresManifest: Manifest<typeof options> = {
  id: 'postgres',
  title: 'PostgreSQL',
  urlSchemes: ['postgres', 'postgresql'],
  options,
  fromUrl: serverOptionsFromUrl,
  levels: ['database', 'schema'],
  // The pattern puts an underscore before the name of a system column.
  names: { maxLength: 63, unit: 'bytes', refused: /^(?=(?:[xc]m(?:in|ax)|ctid|tableoid)$)/g },
  sql: { backslashEscapes: false, nestedComments: true },
  source: { queries: true },
  sink: {
    modes: ['append', 'overwrite', 'upsert', 'require-empty'],
    guarantee: SQL_GUARANTEE,
    commonTypes: [
      'boolean',
      'smallint',
      'integer',
      'bigint',
      'numeric',
      'numeric(18,2)',
      'double precision',
      'varchar(255)',
      'text',
      'bytea',
      'date',
      'time',
      'timestamp',
      'timestamptz',
      'interval',
      'jsonb',
      'uuid',
    ],
  },
}
