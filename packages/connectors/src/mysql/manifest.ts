import type { Manifest } from '@penstock/core'
import { portOption, serverOptions, serverOptionsFromUrl, SQL_GUARANTEE } from '../sql/options.ts'

const options = serverOptions.extend({ port: portOption(3306) })

export const mysqlManifest: Manifest<typeof options> = {
  id: 'mysql',
  title: 'MySQL / MariaDB',
  urlSchemes: ['mysql', 'mariadb'],
  options,
  fromUrl: serverOptionsFromUrl,
  levels: ['database'],
  names: { maxLength: 64, unit: 'characters', refused: /[\u{10000}-\u{10ffff}]| $/gu, caseBlindColumns: true },
  sql: { backslashEscapes: true, lineComment: '--(?!\\S)|#' },
  source: { queries: true },
  sink: {
    modes: ['append', 'overwrite', 'upsert', 'require-empty'],
    guarantee: SQL_GUARANTEE,
    commonTypes: [
      'tinyint(1)',
      'int',
      'bigint',
      'bigint unsigned',
      'decimal(18,2)',
      'double',
      'varchar(255)',
      'longtext',
      'longblob',
      'date',
      'time(6)',
      'datetime(6)',
      'timestamp(6)',
      'json',
    ],
  },
}
