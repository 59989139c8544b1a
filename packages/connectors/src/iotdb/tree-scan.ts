// Statements for devices and queries of the tree model.
import { PenstockError, say, type ColumnSchema, type Relation } from '@penstock/core'
import { isDataType } from '@penstock/formats/series/types'
import type { QueryDetails, TreeDetails } from './details.ts'
import type { QueryShape } from './query-shape.ts'
import { isImpliedTime, type ResultColumn } from './result.ts'
import { ABSENT, filterConditions, limitClause, whereClause } from './scan.ts'
import type { Extent, Scan, Statement, Wanted } from './scan.ts'
import type { IotdbServer } from './server.ts'
import { spanConditions, type Span } from './spans.ts'
import { eachSeries } from './stored.ts'
import { isPath, pathNodes, pathSql, plainNode, quoteNode } from './text.ts'
import { inLists, manyDevices, pathsIn, treeExtents } from './tree-devices.ts'

const BY_DEVICE = ' align by device'
const OTHER_DEVICE = 'cast(Device)'

export function missingSeries(name: string): PenstockError {
  return new PenstockError(
    'not-found',
    say(`There is no series ${name}, or this user may not read it.`, `不存在序列 ${name}，或该用户无权读取。`),
    say('Check its path and letter case, and the user’s rights.', '请检查路径及其大小写，并检查用户权限。'),
  )
}

export class DeviceScan implements Scan {
  readonly narrows = true
  private readonly server: IotdbServer
  private readonly relation: Relation
  private readonly details: TreeDetails

  constructor(server: IotdbServer, relation: Relation, details: TreeDetails) {
    this.server = server
    this.relation = relation
    this.details = details
  }

  async statements(wanted: Wanted): Promise<Statement[]> {
    const { time, device, devices, parent, reading, mixed } = this.details
    const measurements = this.measurements(wanted.columns)
    const width = measurements.length || 1
    const [range] = wanted.devices
    const paths = range ? pathsIn(range, [devices], parent) : await manyDevices(this.server, [devices], width)
    const mayLack = !reading || mixed || paths || this.relation.filter
    const originOf: Statement['originOf'] = (column, results) => {
      const name = this.seriesName(column)
      const found =
        column === time || column === device
          ? results[column === time ? 0 : 1]
          : results.slice(2).find((result) => plainNode(result.name) === (name === 'Device' ? OTHER_DEVICE : name))
      if (!found && !mayLack) throw missingSeries(`${devices}.${quoteNode(name)}`)
      return found ?? ABSENT
    }
    const list = measurements.map((column) => this.selectItem(column)).join(', ') || '*'
    const end = `${this.where(wanted.span)}${limitClause(wanted, 'time')}${BY_DEVICE}`
    return (await this.sources(paths, width)).map((from) => ({ sql: `select ${list} from ${from}${end}`, originOf }))
  }

  async extents(span: Span, asked: 'latest' | 'size'): Promise<Extent[]> {
    const nodes = this.measurements([]).map(({ name }) => quoteNode(this.seriesName(name)))
    const expressions = nodes.length > 0 ? nodes : ['*']
    const end = `${this.where(span)}${BY_DEVICE}`
    const extents = await treeExtents(
      this.server,
      { expressions, from: [this.details.devices], end, width: expressions.length },
      asked,
    )
    if (this.details.parent === undefined) return extents
    return extents.map((extent) => ({ ...extent, device: pathNodes(extent.device[0]!).slice(-1) }))
  }

  private seriesName(column: string): string {
    const { stored = {} } = this.details
    return Object.hasOwn(stored, column) ? stored[column]! : column
  }

  /** Rows are the times at which any of them has a value, so times or devices alone are asked of all. */
  private measurements(columns: readonly string[]): ColumnSchema[] {
    const { time, device } = this.details
    const all = this.relation.schema.columns.filter(({ name }) => name !== time && name !== device)
    const some = all.filter(({ name }) => columns.includes(name))
    return some.length > 0 ? some : all
  }

  /** The server mistakes a measurement called Device for its own column, unless it is within an expression. */
  private selectItem({ name, nativeType }: ColumnSchema): string {
    const series = this.seriesName(name)
    if (series !== 'Device') return quoteNode(series)
    return `cast(Device as ${isDataType(nativeType) ? nativeType : 'TEXT'}) as ${quoteNode(OTHER_DEVICE)}`
  }

