// The table that is created for a source's columns.
import { listNames, parseOrThrow, PenstockError, say } from '@penstock/core'
import type { ColumnSchema, Localized, LogicalType, TableDesign, TableOptions, TableSchema } from '@penstock/core'
import type { Layout } from '../file-tables/host.ts'
import { storedColumns } from '../file-tables/table-file.ts'
import { ddlText, unknownType } from '../sql/design.ts'
import { badParquetName, dataColumn, keyColumn } from './columns.ts'
import { createTable, NEW_TEXT_PROPERTIES } from './ddl.ts'
import type { HiveColumn } from './description.ts'
import { layoutOf, newSerde } from './layout.ts'
import { COMPRESSIONS, hiveSinkOptions } from './manifest.ts'
import { locationOf, type Stores } from './stores.ts'
import { detailsOf, NO_KEYS, type TableDetails } from './table.ts'
import { askedType, canPartition, nativeTypeOf, nearestType } from './types.ts'

/** What the metastore's own database has room for. */
const MAX_COLUMN_COMMENT = 256
const MAX_TABLE_COMMENT = 4_000
const TEXT: LogicalType = { kind: 'text' }

export interface DesignPlace {
  /** Quoted. */
  readonly name: string
  readonly url: string
  readonly stores: Stores
}

function newLayout(options: TableOptions): Layout {
  const { format, compression } = parseOrThrow(hiveSinkOptions, options)
  if (compression && !COMPRESSIONS[format].includes(compression)) {
    const list = COMPRESSIONS[format].join(', ')
    throw new PenstockError(
      'invalid',
      say(
        `Hive cannot always read ${format} files compressed with ${compression}.`,
        `Hive 不一定能读取以 ${compression} 压缩的 ${format} 文件。`,
      ),
      say(`Use one of: ${list}.`, `可用的压缩方式：${list}。`),
    )
  }
  const layout = layoutOf(newSerde(format, format === 'text' ? NEW_TEXT_PROPERTIES : {})) as Layout
  return { ...layout, settings: { ...layout.settings, compression } }
}

function fitted(comment: string | undefined, most: number): { comment?: string } {
  const kept = Array.from(comment?.replaceAll('\0', ' ') ?? '')
    .slice(0, most)
    .join('')
  return kept ? { comment: kept } : {}
}

function badKey(name: string, why: Localized, remedy: Localized): PenstockError {
  return new PenstockError(
    'invalid',
    say(`"${name}" cannot be a partition field: ${why.en}.`, `“${name}”不能作为分区字段：${why.zh}。`),
    remedy,
  )
}

class Draft {
  private readonly wanted: TableSchema
  private readonly types: ReadonlyMap<string, string>
  private readonly layout: Layout

  constructor(wanted: TableSchema, types: ReadonlyMap<string, string>, layout: Layout) {
    this.wanted = wanted
    this.types = types
    this.layout = layout
  }

  data(column: ColumnSchema): Promise<ColumnSchema> {
    return dataColumn(this.typed(column, this.typeFor(column)), this.layout)
  }

  key(column: ColumnSchema): ColumnSchema {
    const type = this.typeFor(column)
    if (!canPartition(type) && this.types.has(column.name)) {
      throw badKey(
        column.name,
        say(
          `Hive does not keep a ${nativeTypeOf(type)} value exactly there`,
          `Hive 无法在分区中准确保存 ${nativeTypeOf(type)} 类型的值`,
        ),
        say('Give it the type string.', '请将其类型改为 string。'),
      )
    }
    // A VARCHAR would cut the name that Hive shows for NULL.
    const isKept = canPartition(type) && (type.kind !== 'text' || this.types.has(column.name))
    return keyColumn(this.typed(column, isKept ? type : TEXT))
  }

  private typeFor({ name, type, nativeType, madeType }: ColumnSchema): LogicalType {
    const asked = this.types.get(name)
    const isOwn = this.wanted.connector === 'hive' && !madeType
    if (asked === undefined) return (isOwn && askedType(nativeType)) || nearestType(type)
    const found = askedType(asked)
    if (!found) throw unknownType(name, asked, 'Hive')
    return found
  }

  private typed({ name, comment }: ColumnSchema, type: LogicalType): HiveColumn {
    return { name, nativeType: nativeTypeOf(type), ...fitted(comment, MAX_COLUMN_COMMENT) }
  }
}

function noticesOf({ columns, primaryKey, uniqueKeys }: TableSchema): Localized[] {
  const cut = listNames(
    columns.filter(({ comment = '' }) => Array.from(comment).length > MAX_COLUMN_COMMENT).map(({ name }) => name),
  )
  const hasRules = primaryKey.length + uniqueKeys.length > 0 || columns.some(({ nullable }) => !nullable)
  return [
    hasRules &&
      say(
        'Keys and NOT NULL are not copied: Hive does not enforce them on files.',
        '主键、唯一键和非空约束不会被复制：Hive 不对文件执行这些约束。',
      ),
    cut !== '' &&
      say(
        `The comments of ${cut} are cut to ${MAX_COLUMN_COMMENT} characters.`,
        `字段 ${cut} 的注释被截断为 ${MAX_COLUMN_COMMENT} 个字符。`,
      ),
  ].filter((notice) => notice !== false)
}

/** It is a fault of the design and no error, so that the mapping is still shown and can be corrected. */
function faultOf(
  { name, partitionKeys = [] }: TableSchema,
  stored: readonly ColumnSchema[],
  layout: Layout,
): PenstockError | undefined {
  const slashed = partitionKeys.find((key) => key.includes('/'))
  if (slashed)
    return badKey(
      slashed,
      say('its name has a slash', '其名称含有斜杠'),
      say('Rename the target field.', '请修改目标字段的名称。'),
    )
  if (stored.length > 0 || partitionKeys.length === 0) return badParquetName(stored, layout)
  return new PenstockError(
    'invalid',
    say(`Every field of "${name}" is a partition field.`, `“${name}”的所有字段都是分区字段。`),
    say('Keep at least one for its files.', '请至少保留一个非分区字段。'),
  )
}

export async function designTable(
  { name, url, stores }: DesignPlace,
  wanted: TableSchema,
  types: ReadonlyMap<string, string>,
  options: TableOptions = {},
): Promise<TableDesign> {
  // A column for a table that exists is kept as that table is.
  const layout = detailsOf(wanted)?.layout ?? newLayout(options)
  const draft = new Draft(wanted, types, layout)
  const { partitionKeys = [] } = wanted
  const stored = await Promise.all(storedColumns(wanted).map((column) => draft.data(column)))
  const keys = partitionKeys.map((key) => draft.key(wanted.columns.find((column) => column.name === key)!))
  const location = locationOf(url)
  const details: TableDetails = { url, layout }
  const obstacle = faultOf(wanted, stored, layout) ?? (await stores.obstacle(location))
  const schema: TableSchema = {
    ...NO_KEYS,
    name: wanted.name,
    kind: 'table',
    ...fitted(wanted.comment, MAX_TABLE_COMMENT),
    columns: [...stored, ...keys],
    ...(keys.length > 0 && { partitionKeys }),
    files: { format: layout.format, location: stores.urlOf(location), details },
    ...(obstacle && { unwritable: obstacle.problem }),
  }
  return { schema, ddl: ddlText([createTable(name, schema)]), notices: noticesOf(wanted) }
}
