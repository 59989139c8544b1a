// Cuts points into calls that fit a frame: a tablet for each device in the tree model, one for each table otherwise.
import { formatCount, PenstockError, say, type Batch, type Column } from '@penstock/core'
import { toStored } from '@penstock/formats/series/stored'
import { DATA_TYPES } from '@penstock/formats/series/types'
import type { Devices } from '@penstock/formats/series/devices'
import { binary, bool, byte, i32, list, text, type Encoded, type Fields } from '../../thrift/encode.ts'
import type { Node } from '../status.ts'
import { quoteNode } from '../text.ts'
import type { Layout } from './layout.ts'
import type { Points } from './points.ts'
import { slotBytes, TabletEncoder, TIME_BYTES } from './tablets.ts'

const CATEGORIES = { TAG: 0, FIELD: 1, ATTRIBUTE: 2 } as const
/** A call's name and field heads, or a tablet's lengths. */
const HEAD_BYTES = 128
/** The server creates the series of all a call's new devices in one step. */
const MOST_TABLETS = 1_000

export interface Call {
  readonly method: 'insertTablet' | 'insertTablets'
  readonly fields: Fields
  readonly leader: Node | undefined
  /** The device's number for one of the parts of the answer, which are tablets or, in the table model, rows. */
  readonly deviceOf: (part: number) => number | undefined
  /** Its device's path, or its table. */
  readonly nameOf: (part: number) => string
}

export interface CallLimits {
  readonly frameBytes: number
  /** A call ends once it has this many. */
  readonly wantedBytes: number
}

/** Each stretch of `rows` that is of one device. */
function runsOf(rows: Int32Array, devices: Int32Array): Int32Array[] {
  const runs: Int32Array[] = []
  for (let [start, i] = [0, 1]; start < rows.length; i++) {
    if (i < rows.length && devices[rows[i]!] === devices[rows[start]!]) continue
    runs.push(rows.subarray(start, i))
    start = i
  }
  return runs
}

export class CallMaker {
  private readonly layout: Layout
  private readonly numbering: Devices
  private readonly limits: CallLimits
  private readonly isTree: boolean
  private readonly names: Encoded
  private readonly types: Encoded
  /** Of a tablet, whatever its rows, but for its own name. */
  private readonly tabletBytes: number

  constructor(layout: Layout, numbering: Devices, limits: CallLimits) {
    const { details, sent } = layout
    this.layout = layout
    this.numbering = numbering
    this.limits = limits
    this.isTree = details.model === 'tree'
    const names = sent.map(({ name }) => (this.isTree ? quoteNode(name) : name))
    this.names = list('binary', names.map(text))
    this.types = list(
      'i32',
      sent.map(({ dataType }) => i32(DATA_TYPES[dataType])),
    )
    this.tabletBytes = names.reduce((sum, name) => sum + Buffer.byteLength(name) + 12, HEAD_BYTES)
  }

  /** The device's path, or its table. */
  nameOf(device: number): string {
    const { details, namer } = this.layout
    const name = namer === undefined ? undefined : this.numbering.tags[device]![0]!
    if (details.model === 'table') return name ?? details.tables![0]!
    return name === undefined ? details.devices : `${details.parent}.${quoteNode(name)}`
  }

  /** Fails as `rejected`, before anything of the batch is sent. */
  checkRowSizes({ length, columns }: Batch): void {
    const { details } = this.layout
    const place = details.model === 'tree' ? details.devices : (details.tables?.[0] ?? '')
    const room = this.limits.frameBytes - HEAD_BYTES - this.tabletBytes - Buffer.byteLength(place)
    const sizeOf = rowSizer(columns)
    for (let row = 0; row < length; row++) {
      if (sizeOf(row) <= room) continue
      const [size, most] = [sizeOf(row), this.limits.frameBytes].map(formatCount)
      throw new PenstockError(
        'rejected',
        say(
          `A row of ${size} bytes does not fit a Thrift frame of ${most}.`,
          `有一行数据为 ${size} 字节，超出了 Thrift 帧的上限 ${most} 字节。`,
        ),
        say(
          'Raise thriftMaxFrameSize and the server’s dn_thrift_max_frame_size, or raise the error limit.',
          '请调大 thriftMaxFrameSize 和服务器的 dn_thrift_max_frame_size，或提高错误行数上限。',
        ),
      )
    }
  }

