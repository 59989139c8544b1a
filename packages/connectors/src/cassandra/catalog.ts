import { parseOrThrow, PenstockError, say, toProblem } from '@penstock/core'
import type { Catalog, Probe, Problem, Purpose, TableSchema, TableSummary } from '@penstock/core'
import { isSystemKeyspace, type Cluster } from './cluster.ts'
import { keyOf, requiredColumns, type Details, type Layout } from './details.ts'
import { sourceOptions } from './manifest.ts'
import { usesTls } from './nodes.ts'
import { selectedTable } from './selection.ts'
import { sinkOptionsOf } from './sink/options.ts'
import { columnOf, parseType, type UserTypes } from './types.ts'

interface ColumnRow {
  readonly table_name: string
  readonly column_name: string
  readonly kind: 'partition_key' | 'clustering' | 'regular' | 'static'
  readonly position: number
  readonly clustering_order: string
  readonly type: string
}

const COUNTERS: Problem = {
  code: 'invalid',
  message: say(
    'The target has counters, which can only be added to, so a write that is tried again could count twice.',
    '目标表含有计数器列。计数器只能累加，重试写入可能导致重复计数。',
  ),
  remedy: say(
    'Write to a table with bigint columns instead, such as one that the job creates.',
    '请改为写入使用 bigint 列的表，例如由作业自动创建的表。',
  ),
}

export async function userTypesOf(cluster: Cluster): Promise<UserTypes> {
  const rows = await cluster.rows<{ type_name: string; field_names: string[]; field_types: string[] }>(
    'SELECT type_name, field_names, field_types FROM system_schema.types WHERE keyspace_name = ?',
    (await cluster.keyspace()).name,
  )
  return new Map(rows.map((row) => [row.type_name, row.field_names.map((name, i) => [name, row.field_types[i]!])]))
}

function layoutOf(rows: readonly ColumnRow[]): Layout {
  const names = (test: (row: ColumnRow) => boolean): string[] =>
    rows
      .filter(test)
      .sort((a, b) => a.position - b.position)
      .map((row) => row.column_name)
  return {
    partitionKey: names(({ kind }) => kind === 'partition_key'),
    clusteringKey: names(({ kind }) => kind === 'clustering'),
    descending: names((row) => row.clustering_order === 'desc'),
    statics: names(({ kind }) => kind === 'static'),
  }
}

/** The key's columns come first. Cassandra keeps the others in the order of their names. */
function described(summary: TableSummary, rows: readonly ColumnRow[], known: UserTypes, details: Details): TableSchema {
  const [key, required] = [keyOf(details), requiredColumns(details)]
  const place = ({ column_name: name }: ColumnRow): number => (key.includes(name) ? key.indexOf(name) : key.length)
  const columns = rows
    .toSorted((a, b) => place(a) - place(b))
    // A compact table may have a hidden column of the type `empty`.
    .filter(({ type }) => type !== 'empty')
    .map(({ column_name: name, type }) =>
      columnOf(
        name,
        parseType(type, known) ?? { kind: 'custom', parts: [], name: `'${type}'` },
        !required.includes(name),
      ),
    )
  return {
    ...summary,
    connector: 'cassandra',
    columns,
    primaryKey: key,
    uniqueKeys: [],
    foreignKeys: [],
    indexed: details.clusteringKey.slice(0, 1),
    details,
    ...(rows.some(({ type }) => type === 'counter') && { unwritable: COUNTERS }),
  }
}

export class CassandraCatalog implements Catalog {
  private readonly cluster: Cluster

  constructor(cluster: Cluster) {
    this.cluster = cluster
  }

  async probe(): Promise<Probe> {
    const { cluster } = this
    const start = performance.now()
    const [row] = await cluster.rows<{ release_version: string }>('SELECT release_version FROM system.local')
    if (cluster.options.database !== undefined) await cluster.keyspace()
    const encrypted = usesTls(cluster.options)
    return {
      server: `Cassandra ${row!.release_version}`,
      user: cluster.options.user ?? 'anonymous',
      encrypted,
      verified: encrypted,
      milliseconds: Math.round(performance.now() - start),
    }
  }

  async listNamespaces(): Promise<string[]> {
    const names = (await this.cluster.keyspaces()).map(({ name }) => name)
    return names.filter((name) => !isSystemKeyspace(name)).sort()
  }

  async listTables(): Promise<TableSummary[]> {
    return (await this.relations()).map(({ summary }) => summary)
  }

  private async relations(): Promise<{ summary: TableSummary; base: string }[]> {
    const { name: keyspace } = await this.cluster.keyspace()
    const lists = (['table', 'view'] as const).map(async (kind) => {
      const rows = await this.cluster.rows<{ name: string; base: string; comment: string | null }>(
        `SELECT ${kind}_name AS name, ${kind === 'view' ? 'base_' : ''}table_name AS base, comment FROM system_schema.${kind}s WHERE keyspace_name = ?`,
        keyspace,
      )
      return rows.map(({ name, base, comment }) => ({ summary: { name, kind, ...(comment && { comment }) }, base }))
    })
    return (await Promise.all(lists)).flat().sort((a, b) => (a.summary.name < b.summary.name ? -1 : 1))
  }

  async describeTables(names: readonly string[], purpose?: Purpose): Promise<TableSchema[]> {
    const { name: keyspace } = await this.cluster.keyspace()
    const [listed, known, rows] = await Promise.all([
      this.relations(),
      userTypesOf(this.cluster),
      this.cluster.rows<ColumnRow>(
        'SELECT table_name, column_name, kind, position, clustering_order, type FROM system_schema.columns WHERE keyspace_name = ?',
        keyspace,
      ),
    ])
    const [wanted, byTable] = [new Set(names), Map.groupBy(rows, (row) => row.table_name)]
    return listed
      .filter(({ summary: { name } }) => wanted.has(name) && byTable.has(name))
      .map(({ summary, base }) => {
        const [own, given] = [byTable.get(summary.name)!, purpose?.optionsOf(summary.name) ?? {}]
        const place = { ...layoutOf(own), keyspace, base }
        if (purpose?.side === 'sink')
          return described(summary, own, known, {
            ...place,
            allowFiltering: false,
            level: sinkOptionsOf(given).readLevel,
          })
        const options = parseOrThrow(sourceOptions, given)
        const { allowFiltering, fetchSize } = options
        const table = described(summary, own, known, {
          ...place,
          allowFiltering,
          fetchSize,
          level: options.consistencyLevel,
        })
        try {
          return selectedTable(table, options)
        } catch (error) {
          return { ...table, unreadable: toProblem(error) }
        }
      })
  }

  async describeQuery(): Promise<TableSchema> {
    throw new PenstockError(
      'invalid',
      say('Cassandra is read by table, not by query.', 'Cassandra 只能按表读取，不支持自定义查询。'),
      say('Choose a table, and give it a filter and columns.', '请选择表，并设置过滤条件和读取的列。'),
    )
  }
}
