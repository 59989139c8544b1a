// Below which cursor a table's rows are neither read nor remembered. In a time series each device has its own floor.
import { rowsWhere, textColumn, viewOf, type DeviceHead, type TableMapping } from '@penstock/core'
import type { Cursor } from '../incremental/cursor.ts'
import { deviceBounds, deviceRows, groupDevices } from '../incremental/device-windows.ts'
import { positionOf } from '../incremental/position.ts'
import type { Feed } from '../run/feed.ts'
import type { SentWindow } from '../state/sent-windows.ts'
import { comparedAs, MARK_BYTES, Marker, type Marks } from './marks.ts'

type Saved = Pick<SentWindow, 'floor' | 'devices'>

export class Floors {
  readonly saved: Saved
  /** The columns that name a device, as marks know them. Empty where all rows have one floor. */
  readonly deviceColumns: readonly string[]
  private readonly cursor: Cursor
  private readonly mapping: TableMapping
  private byDevice: Map<string, number> | undefined

  constructor({ floor, devices }: Saved, cursor: Cursor, mapping: TableMapping) {
    const { series, columns } = mapping.source
    const names = (devices && series?.device) ?? []
    this.saved = { floor, devices: names.length > 0 ? devices : undefined }
    this.deviceColumns = names.map((name) => comparedAs(columns.find((column) => column.name === name)) ?? name)
    this.cursor = cursor
    this.mapping = mapping
  }

  position(text: string | undefined): number {
    return Number(positionOf(text, this.cursor.source.type) ?? -Infinity)
  }

  /** Each a lookback below its new bound. None goes down, since the rows below it are no longer remembered. */
  raisedTo(bound: string | undefined, heads: readonly DeviceHead[] | undefined): Floors {
    const raised = (old: string | undefined, latest: string | undefined): string | undefined => {
      const edge = latest === undefined ? undefined : this.cursor.windowBelow(latest)?.source.from
      return this.position(edge) > this.position(old) ? edge : old
    }
    const { floor, devices } = this.saved
    const own = Object.entries(deviceBounds(heads ?? [])).flatMap(([device, latest]) => {
      const text = raised(devices ? devices[device] : floor, latest)
      return text === undefined ? [] : [[device, text] as const]
    })
    const next = { floor: raised(floor, bound), devices: heads && { ...devices, ...Object.fromEntries(own) } }
    return new Floors(next, this.cursor, this.mapping)
  }

  /** Reads every row that is not below its floor. Devices share queries, so it may read some that are. */
  feed(heads: readonly DeviceHead[] | undefined): Pick<Feed, 'where' | 'windows'> {
    const { floor, devices } = this.saved
    if (floor === undefined) return {}
    if (!heads || !devices) return { where: [{ column: this.cursor.source.name, from: floor, orNull: true }] }
    return { windows: groupDevices(heads, devices, floor, this.cursor).map((group) => deviceRows(group, this.mapping)) }
  }

  /** The rows whose cursor is NULL or not below their floor. Positions are rounded, which can only add rows. */
  rowsAbove(marks: Marks): number[] {
    const { length, columns } = marks.batch
    const positions = viewOf(columns[0]!.data)
    const common = this.position(this.saved.floor)
    const devices = this.deviceColumns.length > 0 ? this.devicesOf(marks) : undefined
    const floorOf = (row: number): number => (devices ? (this.deviceFloors().get(devices[row]!) ?? -Infinity) : common)
    return rowsWhere(length, (row) => positions.getFloat64(row * MARK_BYTES, true) >= floorOf(row))
  }

  private devicesOf({ parts, batch }: Marks): string[] {
    const digests = this.deviceColumns.flatMap((name) => {
      const place = parts.findLastIndex((part) => part.length === 1 && part[0] === name)
      return place < 0 ? [] : [viewOf(batch.columns[place + 1]!.data)]
    })
    return Array.from({ length: batch.length }, (_, row) =>
      digests.map((view) => view.getBigInt64(row * MARK_BYTES)).join(),
    )
  }

  private deviceFloors(): Map<string, number> {
    if (this.byDevice) return this.byDevice
    const saved = Object.entries(this.saved.devices ?? {})
    const devices = saved.map(([device]) => JSON.parse(device) as DeviceHead['device'])
    const columns = this.deviceColumns.map((_, i) => textColumn(devices.map((device) => device[i] ?? null)))
    const marker = new Marker({ length: saved.length, columns }, this.deviceColumns, undefined)
    const keys = this.devicesOf(marker.marks(this.deviceColumns.map((name) => [name])))
    return (this.byDevice = new Map(saved.map(([, floor], i) => [keys[i]!, this.position(floor)])))
  }
}
