// A table as the engine knows it, from what Hive says of it.
import { PenstockError, say, type ColumnSchema, type Localized, type Problem, type TableSchema } from '@penstock/core'
import type { Layout } from '../file-tables/host.ts'
import { badParquetName, dataColumn, keyColumn, plainColumn } from './columns.ts'
import type { Description } from './description.ts'
import { formatOf, layoutOf, serdeOf } from './layout.ts'
import { locationOf, type Stores } from './stores.ts'
import { canPartition, storedType } from './types.ts'

/** Kept in `TableFiles.details`. */
export interface TableDetails {
  /** As Hive names it. */
  readonly url: string
  /** Left out where only Hive can make sense of the files. */
  readonly layout?: Layout
}

export const NO_KEYS = { connector: 'hive', primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] } as const

export function detailsOf({ files }: TableSchema): TableDetails | undefined {
  return files?.details as TableDetails | undefined
}

export function keysOf({ columns, partitionKeys = [] }: TableSchema): ColumnSchema[] {
  return columns.slice(columns.length - partitionKeys.length)
}

export function unwritable(table: string, why: Localized): PenstockError {
  return new PenstockError(
    'invalid',
    say(`Penstock cannot write files into "${table}": ${why.en}.`, `Penstock 无法向“${table}”写入文件：${why.zh}。`),
    say(
      'Write to a new table instead, and copy from it with INSERT … SELECT in the SQL that runs after the job.',
      '请改为写入一张新表，再在作业的后置 SQL 中用 INSERT … SELECT 复制数据。',
    ),
  )
}

/** Hive or a storage handler keeps its own account of which files count. */
function whySealed({ parameters }: Description): Localized | undefined {
  const handler = parameters.get('storage_handler')?.split('.').at(-1) ?? parameters.get('table_type')
  if (handler) return say(`a storage handler keeps it (${handler})`, `它由存储处理器管理（${handler}）`)
  if (parameters.get('transactional')?.toLowerCase() !== 'true') return undefined
  return say('it is transactional (ACID), so only Hive may add files', '它是事务表（ACID），只能由 Hive 添加文件')
}

function whyOpaque(description: Description): Localized | undefined {
  const { columns, keys, facts } = description
  const odd = [...columns, ...keys].find(({ nativeType }) => !storedType(nativeType))
  if (odd)
    return say(`column "${odd.name}" has the type ${odd.nativeType}`, `字段“${odd.name}”的类型为 ${odd.nativeType}`)
  if (!facts.has('Skewed Columns')) return undefined
  return say('it is skewed, so Hive expects some values in files of their own', '它是倾斜表，Hive 要求部分值单独存放')
}

function whyReadOnly({ keys, facts, parameters }: Description, { settings }: Layout): Localized | undefined {
  if (Number(facts.get('Num Buckets')) > 0) {
    return say(
      'it is bucketed, so Hive expects each row in a certain file',
      '它是分桶表，Hive 要求每一行位于特定的文件中',
    )
  }
  if (parameters.get('immutable')?.toLowerCase() === 'true') return say('it is immutable', '它是不可变表（immutable）')
  if (settings.skipLines ?? settings.footerLines) {
    return say(
      'Hive skips lines at the start or the end of each of its files',
      'Hive 会跳过它每个文件开头或末尾的若干行',
    )
  }
  const odd = keys.find(({ nativeType }) => !canPartition(storedType(nativeType)!))
  return (
    odd &&
    say(`its partition key "${odd.name}" is a ${odd.nativeType}`, `它的分区字段“${odd.name}”的类型为 ${odd.nativeType}`)
  )
}

export async function tableOf(name: string, description: Description, stores: Stores): Promise<TableSchema> {
  const { columns, keys, facts, parameters } = description
  const comment = parameters.get('comment')
  const named = { ...NO_KEYS, name, ...(comment && { comment }) }
  const url = facts.get('Location')?.replace(/(?<=\/\/)[^/]*:[^/]*@/, '')
  if (facts.get('Table Type')?.endsWith('VIEW') || url === undefined)
    return {
      ...named,
      kind: 'view',
      columns: [...columns, ...keys].map(plainColumn),
      unwritable: unwritable(name, say('it is a view', '它是视图')).problem,
    }

  const serde = serdeOf(description)
  const found = whySealed(description) ?? whyOpaque(description) ?? layoutOf(serde)
  const layout = 'format' in found ? found : undefined
  const why = 'format' in found ? whyReadOnly(description, found) : found
  const location = locationOf(url)
  const problem: Problem | undefined = (
    why ? unwritable(name, why) : (badParquetName(columns, layout!) ?? (await stores.obstacle(location)))
  )?.problem
  const rows = Number(parameters.get('numRows'))
  const stored = await Promise.all(columns.map(async (own) => (layout ? dataColumn(own, layout) : plainColumn(own))))
  const details: TableDetails = { url, layout }
  return {
    ...named,
    kind: 'table',
    columns: [...stored, ...keys.map(keyColumn)],
    ...(keys.length > 0 && { partitionKeys: keys.map((key) => key.name) }),
    ...(rows > 0 && { estimatedRows: rows }),
    files: {
      format: formatOf(serde) ?? serde.classes[0].split('.').at(-1)!,
      location: stores.urlOf(location),
      details,
    },
    ...(problem && { unwritable: problem }),
  }
}
