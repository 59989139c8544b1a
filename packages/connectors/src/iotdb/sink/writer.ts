// One task's rows, from batches to acknowledged tablets.
import { formatCount, isPresent, listNames, say } from '@penstock/core'
import type { Batch, Receipt, Source, TableLoad, TaskWriter } from '@penstock/core'
import { Devices } from '@penstock/formats/series/devices'
import type { IotdbServer } from '../server.ts'
import type { ServerFacts } from '../session.ts'
import { CallMaker } from './calls.ts'
import { checkRemovable, deletePoints } from './delete.ts'
import { gathered } from './gather.ts'
import { layoutOf, type Layout } from './layout.ts'
import { sinkOptionsOf, type SinkOptions } from './options.ts'
import { countingClock, latestOnly, merged, pointsOf, withoutEmpty, type Clock, type Points } from './points.ts'
import { ReadBack } from './read-back.ts'
import { MOST_SEEN_POINTS, SeenPoints } from './seen-points.ts'
import { Sender } from './sender.ts'
import { readyTable } from './tables.ts'

const CALL_BYTES = 2 * 2 ** 20
/** For a server that does not say; its default is larger. */
const FRAME_BYTES = 32 * 2 ** 20
const CALLS_IN_FLIGHT = 3

/** `TableLoad.note` where times are generated. */
export interface TimesNote {
  readonly start: string
  /** Of the attempt that chose it. */
  readonly fence: number
}

/** What the tasks of one attempt at a load have in common. */
export class LoadState {
  readonly numbering = new Devices()
  readonly seen = new SeenPoints()
  readonly senders = new Set<Sender>()
  saidUnsure = false
  readonly isIntact: () => boolean

  constructor(isIntact = (): boolean => true) {
    this.isIntact = isIntact
  }
}

function mayRepeatPoints({ time, device, columns, details }: Layout, { uniqueOn = [] }: TableLoad): boolean {
  if (time === undefined) return false
  // Names of tables that differ only by case are one table.
  const key = [time, ...device]
    .map((place) => columns[place])
    .filter((name) => details.model === 'tree' || name !== details.table)
  return !uniqueOn.some((unique) => unique.every((name) => key.includes(name)))
}

export class IotdbWriter implements TaskWriter {
  private readonly server: IotdbServer
  private readonly load: TableLoad
  private readonly state: LoadState
  private readonly options: SinkOptions
  private readonly layout: Layout
  private readonly maker: CallMaker
  private readonly sender: Sender
  private readonly readBack: ReadBack
  private readonly clock: Clock | undefined
  private readonly seen: SeenPoints | undefined
  /** A row takes the place of its point, NULLs and all. */
  private readonly replaces: boolean
  /** The place of the column that says which of a point's rows is the latest. */
  private readonly latestBy: number | undefined
  private readonly readyTables = new Set<string>()
  private readonly doomed: { readonly layout: Layout; readonly batch: Batch }[] = []
  private readonly lost = { skipped: 0, merged: 0 }

  constructor(server: IotdbServer, source: Source, facts: ServerFacts, load: TableLoad, state: LoadState) {
    const [options, layout] = [sinkOptionsOf(load.options), layoutOf(load.target, load.columns)]
    const { details, sent } = layout
    const note = load.note as TimesNote | undefined
    this.server = server
    this.load = load
    this.state = state
    this.options = options
    this.layout = layout
    const frameBytes = Math.min(facts.maxFrameBytes ?? FRAME_BYTES, server.options.thriftMaxFrameSize ?? Infinity)
    const wantedBytes = options.batchSize === undefined ? CALL_BYTES : frameBytes
    this.maker = new CallMaker(layout, state.numbering, { frameBytes, wantedBytes })
    this.sender = new Sender(server, {
      connection: details.model === 'table' ? { ...server.options, database: details.database } : server.options,
      options,
      // The last value of an attribute wins, so calls must keep their order.
      mostInFlight: sent.some(({ category }) => category === 'ATTRIBUTE') ? 1 : CALLS_IN_FLIGHT,
      isIntact: state.isIntact,
    })
    state.senders.add(this.sender)
    this.readBack = new ReadBack(source, layout, state.numbering, facts.precision)
    this.clock = note && countingClock(BigInt(note.start))
    this.seen = mayRepeatPoints(layout, load) ? state.seen : undefined
    // An earlier attempt may have given the same times to other rows, if the source's order has changed.
    this.replaces =
      load.mode === 'upsert' || (load.mode === 'append' && note !== undefined && note.fence !== load.fence)
    const by = load.repeatedKeys?.latestBy
    this.latestBy = by === undefined || by === details.time ? undefined : load.columns.indexOf(by)
  }

