import { isPresent, makeColumn, PenstockError, rowTexts, say, textsOf, TICKS, TimeZone } from '@penstock/core'
import type {
  Batch,
  DeviceHead,
  LogicalType,
  OpenRelation,
  ReadRequest,
  Relation,
  Source,
  Split,
  SplitRequest,
  TableSchema,
} from '@penstock/core'
import { TIME_DIGITS } from '@penstock/formats/series/types'
import { columnOf } from '../sql/select.ts'
import { Converter } from './convert.ts'
import type { Details } from './details.ts'
import { overlaps } from './overlap.ts'
import { shapeOf } from './query-shape.ts'
import { readRows } from './rows.ts'
import type { Extent, Scan } from './scan.ts'
import type { IotdbServer } from './server.ts'
import { ascending, overlap, spanOf, splitSpan, ticksAround, type Span } from './spans.ts'
import { TableQueryScan, TableScan } from './table-scan.ts'
import { DeviceScan, TreeQueryScan } from './tree-scan.ts'

const MOST_MILLISECONDS = 10n ** 14n

type Head = Pick<Extent, 'device' | 'greatest'>

const detailsOf = ({ schema }: Relation): Details => schema.details as Details

/** Keeps one for each device. */
function addHead(heads: Map<string, Head>, head: Head): void {
  const key = JSON.stringify(head.device)
  const known = heads.get(key)?.greatest
  if (known === undefined || (head.greatest ?? known) > known) heads.set(key, head)
}

export class IotdbSource implements Source {
  private readonly server: IotdbServer
  /** The engine asks for a table's size and then for its splits. Both are only guides, so one look serves. */
  private readonly sizes = new WeakMap<object, readonly Extent[]>()

  constructor(server: IotdbServer) {
    this.server = server
  }

  async estimateRows(relation: Relation): Promise<number | undefined> {
    if (!this.canSplit(relation)) return undefined
    return (await this.sizeOf(relation)).reduce((sum, { rows }) => sum + rows, 0)
  }

  async open(relation: Relation, request: SplitRequest): Promise<OpenRelation> {
    return { splits: await this.splitsOf(relation, request), stable: true, close: () => Promise.resolve() }
  }

  async *read(request: ReadRequest): AsyncGenerator<Batch> {
    yield* readRows(this.server, this.scanOf(request.relation), request)
  }

  /** A column of plain counts has no clock to the engine, so the future is left out of it here. */
  async latestByDevice(relation: Relation, through: string | undefined): Promise<DeviceHead[]> {
    const { precision } = await this.server.facts()
    const time = columnOf(relation.schema, relation.schema.series!.time)
    const zone = this.server.options.zoneId ?? 'UTC'
    const given = through === undefined ? undefined : ticksAround(through, precision, zone)?.[0]
    const end = given ?? (time.type.kind === 'int' ? await this.ticksNow() : undefined)
    const heads = [...(await this.headsOf(relation, end)).values()]
    const texts = await this.timeTexts(
      heads.map(({ greatest }) => greatest ?? 0n),
      time.type,
    )
    return heads.map(({ device, greatest }, i) => ({ device, latest: greatest === undefined ? undefined : texts[i] }))
  }

  overlaps(relation: Relation, columns: readonly string[], target: TableSchema): boolean {
    return overlaps(this.server.options, relation, columns, target)
  }

  async now(): Promise<{ instant: string; wallClock: string }> {
    const ticks = [await this.ticksNow()]
    const [instant] = await this.timeTexts(ticks, { kind: 'instant', precision: 9 })
    const [wallClock] = await this.timeTexts(ticks, { kind: 'timestamp', precision: 9 })
    return { instant: instant!, wallClock: wallClock! }
  }

  private async ticksNow(): Promise<bigint> {
    const { precision } = await this.server.facts()
    const given = BigInt((await this.server.rows('show current_timestamp'))[0]![0]!)
    // Version 2.0 answers in milliseconds, whatever its precision.
    return given < MOST_MILLISECONDS ? given * 10n ** BigInt(TIME_DIGITS[precision] - TIME_DIGITS.ms) : given
  }

