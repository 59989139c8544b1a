// Sorts a table's rows, then writes each device's as chunk groups of pages.
import { formatCount, makeColumn, say, TICKS, type Batch, type ColumnSchema, type Column } from '@penstock/core'
import { compressionOf } from '../columnar/settings.ts'
import { sliceRows } from '../columnar/rows.ts'
import { compress } from '../compression.ts'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import { Devices } from '../series/devices.ts'
import { storedType, toStored } from '../series/stored.ts'
import { DATA_TYPES } from '../series/types.ts'
import { encodingOf, timePage, valuePage, type Page } from './encode.ts'
import { ALIGNED, ByteWriter, COMPRESSION, ENCODING, MAGIC, MARKER, VECTOR, VERSION } from './layout.ts'
import { devicesOf, PointSorter, type Points } from './sorter.ts'
import { joinStatistics, writeStatistics } from './statistics.ts'
import { seriesTable, type SeriesTable, type TableColumn } from './table.ts'
import {
  compareDevices,
  deviceSeries,
  indexBytes,
  seriesOrder,
  type Chunk,
  type DeviceId,
  type DeviceSeries,
} from './write-index.ts'

const PAGE_POINTS = 10_000
const CHUNK_GROUP_BYTES = 16 << 20
const DEVICE_NUMBER = { kind: 'int', bits: 32 } as const

interface StoredPage extends Page {
  readonly rawSize: number
}

/** The pages of some rows of one device: the times', then each field's. */
interface PageRow {
  readonly device: number
  readonly pages: readonly StoredPage[]
}

export class TsFileWriter implements FileWriter {
  private readonly table: SeriesTable
  private readonly output: Output
  private readonly notice: WriteSettings['notice']
  private readonly compression: keyof typeof COMPRESSION
  private readonly devices = new Devices()
  private readonly sorter: PointSorter
  private readonly series: ReturnType<typeof seriesOrder>
  private readonly out = new ByteWriter()
  private readonly head = new ByteWriter()
  private readonly written: DeviceSeries[] = []
  private sent = 0
  private sending = Promise.resolve()
  /** Of the device that is being written. */
  private group: PageRow[] = []
  private groupBytes = 0
  private chunks: Chunk[][] = []

  constructor(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings) {
    this.table = seriesTable(columns, settings)
    this.output = output
    this.notice = settings.notice
    this.compression = compressionOf('tsfile', settings)
    this.series = seriesOrder(this.table)
    this.sorter = new PointSorter([
      DEVICE_NUMBER,
      TICKS,
      ...this.table.fields.map(({ place }) => storedType(columns[place]!.type)),
    ])
  }

  get bufferedBytes(): number {
    return this.sorter.bufferedBytes
  }

  /** Rows that fell on an earlier one's point. It is complete after `end`. */
  get merged(): number {
    return this.sorter.merged
  }

  async write({ length, columns }: Batch): Promise<void> {
    if (length === 0) return
    const { time, tags, fields } = this.table
    const numbers = this.devices.numbersOf(
      length,
      tags.map(({ place }) => columns[place]!),
    )
    const devices = makeColumn({ type: DEVICE_NUMBER, length, data: new Uint8Array(numbers.buffer) })
    const values = [time, ...fields.map(({ place }) => place)].map((place) => toStored(columns[place]!))
    this.sorter.add({ length, columns: [devices, ...values] })
    if (this.sorter.isFull) await this.flush()
  }

  flush(): Promise<void> {
    return this.sorter.flush()
  }

  async end(): Promise<void> {
    this.out.append(MAGIC)
    this.out.byte(VERSION)
    // One slice is compressed while the next is sorted out and encoded.
    let compressing: Promise<PageRow[]> = Promise.resolve([])
    for await (const points of this.sorter.sorted()) {
      const next = Promise.all(this.pageRows(points))
      await this.addPages(await compressing)
      compressing = next
    }
    await this.addPages(await compressing)
    this.endDevice()
    await this.send()
    await this.sending
    this.written.sort((a, b) => compareDevices(a.id, b.id))
    for (const bytes of indexBytes(this.table, this.written, this.sent, COMPRESSION[this.compression]))
      await this.output(bytes)
    this.giveNotices()
  }

