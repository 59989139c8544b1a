// A tablet's times and values, straight from columns. Everything is big-endian.
import { bitAt, copyBytes, viewOf, widthOf, type Column } from '@penstock/core'

export const TIME_BYTES = 8

/** What a row takes beside the bytes of its texts and blobs. */
export function slotBytes({ type }: Column): number {
  return type.kind === 'boolean' ? 1 : widthOf(type) || 4
}

/** The server reads one byte more than the bits need when they fill their last one. */
function bitmapBytes(rows: number): number {
  return (rows >> 3) + 1
}

export interface Tablet {
  readonly times: Uint8Array
  readonly values: Uint8Array
}

/** Writes the tablets of one call into one buffer. */
export class TabletEncoder {
  private readonly bytes: Uint8Array
  private readonly to: DataView
  private readonly columns: readonly Column[]
  private readonly views: readonly DataView[]
  private readonly times: Int32Array
  private at = 0

  /** `columns` are in their stored forms. */
  constructor(columns: readonly Column[], times: Int32Array, mostBytes: number) {
    this.bytes = new Uint8Array(mostBytes)
    this.to = viewOf(this.bytes)
    this.columns = columns
    this.views = columns.map(({ data }) => viewOf(data))
    this.times = times
  }

  encode(rows: Int32Array): Tablet {
    const start = this.at
    this.putTimes(rows)
    const middle = this.at
    for (const [i, column] of this.columns.entries()) {
      const width = widthOf(column.type)
      if (width === 8) this.put64(this.views[i]!, rows)
      else if (width === 4) this.put32(this.views[i]!, rows)
      else if (column.type.kind === 'boolean') this.putBooleans(column.data, rows)
      else this.putBytes(this.views[i]!, column.offsets, rows)
    }
    if (this.columns.some(({ validity }) => validity))
      for (const { validity } of this.columns) this.putNulls(validity, rows)
    return { times: this.bytes.subarray(start, middle), values: this.bytes.subarray(middle, this.at) }
  }

  private putTimes(rows: Int32Array): void {
    const { to, times, at } = this
    for (let i = 0; i < rows.length; i++) {
      to.setInt32(at + i * 8, times[2 * rows[i]! + 1]!)
      to.setInt32(at + i * 8 + 4, times[2 * rows[i]!]!)
    }
    this.at += rows.length * 8
  }

  private put64(from: DataView, rows: Int32Array): void {
    const { to, at } = this
    for (let i = 0; i < rows.length; i++) to.setBigInt64(at + i * 8, from.getBigInt64(rows[i]! * 8, true))
    this.at += rows.length * 8
  }

  private put32(from: DataView, rows: Int32Array): void {
    const { to, at } = this
    for (let i = 0; i < rows.length; i++) to.setInt32(at + i * 4, from.getInt32(rows[i]! * 4, true))
    this.at += rows.length * 4
  }

  private putBooleans(bits: Uint8Array, rows: Int32Array): void {
    const { bytes, at } = this
    for (let i = 0; i < rows.length; i++) bytes[at + i] = bitAt(bits, rows[i]!) ? 1 : 0
    this.at += rows.length
  }

  private putBytes(from: DataView, offsets: Int32Array, rows: Int32Array): void {
    const { to } = this
    let { at } = this
    for (let i = 0; i < rows.length; i++) {
      const start = offsets[rows[i]!]!
      const length = offsets[rows[i]! + 1]! - start
      to.setInt32(at, length)
      copyBytes(from, start, to, at + 4, length)
      at += 4 + length
    }
    this.at = at
  }

  /** A flag, and after a set one a bit for each row, set where it is NULL. */
  private putNulls(validity: Uint8Array | undefined, rows: Int32Array): void {
    const { bytes } = this
    const flag = this.at++
    for (let i = 0; validity && i < rows.length; i++) {
      if (bitAt(validity, rows[i]!)) continue
      bytes[flag] = 1
      bytes[flag + 1 + (i >> 3)]! |= 1 << (i & 7)
    }
    if (bytes[flag] === 1) this.at += bitmapBytes(rows.length)
  }
}