  /** Undefined for one that the type cannot hold. */
  private async timeTexts(ticks: readonly bigint[], type: LogicalType): Promise<(string | undefined)[]> {
    const { precision } = await this.server.facts()
    const stored = makeColumn({
      type: TICKS,
      length: ticks.length,
      data: new Uint8Array(BigInt64Array.from(ticks).buffer),
    })
    const converter = new Converter(precision, new TimeZone(this.server.options.zoneId ?? 'UTC'))
    const times = converter.convert(stored, 'TIMESTAMP', { name: '', type, nativeType: '', nullable: false })
    return textsOf(times).map((text, row) => (isPresent(times.validity, row) ? text! : undefined))
  }

  private scanOf(relation: Relation): Scan {
    const { server } = this
    const details = detailsOf(relation)
    if (details.model === 'tree') return new DeviceScan(server, relation, details)
    if (details.model === 'table') return new TableScan(server, relation, details)
    const { sqlDialect } = server.options
    const shape = shapeOf(relation.query!, sqlDialect)
    return new (sqlDialect === 'tree' ? TreeQueryScan : TableQueryScan)(server, relation, details, shape)
  }

  private canSplit(relation: Relation): boolean {
    const { query } = relation
    return this.scanOf(relation).narrows && !(query && shapeOf(query, this.server.options.sqlDialect).order)
  }

  private async sizeOf(relation: Relation): Promise<readonly Extent[]> {
    const { schema, filter } = relation
    const known = filter ? undefined : this.sizes.get(schema)
    const size = known ?? (await this.scanOf(relation).extents(spanOf(detailsOf(relation).reading), 'size'))
    if (!filter) this.sizes.set(schema, size)
    return size
  }

  private async splitsOf(relation: Relation, { count, column, earlier }: SplitRequest): Promise<readonly Split[]> {
    const { time = 'time', reading } = detailsOf(relation)
    const { name } = relation.schema
    if (column !== undefined && column !== time) {
      throw new PenstockError(
        'invalid',
        say(
          `"${name}" can be split only by its time, not by "${column}".`,
          `“${name}”只能按时间切分，不能按“${column}”切分。`,
        ),
        say('Leave the split column out.', '请不要指定切分字段。'),
      )
    }
    if (count <= 1) return [{}]
    if (!this.canSplit(relation)) {
      this.server.context.notice(
        say(
          `"${name}" is read in one piece, since splitting its query could change the result.`,
          `切分“${name}”的查询可能改变结果，因此将整体读取。`,
        ),
      )
      return [{}]
    }
    if (earlier?.length) return earlier
    const { from, through } = spanOf(reading)
    const size = from === undefined || through === undefined ? await this.sizeOf(relation) : []
    const times = size.flatMap(({ least, greatest }) => (least === undefined ? [] : [least, greatest!])).sort(ascending)
    const [least, greatest] = [from ?? times[0], through ?? times.at(-1)]
    const spans = least === undefined || greatest === undefined ? [] : splitSpan(least, greatest, count)
    if (spans.length <= 1) return [{}]
    return spans.map((span) => ({
      range: { column: time, from: span.from?.toString(), through: span.through?.toString() },
    }))
  }

  /** Devices are asked for with no end, or one that has only later points would go unseen. */
  private async headsOf(relation: Relation, end: bigint | undefined): Promise<Map<string, Head>> {
    const scan = this.scanOf(relation)
    const bounds = spanOf(detailsOf(relation).reading)
    const isPast = ({ greatest }: Head): boolean => greatest === undefined || end === undefined || greatest <= end
    const heads = new Map<string, Head>()
    let hasLater = false
    for await (const head of scan.narrows ? await scan.extents(bounds, 'latest') : this.eachPoint(relation)) {
      addHead(heads, isPast(head) ? head : { device: head.device })
      hasLater ||= !isPast(head)
    }
    const past: Span | undefined = hasLater && scan.narrows ? overlap([bounds, { through: end }]) : undefined
    for (const head of past ? await scan.extents(past, 'latest') : []) addHead(heads, head)
    return heads
  }

  /** For a query that must run as it is. */
  private async *eachPoint(relation: Relation): AsyncGenerator<Head> {
    const { time, device } = relation.schema.series!
    const columns = relation.schema.columns.map((column) =>
      column.name === time ? { ...column, type: TICKS } : column,
    )
    const counted = { ...relation, schema: { ...relation.schema, columns } }
    for await (const batch of this.read({ relation: counted, columns: [time, ...device] }))
      for (const [ticks, ...values] of rowTexts(batch))
        yield { device: values, greatest: ticks ? BigInt(ticks) : undefined }
  }
}