  async write(batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<void> {
    for await (const batch of this.load.careful ? batches : gathered(batches, this.options))
      await this.writeBatch(batch)
    await this.sender.drain()
  }

  async remove(columns: readonly string[], batch: Batch): Promise<void> {
    const layout = layoutOf(this.load.target, columns)
    checkRemovable(layout, this.options)
    // A constant is written but not compared, and must go with its row.
    const fields = this.layout.fields
    this.doomed.push({ layout: { ...layout, fields, columns: [...columns, ...fields.map(({ name }) => name)] }, batch })
  }

  losses(): Pick<Receipt, 'skipped' | 'merged'> {
    return { skipped: this.lost.skipped || undefined, merged: this.lost.merged || undefined }
  }

  async finish(): Promise<void> {
    this.mentionUntouchedTables()
    for (const { layout, batch } of this.doomed.splice(0)) {
      const numbering = new Devices()
      await deletePoints(this.server, layout, numbering, pointsOf(batch, layout, numbering))
    }
  }

  async close(): Promise<void> {
    this.state.senders.delete(this.sender)
    await this.sender.close()
  }

  private async writeBatch(batch: Batch): Promise<void> {
    const { layout, load, seen, replaces } = this
    this.maker.checkRowSizes(batch)
    const all = pointsOf(batch, layout, this.state.numbering, this.clock)
    const filled = replaces ? all : withoutEmpty(all, layout)
    const distinct = replaces ? latestOnly(filled, this.latestBy) : merged(filled)
    const repeats = seen?.repeats(distinct) ?? new Set<number>()
    // A careful load writes the rows of a refused batch again, so these count only once they are in.
    if (!load.careful) seen?.add(distinct)
    if (repeats.size > 0 || seen?.isUnsure) await this.awaitEarlierRows()
    await this.readyTablesOf(distinct)
    const wanted = replaces ? await this.makeWay(distinct, repeats) : distinct
    const points = replaces ? withoutEmpty(wanted, layout) : wanted
    for (const call of this.maker.calls(points, this.sender.leaderOf)) await this.sender.send(call)
    if (load.careful) {
      await this.sender.drain()
      seen?.add(distinct)
    }
    this.lost.skipped += batch.length - filled.order.length + wanted.order.length - points.order.length
    this.lost.merged += filled.order.length - distinct.order.length + repeats.size
  }

  /** Nothing shows that such a table is this job's, so an overwrite leaves it. */
  private mentionUntouchedTables(): void {
    const { details } = this.layout
    if (this.load.mode !== 'overwrite' || details.model !== 'table' || details.table === undefined) return
    const list = listNames(details.tables?.filter((table) => !this.readyTables.has(table)) ?? [])
    if (list === '') return
    this.server.context.notice(
      say(
        `No row of "${this.load.table}" named these tables, so they keep what they had: ${list}.`,
        `“${this.load.table}”中没有数据行指向以下表，其原有数据保持不变：${list}。`,
      ),
    )
  }

  /** The later of two rows of one point must arrive last. */
  private async awaitEarlierRows(): Promise<void> {
    const { state, load } = this
    await Promise.all([...state.senders].map((sender) => sender.idle()))
    if (!state.seen.isUnsure || state.saidUnsure) return
    state.saidUnsure = true
    const most = formatCount(MOST_SEEN_POINTS)
    this.server.context.notice(
      say(
        `"${load.table}" gets over ${most} rows that are not in time order, so some that share a point may go uncounted.`,
        `写入“${load.table}”的数据超过 ${most} 行且未按时间排序，落在同一数据点的行可能未被全部统计。`,
      ),
    )
  }

  private async readyTablesOf({ devices, order }: Points): Promise<void> {
    const { details, sent } = this.layout
    if (details.model !== 'table' || details.table === undefined) return
    for (let i = 0; i < order.length; i++) {
      if (i > 0 && devices[order[i]!] === devices[order[i - 1]!]) continue
      const table = this.maker.nameOf(devices[order[i]!]!)
      if (this.readyTables.has(table)) continue
      await readyTable(this.server, details.database, table, sent, this.load)
      this.readyTables.add(table)
    }
  }

  /**
   * A NULL never clears a value, so a point that has one in its way is deleted. Deleting is slow, and reading is not,
   * so those points are looked up first. Gives the rows that are still to be written.
   */
  private async makeWay(points: Points, repeats: ReadonlySet<number>): Promise<Points> {
    const { layout, load, latestBy } = this
    const isUnsure = this.seen?.isUnsure === true
    const bitmaps = layout.fields.map(({ place }) => points.batch.columns[place]!.validity).filter(Boolean)
    const mayBeOlder = (row: number): boolean =>
      latestBy !== undefined && (load.repeatedKeys?.partial === true || isUnsure || repeats.has(row))
    const mayBeHeld = (row: number): boolean => !load.create || isUnsure || repeats.has(row)
    const suspects = points.order.filter(
      (row) => mayBeOlder(row) || (mayBeHeld(row) && bitmaps.some((bitmap) => !isPresent(bitmap, row))),
    )
    if (suspects.length === 0) return points
    const { shadowed, outdated } = await this.readBack.clashes(points, suspects, latestBy)
    const order = points.order.filter((row) => !(outdated.has(row) && mayBeOlder(row)))
    await deletePoints(this.server, layout, this.state.numbering, {
      ...points,
      order: order.filter((row) => shadowed.has(row)),
    })
    return { ...points, order }
  }
}