  *calls(points: Points, leaderOf: (device: number) => Node | undefined): Generator<Call> {
    const { batch, devices, order } = points
    const columns = this.layout.sent.map(({ place }) => toStored(batch.columns[place]!))
    const byLeader = Map.groupBy(runsOf(order, devices), ([row]) => leaderOf(devices[row!]!))
    for (const [leader, led] of byLeader) {
      const groups = this.isTree ? [led] : Map.groupBy(led, ([row]) => this.nameOf(devices[row!]!)).values()
      for (const runs of groups) {
        for (const { pieces, bytes } of this.cut(runs, devices, rowSizer(columns))) {
          const encoder = new TabletEncoder(columns, points.times, bytes)
          yield {
            leader,
            ...(this.isTree ? this.treeCall(pieces, devices, encoder) : this.tableCall(pieces, devices, encoder)),
          }
        }
      }
    }
  }

  private *cut(
    runs: readonly Int32Array[],
    devices: Int32Array,
    sizeOf: (row: number) => number,
  ): Generator<{ pieces: Int32Array[]; bytes: number }> {
    const most = Math.min(this.limits.wantedBytes, this.limits.frameBytes) - HEAD_BYTES
    let [pieces, bytes]: [Int32Array[], number] = [[], 0]
    for (const run of runs) {
      const head = this.tabletBytes + Buffer.byteLength(this.nameOf(devices[run[0]!]!))
      for (let start = 0; start < run.length;) {
        let [end, size] = [start, bytes + (this.isTree || bytes === 0 ? head : 0)]
        // The first row always goes in, so that one larger than is wanted gets a call of its own.
        while (end < run.length && (size + sizeOf(run[end]!) <= most || (end === start && bytes === 0)))
          size += sizeOf(run[end++]!)
        if (end > start) pieces.push(run.subarray(start, end))
        ;[start, bytes] = [end, size]
        if (end === run.length && !(this.isTree && pieces.length >= MOST_TABLETS)) continue
        yield { pieces, bytes }
        ;[pieces, bytes] = [[], 0]
      }
    }
    if (pieces.length > 0) yield { pieces, bytes }
  }

  private treeCall(pieces: readonly Int32Array[], devices: Int32Array, encoder: TabletEncoder): Omit<Call, 'leader'> {
    const numbers = pieces.map(([row]) => devices[row!]!)
    const [paths, tablets] = [numbers.map((device) => this.nameOf(device)), pieces.map((rows) => encoder.encode(rows))]
    const fields = {
      2: list('binary', paths.map(text)),
      3: list(
        'list',
        pieces.map(() => this.names),
      ),
      4: list(
        'binary',
        tablets.map(({ values }) => binary(values)),
      ),
      5: list(
        'binary',
        tablets.map(({ times }) => binary(times)),
      ),
      6: list(
        'list',
        pieces.map(() => this.types),
      ),
      7: list(
        'i32',
        pieces.map(({ length }) => i32(length)),
      ),
      // New devices are aligned. One that exists stays as it is.
      8: bool(true),
    }
    return {
      method: 'insertTablets',
      fields,
      deviceOf: (part) => numbers[part],
      nameOf: (part) => paths[part] ?? paths[0]!,
    }
  }

  private tableCall(pieces: readonly Int32Array[], devices: Int32Array, encoder: TabletEncoder): Omit<Call, 'leader'> {
    const rows = new Int32Array(pieces.reduce((sum, { length }) => sum + length, 0))
    pieces.reduce((at, piece) => (rows.set(piece, at), at + piece.length), 0)
    const [table, { values, times }] = [this.nameOf(devices[rows[0]!]!), encoder.encode(rows)]
    const categories = list(
      'byte',
      this.layout.sent.map(({ category }) => byte(CATEGORIES[category])),
    )
    const tablet = {
      2: text(table),
      3: this.names,
      4: binary(values),
      5: binary(times),
      6: this.types,
      7: i32(rows.length),
    }
    const fields = { ...tablet, 8: bool(true), 9: bool(true), 10: categories }
    return { method: 'insertTablet', fields, deviceOf: (part) => devices[rows[part]!], nameOf: () => table }
  }
}

/** At most what a row takes in a tablet, its bits in the bitmaps included. */
function rowSizer(columns: readonly Column[]): (row: number) => number {
  const fixed = columns.reduce((sum, column) => sum + slotBytes(column), TIME_BYTES + Math.ceil(columns.length / 8))
  const varying = columns.map(({ offsets }) => offsets).filter(({ length }) => length > 0)
  return (row) => {
    let size = fixed
    for (const offsets of varying) size += offsets[row + 1]! - offsets[row]!
    return size
  }
}