  private *pageRows(points: Points): Generator<Promise<PageRow>> {
    const devices = devicesOf(points)
    for (let start = 0, end = 0; start < points.length; start = end) {
      const device = devices[start]!
      while (end < points.length && end - start < PAGE_POINTS && devices[end] === device) end++
      const [, times, ...values] = sliceRows(points, start, end).columns as [Column, Column, ...Column[]]
      const pages = [
        timePage(times),
        ...this.table.fields.map(({ dataType }, i) => valuePage(values[i]!, dataType, times)),
      ]
      yield Promise.all(pages.map((page) => this.compressed(page))).then((stored) => ({ device, pages: stored }))
    }
  }

  private async compressed({ body, statistics }: Page): Promise<StoredPage> {
    const { compression } = this
    return {
      statistics,
      rawSize: body?.length ?? 0,
      body: body && (compression === 'none' ? body : await compress(compression, body)),
    }
  }

  private async addPages(rows: readonly PageRow[]): Promise<void> {
    for (const row of rows) {
      if (row.device !== this.group[0]?.device) this.endDevice()
      else if (this.groupBytes > CHUNK_GROUP_BYTES) this.endGroup()
      this.group.push(row)
      for (const { body } of row.pages) this.groupBytes += body?.length ?? 0
    }
    await this.send()
  }

  private idOf({ device }: PageRow): DeviceId {
    return [this.table.name, ...this.devices.tags[device]!]
  }

  private endDevice(): void {
    const [first] = this.group
    if (!first) return
    this.endGroup()
    this.written.push(deviceSeries(this.idOf(first), this.series, this.chunks))
    this.chunks = []
  }

  private endGroup(): void {
    const { group, out } = this
    out.byte(MARKER.chunkGroup)
    out.deviceId(this.idOf(group[0]!))
    for (const [i, field] of [undefined, ...this.table.fields].entries())
      (this.chunks[i] ??= []).push(
        this.chunk(
          group.map(({ pages }) => pages[i]!),
          field,
        ),
      )
    this.group = []
    this.groupBytes = 0
  }

  /** A column with no value still gets one, or readers put later values on the wrong rows. */
  private chunk(all: readonly StoredPage[], field: TableColumn | undefined): Chunk {
    const { out, head } = this
    const offset = this.sent + out.length
    const statistics = all.map((page) => page.statistics).reduce(joinStatistics)
    const pages = statistics.count === 0 ? [] : all
    const parts = pages.flatMap(({ rawSize, body, statistics: own }) => {
      head.varint(rawSize)
      if (!body) return [head.take()]
      head.varint(body.length)
      if (pages.length > 1) writeStatistics(head, own, field?.dataType)
      return [head.take(), body]
    })
    out.byte((field ? ALIGNED.value : ALIGNED.time) + (pages.length > 1 ? MARKER.manyPages : MARKER.onePage))
    out.text(field?.name ?? '')
    out.varint(parts.reduce((sum, part) => sum + part.length, 0))
    out.byte(field ? DATA_TYPES[field.dataType] : VECTOR)
    out.byte(COMPRESSION[this.compression])
    out.byte(field ? encodingOf(field.dataType) : ENCODING.delta)
    for (const part of parts) out.append(part)
    return { offset, statistics }
  }

  /** The bytes go out while the next are encoded, and a failure shows at the next call. */
  private async send(): Promise<void> {
    await this.sending
    this.sent += this.out.length
    if (this.out.length > 0) this.sending = this.output(this.out.take())
    this.sending.catch(() => {})
  }

  private giveNotices(): void {
    const count = formatCount(this.sorter.merged)
    if (this.sorter.merged > 0) {
      this.notice?.(
        say(
          `Rows with the tags and time of an earlier row: ${count}. Each was merged into it, and the last value that is not NULL was kept.`,
          `有 ${count} 行的标签和时间与之前的行相同，已合并为同一个数据点，并保留最后一个非 NULL 值。`,
        ),
      )
    }
    const names = [...this.devices.tags.flat(), ...this.series.map(({ name }) => name)].join('')
    if (/[\u{10000}-\u{10ffff}]/u.test(names) && /[\ue000-\uffff]/u.test(names)) {
      this.notice?.(
        say(
          'Its names mix emoji with full-width signs, which readers sort differently: the C++ and Python readers may miss some devices.',
          '名称中同时含有表情符号和全角符号，各读取库对其排序不同：C++ 和 Python 读取库可能找不到部分设备。',
        ),
      )
    }
  }
}
