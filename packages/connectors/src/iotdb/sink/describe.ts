// What a target already has on the server.
import { listNames, say, type ColumnSchema, type Problem, type TableSchema, type TableSummary } from '@penstock/core'
import { isDataType, seriesColumn, type DataType } from '@penstock/formats/series/types'
import type { StoredDetails, TablesDetails, TreeDetails } from '../details.ts'
import type { IotdbServer } from '../server.ts'
import { rowsIfThere, tablesIn, type StoredColumn, type StoredTable } from '../stored.ts'
import { isPath, pathNodes, pathSql } from '../text.ts'
import { placeIfAny, type SinkOptions } from './options.ts'
import { keyColumns, namerOf, targetSchema } from './target.ts'

/** The server's `float_precision`, which clients are not told. */
const LOSSY_DECIMALS = 2

export interface Found extends StoredColumn {
  /** Its encoding rounds it. */
  readonly isLossy?: boolean
}

/** One for each series that the rest of a SHOW TIMESERIES statement matches. */
export async function seriesFound(server: IotdbServer, which: string): Promise<Found[]> {
  return (await rowsIfThere(server, `show timeseries ${which}`)).flatMap(([path, , , dataType, encoding]) => {
    const isLossy = (dataType === 'FLOAT' || dataType === 'DOUBLE') && (encoding === 'RLE' || encoding === 'TS_2DIFF')
    return isDataType(dataType!) ? [{ name: pathNodes(path!).at(-1)!, dataType, category: 'FIELD', isLossy }] : []
  })
}

function unwritable(en: string, zh: string, remedyEn: string, remedyZh: string): Problem {
  return { code: 'invalid', message: say(en, zh), remedy: say(remedyEn, remedyZh) }
}

/** `versions` are one column's, from each device or table that has it. */
function conflictIn(versions: readonly Found[], details: StoredDetails, options: SinkOptions): Problem | undefined {
  const [{ name, category }] = versions as [Found]
  const kinds = new Set(versions.map((one) => (one.category === 'FIELD' ? one.dataType : one.category)))
  if (kinds.size > 1) {
    const list = listNames([...kinds].sort())
    return unwritable(
      `"${name}" already has several types in the target (${list}), and IoTDB would convert values without a word.`,
      `目标中的“${name}”已有多种类型（${list}），IoTDB 会在不提示的情况下转换数值。`,
      'Map the field to another name, or write to another storage group.',
      '请将该字段映射为其他名称，或写入其他存储组。',
    )
  }
  const { keyTagFields, keyAttributeFields } = options
  const asked = keyTagFields?.includes(name) ? 'TAG' : keyAttributeFields?.includes(name) ? 'ATTRIBUTE' : category
  if (details.model === 'tree' || asked === category) return undefined
  return unwritable(
    `"${name}" is to be written as ${asked}, but the table has it as ${category}.`,
    `“${name}”要作为 ${asked} 写入，但它在表中是 ${category}。`,
    'Change keyTagFields or keyAttributeFields, or write to another table.',
    '请修改 keyTagFields 或 keyAttributeFields，或写入其他表。',
  )
}

async function schemaOf(
  server: IotdbServer,
  name: string,
  place: StoredDetails,
  found: readonly Found[],
  options: SinkOptions,
): Promise<TableSchema> {
  const { precision } = await server.facts()
  const keys = keyColumns(place, precision)
  const mapped = options.offered?.mapped
  const columns: ColumnSchema[] = []
  const tags = new Set(place.model === 'table' ? options.keyTagFields : [])
  let problem: Problem | undefined
  for (const [column, versions] of Map.groupBy(found, (one) => one.name)) {
    const [{ dataType, category, comment }] = versions as [Found]
    if (category === 'TIME' || keys.some((key) => key.name === column)) continue
    if (mapped?.includes(column) ?? true) problem ??= conflictIn(versions, place, options)
    if (category === 'TAG') tags.add(column)
    columns.push({
      ...seriesColumn(column, dataType, precision),
      comment,
      ...(category === 'ATTRIBUTE' && { perDevice: true }),
      ...(versions.some(({ isLossy }) => isLossy) && { limits: { decimals: LOSSY_DECIMALS, finite: true } }),
    })
  }
  const types = Object.fromEntries(columns.map((column) => [column.name, column.nativeType as DataType]))
  const details = { ...place, tags: [...tags], types }
  return { ...targetSchema(name, details, [...keys, ...columns], mapped), unwritable: problem }
}

async function treeTarget(
  server: IotdbServer,
  name: string,
  place: TreeDetails,
  options: SinkOptions,
): Promise<TableSchema | undefined> {
  // Several tables may be written under one storage group, each with measurements of its own.
  const own = options.storageGroup === undefined ? undefined : options.offered?.known
  const found = (await seriesFound(server, `${place.devices}.*`))
    .filter((one) => one.name !== place.time && one.name !== place.device && (own?.includes(one.name) ?? true))
    .sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)))
  return found.length > 0 ? schemaOf(server, name, place, found, options) : undefined
}

/** Where rows name their tables, the target is those with all its columns, or with none but its own. */
function isOfTarget({ columns, isView }: StoredTable, place: TablesDetails, { offered }: SinkOptions): boolean {
  const has = columns.filter(({ category }) => category !== 'TIME').map(({ name }) => name)
  const mapped = offered?.mapped.filter((name) => name !== place.time && name !== namerOf(place)) ?? []
  const hasOnlyOwn = has.length > 0 && has.every((name) => offered?.known.includes(name))
  return !isView && (hasOnlyOwn || mapped.every((name) => has.includes(name)))
}

async function tablesTarget(
  server: IotdbServer,
  name: string,
  place: TablesDetails,
  options: SinkOptions,
): Promise<TableSchema | undefined> {
  const all = [...(await tablesIn(server, place.database, place.tables))]
  const own = place.tables ? all : all.filter(([, table]) => isOfTarget(table, place, options))
  const [[, first] = []] = own
  if (!first) return undefined
  const found = own.flatMap(([, { columns }]) => columns)
  const schema = await schemaOf(server, name, { ...place, tables: own.map(([table]) => table) }, found, options)
  return { ...schema, kind: first.isView ? 'view' : 'table', comment: first.comment }
}

export async function describeTarget(
  server: IotdbServer,
  name: string,
  options: SinkOptions,
): Promise<TableSchema | undefined> {
  const place = placeIfAny(server.options, name, options)
  return (
    place &&
    (place.model === 'tree' ? treeTarget(server, name, place, options) : tablesTarget(server, name, place, options))
  )
}

/** None where the options, and not a target's name, say where its rows go. */
export async function listTargets(
  server: IotdbServer,
  { storageGroup, keyDevice }: SinkOptions,
): Promise<TableSummary[]> {
  const { sqlDialect, database } = server.options
  const root = storageGroup ?? database
  if (root === undefined) return []
  if (sqlDialect === 'table') {
    const tables = keyDevice === undefined ? [...(await tablesIn(server, root))] : []
    return tables
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, { isView, comment }]) => ({ name, kind: isView ? 'view' : 'table', comment }))
  }
  if (storageGroup !== undefined || !isPath(root)) return []
  const paths = await rowsIfThere(server, `show child paths ${pathSql(pathNodes(root))}`)
  const names = paths.filter(([, type]) => type !== 'TIMESERIES').map(([path]) => pathNodes(path!).at(-1)!)
  return names.sort().map((name) => ({ name, kind: 'table' }))
}
