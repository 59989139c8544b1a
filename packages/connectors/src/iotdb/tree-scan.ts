// Statements for devices and queries of the tree model.
import { PenstockError, say, type ColumnSchema, type Relation } from '@penstock/core'
import { isDataType } from '@penstock/formats/series/types'
import type { QueryDetails, TreeDetails } from './details.ts'
import type { QueryShape } from './query-shape.ts'
import { isImpliedTime, type ResultColumn } from './result.ts'
import { ABSENT, filterConditions, limitClause, whereClause } from './scan.ts'
import type { Extent, Scan, Statement, Wanted } from './scan.ts'
import type { IotdbServer } from './server.ts'
import { ascending, spanConditions, type Span } from './spans.ts'
import { eachSeries } from './stored.ts'
import { isPath, pathNodes, pathSql, patternTest, plainNode, quoteNode } from './text.ts'

const BY_DEVICE = ' align by device'
const OTHER_DEVICE = 'cast(Device)'
const MOST_PATHS_PER_STATEMENT = 2_000
/** No device has such a node, and a statement that names one fails. */
const NO_NODE = /^(?:time|timestamp|)$|\p{Cc}/iu

export function missingSeries(name: string): PenstockError {
  return new PenstockError(
    'not-found',
    say(`There is no series ${name}, or this user may not read it.`, `不存在序列 ${name}，或该用户无权读取。`),
    say('Check its path and letter case, and the user’s rights.', '请检查路径及其大小写，并检查用户权限。'),
  )
}

/** The paths to read for those of the wanted devices that the patterns match; undefined if all are wanted. */
function pathsOf({ devices: [range] }: Wanted, patterns: readonly string[], parent?: string): string[] | undefined {
  if (!range || !patterns.every(isPath)) return undefined
  const tests = patterns.map(patternTest)
  const above = parent === undefined ? undefined : pathNodes(parent)
  return range
    .oneOf!.flatMap((value) => (above ? [[...above, value]] : isPath(value) ? [pathNodes(value)] : []))
    .filter((nodes) => !nodes.some((node) => NO_NODE.test(node)) && tests.some((test) => test(nodes)))
    .map(pathSql)
}

function inLists(paths: readonly string[]): string[] {
  return Array.from({ length: Math.ceil(paths.length / MOST_PATHS_PER_STATEMENT) }, (_, i) =>
    paths.slice(i * MOST_PATHS_PER_STATEMENT, (i + 1) * MOST_PATHS_PER_STATEMENT).join(', '),
  )
}

/** The server answers these from its files' statistics, for each series. */
async function treeExtents(
  server: IotdbServer,
  expressions: readonly string[],
  rest: string,
  asked: 'latest' | 'size',
): Promise<Extent[]> {
  const calls = asked === 'latest' ? ['max_time'] : ['max_time', 'min_time', 'count']
  const list = calls.flatMap((call) => expressions.map((expression) => `${call}(${expression})`))
  let columns: readonly ResultColumn[] = []
  const rows = await server.rows(`select ${list.join(', ')} ${rest}`, { choose: (all) => (columns = all) })
  return rows.map((row): Extent => {
    const sorted = (call: string): bigint[] =>
      row
        .flatMap((value, i) => (value && columns[i]!.name.startsWith(`${call}(`) ? [BigInt(value)] : []))
        .sort(ascending)
    return {
      device: columns[0]!.name === 'Device' ? [row[0]!] : [],
      rows: Number(sorted('count').at(-1) ?? 0),
      least: sorted('min_time')[0],
      greatest: sorted('max_time').at(-1),
    }
  })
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
    const paths = pathsOf(wanted, [devices], parent)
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
    const list =
      this.measurements(wanted.columns)
        .map((column) => this.selectItem(column))
        .join(', ') || '*'
    const end = `${this.where(wanted.span)}${limitClause(wanted, 'time')}${BY_DEVICE}`
    return (await this.sources(paths)).map((from) => ({ sql: `select ${list} from ${from}${end}`, originOf }))
  }

  async extents(span: Span, asked: 'latest' | 'size'): Promise<Extent[]> {
    const rest = `from ${this.details.devices}${this.where(span)}${BY_DEVICE}`
    const nodes = this.measurements([]).map(({ name }) => quoteNode(this.seriesName(name)))
    const extents = await treeExtents(this.server, nodes.length > 0 ? nodes : ['*'], rest, asked)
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
  private async sources(paths: readonly string[] | undefined): Promise<string[]> {
    const { devices, mixed } = this.details
    if (!mixed) return paths ? inLists(paths) : [devices]
    const byPath = Map.groupBy(await eachSeries(this.server, devices), ({ device }) => pathSql(pathNodes(device)))
    const typesOf = (path: string): string =>
      JSON.stringify(
        byPath
          .get(path)
          ?.map(({ name, dataType }) => `${name} ${dataType}`)
          .sort(),
      )
    return [...Map.groupBy(paths ?? byPath.keys(), typesOf).values()].flatMap(inLists)
  }
}

export class TreeQueryScan implements Scan {
  readonly narrows: boolean
  private readonly server: IotdbServer
  private readonly relation: Relation
  private readonly details: QueryDetails
  private readonly shape: QueryShape

  constructor(server: IotdbServer, relation: Relation, details: QueryDetails, shape: QueryShape) {
    this.server = server
    this.relation = relation
    this.details = details
    this.shape = shape
    this.narrows = shape.isRowWise
    if (this.narrows || !relation.filter) return
    throw new PenstockError(
      'invalid',
      say('A row filter would change what this query computes.', '过滤条件会改变此查询的计算结果。'),
      say('Put the condition in the query itself.', '请把条件直接写在查询语句中。'),
    )
  }

  statements(wanted: Wanted): Promise<Statement[]> {
    const { text, items, from, order, align } = this.shape
    const paths = this.narrows ? pathsOf(wanted, from) : undefined
    const originOf: Statement['originOf'] = (column, results) => this.resultOf(column, results, !!paths) ?? ABSENT
    if (!this.narrows) return Promise.resolve([{ sql: text, originOf }])
    const list = items.map(({ expression, alias }) => (alias ? `${expression} as ${alias}` : expression)).join(', ')
    const ordering = order && !wanted.latestFirst ? ` ${order}` : ''
    const end = `${this.where(wanted.span)}${ordering}${limitClause(wanted, 'time')} ${align ?? ''}`
    const sources = paths ? inLists(paths) : [from.join(', ')]
    return Promise.resolve(sources.map((source) => ({ sql: `select ${list} from ${source}${end}`, originOf })))
  }

  extents(span: Span, asked: 'latest' | 'size'): Promise<Extent[]> {
    const { items, from, align = '' } = this.shape
    const expressions = items.map(({ expression }) => expression)
    return treeExtents(this.server, expressions, `from ${from.join(', ')}${this.where(span)} ${align}`, asked)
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