  private where(span: Span): string {
    return whereClause([...filterConditions(this.relation.filter), ...spanConditions('time', span)])
  }

  /** One statement cannot give a measurement two types, so devices that differ are read apart. */
  private async sources(paths: readonly string[] | undefined, width: number): Promise<string[]> {
    const { devices, mixed } = this.details
    if (!mixed) return paths ? inLists(paths, width) : [devices]
    const byPath = Map.groupBy(await eachSeries(this.server, devices), ({ device }) => pathSql(pathNodes(device)))
    const typesOf = (path: string): string =>
      JSON.stringify(
        byPath
          .get(path)
          ?.map(({ name, dataType }) => `${name} ${dataType}`)
          .sort(),
      )
    return [...Map.groupBy(paths ?? byPath.keys(), typesOf).values()].flatMap((alike) => inLists(alike, width))
  }
}

export class TreeQueryScan implements Scan {
  readonly narrows: boolean
  private readonly server: IotdbServer
  private readonly relation: Relation
  private readonly details: QueryDetails
  private readonly shape: QueryShape
  /** How many series each device gives. Set where the query may name other devices in its FROM. */
  private readonly width: number | undefined

  constructor(server: IotdbServer, relation: Relation, details: QueryDetails, shape: QueryShape) {
    this.server = server
    this.relation = relation
    this.details = details
    this.shape = shape
    this.narrows = shape.isRowWise
    const isByDevice = this.narrows && relation.schema.series?.device.length === 1 && shape.from.every(isPath)
    this.width = isByDevice ? details.results.length - 2 : undefined
    if (this.narrows || !relation.filter) return
    throw new PenstockError(
      'invalid',
      say('A row filter would change what this query computes.', '过滤条件会改变此查询的计算结果。'),
      say('Put the condition in the query itself.', '请把条件直接写在查询语句中。'),
    )
  }

  async statements(wanted: Wanted): Promise<Statement[]> {
    const { text, items, from, order, align } = this.shape
    const paths = await this.pathsFor(wanted)
    const originOf: Statement['originOf'] = (column, results) => this.resultOf(column, results, !!paths) ?? ABSENT
    if (!this.narrows) return [{ sql: text, originOf }]
    const list = items.map(({ expression, alias }) => (alias ? `${expression} as ${alias}` : expression)).join(', ')
    const ordering = order && !wanted.latestFirst ? ` ${order}` : ''
    const end = `${this.where(wanted.span)}${ordering}${limitClause(wanted, 'time')} ${align ?? ''}`
    const sources = paths ? inLists(paths, this.width!) : [from.join(', ')]
    return sources.map((source) => ({ sql: `select ${list} from ${source}${end}`, originOf }))
  }

  extents(span: Span, asked: 'latest' | 'size'): Promise<Extent[]> {
    const { items, from, align = '' } = this.shape
    const expressions = items.map(({ expression }) => expression)
    return treeExtents(
      this.server,
      { expressions, from, end: `${this.where(span)} ${align}`, width: this.width },
      asked,
    )
  }

  private async pathsFor({ devices: [range] }: Wanted): Promise<string[] | undefined> {
    const { from, order } = this.shape
    if (!this.width) return undefined
    if (range) return pathsIn(range, from)
    return order ? undefined : manyDevices(this.server, from, this.width)
  }

  private where(span: Span): string {
    const own = [this.shape.where, this.relation.filter].flatMap(filterConditions)
    return whereClause([...own, ...spanConditions('time', span)])
  }

  /** By name, since the server may order the series of a `*` differently each time, or leave one out. */
  private resultOf(column: string, results: readonly ResultColumn[], mayLack: boolean): ResultColumn | undefined {
    const { time, results: names } = this.details
    if (column === time) return results.find(isImpliedTime)
    const place = this.relation.schema.columns.findIndex(({ name }) => name === column)
    const name = names[place]!
    const found = results.filter((result) => result.name === name)[
      names.slice(0, place).filter((n) => n === name).length
    ]
    if (found || mayLack || this.relation.filter) return found
    throw missingSeries(name)
  }
}
