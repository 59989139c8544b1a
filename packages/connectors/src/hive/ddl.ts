// Statements that create and change tables.
import type { ColumnSchema, TableSchema } from '@penstock/core'
import { storedColumns } from '../file-tables/table-file.ts'
import type { Description } from './description.ts'
import { COMPRESSION_PROPERTIES } from './layout.ts'
import type { HiveFormat } from './manifest.ts'
import { detailsOf, keysOf } from './table.ts'
import { literal, quote } from './text.ts'
import { nativeTypeOf, typeSql } from './types.ts'

/** With these, a text table holds any text: separators and line breaks are escaped. */
export const NEW_TEXT_PROPERTIES = {
  'field.delim': '\x01',
  'escape.delim': '\\',
  'serialization.escape.crlf': 'true',
  'hive.serialization.extend.nesting.levels': 'true',
}

const STORED_AS = { orc: 'ORC', parquet: 'PARQUET', text: 'TEXTFILE' } as const

function definition({ name, type, comment }: ColumnSchema): string {
  return `${quote(name)} ${typeSql(type)}${comment ? ` COMMENT ${literal(comment)}` : ''}`
}

function properties(values: Readonly<Record<string, string>>): string {
  return `(${Object.entries(values)
    .map(([key, value]) => `${literal(key)}=${literal(value)}`)
    .join(', ')})`
}

/** External, since some servers make every other table transactional. Dropping it still removes its files. */
export function createTable(name: string, table: TableSchema): string {
  const { url, layout } = detailsOf(table)!
  const format = layout!.format as HiveFormat
  const [property, compression] = [COMPRESSION_PROPERTIES[format], layout!.settings.compression]
  const codec = format === 'parquet' && compression === 'none' ? 'UNCOMPRESSED' : compression?.toUpperCase()
  const keys = keysOf(table)
  return [
    `CREATE EXTERNAL TABLE ${name} (\n  ${storedColumns(table).map(definition).join(',\n  ')}\n)`,
    table.comment && `COMMENT ${literal(table.comment)}`,
    keys.length > 0 && `PARTITIONED BY (${keys.map(definition).join(', ')})`,
    format === 'text' &&
      `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'\nWITH SERDEPROPERTIES ${properties(NEW_TEXT_PROPERTIES)}`,
    `STORED AS ${STORED_AS[format]}`,
    `LOCATION ${literal(url)}`,
    `TBLPROPERTIES ${properties({ 'external.table.purge': 'true', ...(property && codec && { [property]: codec }) })}`,
  ]
    .filter(Boolean)
    .join('\n')
}

/** Leaves its folder, in which the new table's rows are already staged. */
export function dropKeepingFiles(name: string): string[] {
  const unpurged = properties({ EXTERNAL: 'TRUE', 'external.table.purge': 'false' })
  return [`ALTER TABLE ${name} SET TBLPROPERTIES ${unpurged}`, `DROP TABLE ${name}`]
}

/** Only what is still to be done. Without CASCADE, partitions that exist would keep the old columns. */
export function alterTable(name: string, now: Description, wanted: readonly ColumnSchema[]): string[] {
  const cascade = now.keys.length > 0 ? ' CASCADE' : ''
  const changes: string[] = []
  const added: ColumnSchema[] = []
  for (const column of wanted) {
    const old = [...now.columns, ...now.keys].find((own) => own.name === column.name)
    const constraint = now.notNull.get(column.name)
    if (constraint && column.nullable) changes.push(`DROP CONSTRAINT ${quote(constraint)}`)
    if (!old) added.push(column)
    else if (old.nativeType === nativeTypeOf(column.type)) continue
    else if (now.keys.includes(old)) changes.push(`PARTITION COLUMN (${definition(column)})`)
    else changes.push(`CHANGE COLUMN ${quote(column.name)} ${definition(column)}${cascade}`)
  }
  if (added.length > 0) changes.push(`ADD COLUMNS (${added.map(definition).join(', ')})${cascade}`)
  return changes.map((change) => `ALTER TABLE ${name} ${change}`)
}
