// What the server says it holds.
import { hasCode } from '@penstock/core'
import { isDataType, type DataType } from '@penstock/formats/series/types'
import type { IotdbServer, TextRow } from './server.ts'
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
export async function rowsIfThere(server: IotdbServer, sql: string): Promise<TextRow[]> {
  try {
    return await server.rows(sql)
  } catch (error) {
    if (hasCode(error, 'not-found')) return []
    throw error
  }
}

/** The measurements of the devices that a pattern (as SQL) matches, in name order, each with the types it has among them. */
export async function seriesUnder(server: IotdbServer, devices: string): Promise<Map<string, DataType[]>> {
  const found = new Map<string, Set<DataType>>()
  for (const [path, , , type] of await rowsIfThere(server, `show timeseries ${devices}.*`)) {
    const name = plainNode(LAST_NODE.exec(path!)![1]!)
    if (isDataType(type!)) found.set(name, (found.get(name) ?? new Set<DataType>()).add(type))
  }
  return new Map([...found.keys()].sort().map((name) => [name, [...found.get(name)!]]))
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
