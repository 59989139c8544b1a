// One read. What the statements cannot be trusted with is done to their rows here.
import { isTicks, rowsWhere, takeRows, TICKS, TimeZone, topRows } from '@penstock/core'
import type { Batch, Column, ColumnSchema, Range, ReadRequest } from '@penstock/core'
import { concatColumns } from '@penstock/formats/columnar/rows'
import { Devices } from '@penstock/formats/series/devices'
import { Condition } from '../file-tables/conditions.ts'
import { columnOf } from '../sql/select.ts'
import { Converter, lastNodes } from './convert.ts'
import type { Details } from './details.ts'
import type { ResultColumn } from './result.ts'
import type { Origin, Scan, Statement, Wanted } from './scan.ts'
import type { IotdbServer } from './server.ts'
import { overlap, spanOf, spanOfRange, type Span } from './spans.ts'

const COUNTS: ColumnSchema = { name: 'time', type: TICKS, nativeType: 'TIMESTAMP', nullable: true }

type RowTest = (values: Column) => (row: number) => boolean

const isResult = (origin: Origin): origin is ResultColumn => 'place' in origin

function kept(batch: Batch, test: (row: number) => boolean): Batch {
  const rows = rowsWhere(batch.length, test)
  return rows.length === batch.length ? batch : takeRows(batch, rows)
}

/** Each distinct value is looked up once, since thousands of devices may be wanted. */
function deviceTest({ oneOf, orNull = false }: Range): RowTest {
  const wanted = new Set(oneOf)
  return (values) => {
    const devices = new Devices()
    const numbers = devices.numbersOf(values.length, [values])
    const passes = devices.tags.map(([value]) => (value === null ? orNull : wanted.has(value!)))
    return (row) => passes[numbers[row]!]!
  }
}

/** `within` is set where the statement itself does not keep to it. */
async function* statementRows(
  server: IotdbServer,
  details: Details,
  { sql, originOf }: Statement,
  columns: readonly ColumnSchema[],
  within: Span | undefined,
): AsyncGenerator<Batch> {
  const { precision } = await server.facts()
  const zone = new TimeZone(server.options.zoneId ?? 'UTC')
  const nodeColumn = details.model === 'tree' && details.parent !== undefined ? details.device : undefined
  const bounds = within && { column: COUNTS.name, from: within.from?.toString(), through: within.through?.toString() }
  let origins: Origin[] = []
  const choose = (results: readonly ResultColumn[]): ResultColumn[] => {
    origins = columns.map(({ name }) => originOf(name, results))
    return [...origins, ...(bounds ? [originOf(details.time!, results)] : [])].filter(isResult)
  }
  for await (const all of server.read(sql, { fetchRows: details.reading?.fetchRows, choose })) {
    const stored = bounds ? kept(all, new Condition(bounds, COUNTS).rowTest(all.columns.at(-1)!)) : all
    const converter = new Converter(precision, zone)
    let place = 0
    const converted = columns.map((column, i) => {
      const origin = origins[i]!
      if (!isResult(origin)) return converter.constant(origin.constant, stored.length, column)
      const values = stored.columns[place++]!
      return converter.convert(column.name === nodeColumn ? lastNodes(values) : values, origin.dataType, column)
    })
    const { unreadable } = converter
    yield { length: stored.length, columns: converted, ...(unreadable.size > 0 && { unreadable }) }
  }
}

/** The rows that pass, with the columns asked for and then the one to order by. */
async function* matchingRows(server: IotdbServer, scan: Scan, request: ReadRequest): AsyncGenerator<Batch> {
  const { relation, where = [], split, limit, descendingBy } = request
  const { schema } = relation
  const details = schema.details as Details
  const { precision } = await server.facts()
  const isTime = (name: string): boolean => {
    const { type } = columnOf(schema, name)
    return name === details.time && (isTicks(type) || type.kind === 'int')
  }
  const namesDevices = ({ column, oneOf, from, through, below, noneOf }: Range): boolean =>
    oneOf !== undefined &&
    (from ?? through ?? below ?? noneOf) === undefined &&
    columnOf(schema, column).type.kind === 'text' &&
    (details.model === 'tree' ? column === details.device : schema.series?.device.includes(column) === true)

  const spans = [spanOf(details.reading), spanOf(split?.range)]
  const own: Range[] = []
  for (const range of where) {
    const same = scan.narrows && isTime(range.column) ? spanOfRange(range, precision) : undefined
    if (same) spans.push(...same)
    else own.push(range)
  }
  const span = overlap(spans)
  if (!span) return
  // The server takes a `*` in a tag's value for a wildcard, and then repeats or drops rows.
  const isLiteral = ({ oneOf }: Range): boolean =>
    server.options.sqlDialect === 'tree' || !oneOf!.some((value) => value.includes('*'))
  const devices = scan.narrows ? own.filter(namesDevices).filter(isLiteral) : []
  const isExact =
    scan.narrows &&
    devices.length === own.length &&
    new Set(devices.map(({ column }) => column)).size === devices.length &&
    (descendingBy === undefined || isTime(descendingBy))
  const given = [...request.columns, ...(descendingBy === undefined ? [] : [descendingBy])]
  const names = [...new Set([...given, ...own.map(({ column }) => column)])]
  const top = isExact && limit !== undefined && { limit, latestFirst: descendingBy !== undefined }
  const wanted: Wanted = { columns: names, span, devices, ...top }

  const columns = names.map((name) => columnOf(schema, name))
  const conditions = own.map((range): RowTest => {
    if (namesDevices(range)) return deviceTest(range)
    const condition = new Condition(range, columnOf(schema, range.column))
    return (values) => condition.rowTest(values)
  })
  const within = scan.narrows || (span.from ?? span.through) === undefined ? undefined : span
  for (const statement of await scan.statements(wanted)) {
    for await (const batch of statementRows(server, details, statement, columns, within)) {
      const tested = own.map(({ column }) => batch.columns[names.indexOf(column)]!)
      const tests = conditions.map((condition, i) => condition(tested[i]!))
      const rows = { ...batch, columns: given.map((name) => batch.columns[names.indexOf(name)]!) }
      // A row whose tested value could not be read may be one of those wanted, so it is kept, to be rejected.
      const isInDoubt = (row: number): boolean =>
        batch.unreadable?.has(row) === true && tested.some(({ outliers }) => outliers?.has(row))
      const passed = tests.length > 0 ? kept(rows, (row) => tests.every((test) => test(row)) || isInDoubt(row)) : rows
      if (passed.length > 0) yield passed
    }
  }
}

export async function* readRows(server: IotdbServer, scan: Scan, request: ReadRequest): AsyncGenerator<Batch> {
  const { limit = Infinity, descendingBy } = request
  if (limit === 0) return
  let left = limit
  let best: Batch | undefined
  for await (const batch of matchingRows(server, scan, request)) {
    if (descendingBy === undefined) {
      yield batch.length <= left ? batch : kept(batch, (row) => row < left)
      if ((left -= batch.length) <= 0) return
    } else {
      const top = topRows(batch, limit)
      const columns = best?.columns.map((column, i) => concatColumns([column, top.columns[i]!])) ?? top.columns
      best = topRows({ length: columns.at(-1)!.length, columns }, limit)
    }
  }
  if (best?.length) yield { length: best.length, columns: best.columns.slice(0, -1) }
}
