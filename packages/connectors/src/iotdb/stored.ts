// What the server says it holds.
import { hasCode } from '@penstock/core'
import { isDataType, type DataType } from '@penstock/formats/series/types'
import type { ResultColumn } from './result.ts'
import type { Fetching, IotdbServer, TextRow } from './server.ts'
import { literal, plainNode } from './text.ts'

export type Category = 'TIME' | 'TAG' | 'ATTRIBUTE' | 'FIELD'

export interface StoredColumn {
  readonly name: string
  readonly dataType: DataType
  readonly category: Category
  readonly comment?: string
}

export interface StoredTable {
  readonly isView: boolean
  readonly comment?: string
  readonly columns: readonly StoredColumn[]
}

const LAST_NODE = /\.(`(?:[^`]|``)+`|[^.`]+)$/

/** A missing database has no rows. */
export async function rowsIfThere(server: IotdbServer, sql: string, how?: Fetching): Promise<TextRow[]> {
  try {
    return await server.rows(sql, how)
  } catch (error) {
    if (hasCode(error, 'not-found')) return []
    throw error
  }
}

export interface Series {
  /** Its path, as the server spells it. */
  readonly device: string
  readonly name: string
  readonly dataType: DataType
}

/** Of the devices that a pattern (as SQL) matches. */
export async function eachSeries(server: IotdbServer, devices: string): Promise<Series[]> {
  const choose = (all: readonly ResultColumn[]): ResultColumn[] =>
    all.filter(({ name }) => name === 'Timeseries' || name === 'DataType')
  return (await rowsIfThere(server, `show timeseries ${devices}.*`, { choose })).flatMap(([path, type]) => {
    const { 1: node, index } = LAST_NODE.exec(path!)!
    return isDataType(type!) ? [{ device: path!.slice(0, index), name: plainNode(node!), dataType: type }] : []
  })
}

/** Their measurements in name order, each with the types it has among them. */
export async function seriesUnder(server: IotdbServer, devices: string): Promise<Map<string, DataType[]>> {
  const found = Map.groupBy(await eachSeries(server, devices), ({ name }) => name)
  const typesOf = (name: string): DataType[] => [...new Set(found.get(name)!.map(({ dataType }) => dataType))]
  return new Map([...found.keys()].sort().map((name) => [name, typesOf(name)]))
}

export async function devicesUnder(server: IotdbServer, pattern: string): Promise<string[]> {
  try {
    return (await rowsIfThere(server, `show devices ${pattern}`)).map(([path]) => path!)
  } catch (error) {
    // The server cannot list a device that is itself called root.
    if (!hasCode(error, 'query')) throw error
    return [...new Set((await eachSeries(server, pattern)).map(({ device }) => device))]
  }
}

/** A database of the table model, or only some of its tables. */
export async function tablesIn(
  server: IotdbServer,
  database: string,
  only?: readonly string[],
): Promise<Map<string, StoredTable>> {
  if (only?.length === 0) return new Map()
  const among = only ? ` and table_name in (${only.map(literal).join(', ')})` : ''
  const where = `where database = ${literal(database.toLowerCase())}${among}`
  const tables = await server.rows(`select table_name, table_type, comment from information_schema.tables ${where}`)
  const columns = Map.groupBy(
    await server.rows(
      `select table_name, column_name, datatype, category, comment from information_schema.columns ${where}`,
    ),
    ([table]) => table,
  )
  const columnOf = ([, name, type, category, comment]: TextRow): StoredColumn => ({
    name: name!,
    dataType: isDataType(type!) ? type : 'TEXT',
    category: category as Category,
    ...(comment && { comment }),
  })
  return new Map(
    tables.map(([name, type, comment]) => [
      name!,
      { isView: type !== 'BASE TABLE', ...(comment && { comment }), columns: columns.get(name)?.map(columnOf) ?? [] },
    ]),
  )
}
