// Statements for tables and queries of the table model.
import type { Range, Relation } from '@penstock/core'
import { distinctNames } from '@penstock/formats/columnar/names'
import { subquery } from '../sql/select.ts'
import { changedWhileReading } from '../sql/server-errors.ts'
import type { QueryDetails, TablesDetails } from './details.ts'
import type { QueryShape } from './query-shape.ts'
import { ABSENT, filterConditions, limitClause, mayBe, whereClause } from './scan.ts'
import type { Extent, Scan, Statement, Wanted } from './scan.ts'
import type { IotdbServer } from './server.ts'
import { spanConditions, type Span } from './spans.ts'
import { tablesIn } from './stored.ts'
import { literal, quoteName } from './text.ts'

/** A table or a subquery. */
interface From {
  readonly sql: string
  readonly time: string
  /** Undefined for a column that it lacks, or that holds `name`. */
  readonly columnSql: (column: string) => string | undefined
  readonly name?: string
}

function among(column: string, { oneOf, orNull }: Range): string {
  const tests = oneOf!.length > 0 ? [`${column} in (${oneOf!.map(literal).join(', ')})`] : []
  return `(${[...tests, ...(orNull ? [`${column} is null`] : [])].join(' or ') || 'false'})`
}

abstract class SqlScan implements Scan {
  abstract readonly narrows: boolean
  protected readonly server: IotdbServer
  protected readonly relation: Relation
  private readonly tableColumn: string | undefined

  constructor(server: IotdbServer, relation: Relation, tableColumn?: string) {
    this.server = server
    this.relation = relation
    this.tableColumn = tableColumn
  }

  async statements(wanted: Wanted): Promise<Statement[]> {
    return (await this.sources()).flatMap((from) => {
      const { columnSql, time, name } = from
      const devices = wanted.devices.filter(({ column }) => column !== this.tableColumn)
      const lacksDevices = devices.some(({ column, orNull }) => !orNull && !columnSql(column))
      if (lacksDevices || (name !== undefined && !mayBe(name, this.tableColumn, wanted))) return []
      const conditions = devices.filter(({ column }) => columnSql(column)).map((r) => among(columnSql(r.column)!, r))
      const present = wanted.columns.filter(columnSql)
      const list = present.map(columnSql).join(', ') || time
      const originOf: Statement['originOf'] = (column, results) =>
        column === this.tableColumn ? { constant: name! } : (results[present.indexOf(column)] ?? ABSENT)
      return [
        { sql: `select ${list} ${this.rows(from, wanted.span, conditions)}${limitClause(wanted, time)}`, originOf },
      ]
    })
  }

  async extents(span: Span, asked: 'latest' | 'size'): Promise<Extent[]> {
    const devices = asked === 'latest' ? this.relation.schema.series!.device : []
    const found: Extent[][] = []
    for (const from of await this.sources()) {
      const { columnSql, time, name } = from
      const present = devices.filter(columnSql)
      const tags = present.map(columnSql)
      const list = [...tags, `max(${time})`, ...(asked === 'size' ? [`min(${time})`, 'count(*)'] : [])]
      const grouping = tags.length > 0 ? ` group by ${tags.join(', ')}` : ''
      const rows = await this.server.rows(`select ${list.join(', ')} ${this.rows(from, span, [])}${grouping}`)
      const extentOf = (row: readonly (string | null)[]): Extent => {
        const [greatest, least, count] = row.slice(tags.length).map((value) => (value ? BigInt(value) : undefined))
        const device = devices.map((column) => (column === this.tableColumn ? name : row[present.indexOf(column)]))
        return { device: device.map((value) => value ?? null), rows: Number(count ?? 0), least, greatest }
      }
      found.push(rows.map(extentOf))
    }
    return found.flat()
  }

  protected abstract sources(): Promise<From[]>

  private rows({ sql, time }: From, span: Span, more: readonly string[]): string {
    const conditions = [...filterConditions(this.relation.filter), ...spanConditions(time, span), ...more]
    return `from ${sql}${whereClause(conditions)}`
  }
}

export class TableScan extends SqlScan {
  readonly narrows = true
  private readonly details: TablesDetails

  constructor(server: IotdbServer, relation: Relation, details: TablesDetails) {
    super(server, relation, details.table)
    this.details = details
  }

  protected async sources(): Promise<From[]> {
    const { database, tables, table, time, reading, stored = {} } = this.details
    const storedName = (column: string): string => (Object.hasOwn(stored, column) ? stored[column]! : column)
    const from = (name: string, timeName: string, has: (column: string) => boolean): From => ({
      name,
      sql: `${quoteName(database)}.${quoteName(name)}`,
      time: quoteName(timeName),
      columnSql(column) {
        if (column === time) return quoteName(timeName)
        return column !== table && has(storedName(column).toLowerCase()) ? quoteName(storedName(column)) : undefined
      },
    })
    if (reading) return tables!.map((name) => from(name, storedName(time!), () => true))
    return Array.from(await tablesIn(this.server, database, tables), ([name, { columns }]) => {
      const names = new Set(columns.map((column) => column.name))
      return from(name, columns.find(({ category }) => category === 'TIME')!.name, (column) => names.has(column))
    })
  }
}

export class TableQueryScan extends SqlScan {
  readonly narrows: boolean
  private readonly details: QueryDetails
  private readonly shape: QueryShape

  constructor(server: IotdbServer, relation: Relation, details: QueryDetails, shape: QueryShape) {
    super(server, relation)
    this.details = details
    this.shape = shape
    // A subquery loses its order.
    this.narrows = shape.isRowWise && details.time !== undefined && !shape.order
  }

  override statements(wanted: Wanted): Promise<Statement[]> {
    if (this.narrows) return super.statements(wanted)
    if (this.relation.filter) return super.statements({ columns: wanted.columns, span: {}, devices: [] })
    const originOf: Statement['originOf'] = (column, results) => {
      const place = this.placeOf(column)
      if (results[place]?.name !== this.details.results[place]) throw changedWhileReading(column)
      return results[place]!
    }
    return Promise.resolve([{ sql: this.shape.text, originOf }])
  }

  protected sources(): Promise<From[]> {
    const { name, columns } = this.relation.schema
    const aliases = distinctNames(columns.map((column) => column.name.toLowerCase())).map(quoteName)
    const columnSql = (column: string): string => aliases[this.placeOf(column)]!
    const sql = `${subquery(this.shape.text)} as ${quoteName(name)}(${aliases.join(', ')})`
    return Promise.resolve([{ sql, time: columnSql(this.details.time ?? columns[0]!.name), columnSql }])
  }

  private placeOf(column: string): number {
    return this.relation.schema.columns.findIndex(({ name }) => name === column)
  }
}
