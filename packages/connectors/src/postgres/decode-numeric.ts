// The binary form of `numeric` to columns.
import { fixedColumn, gatherBytes, Magnitude, newCells, viewOf, withOutliers, writeDigits } from '@penstock/core'
import type { Cells, Column, DecimalType, LogicalType } from '@penstock/core'
import { changedWhileReading } from '../sql/server-errors.ts'
import { NUMERIC_HEADER, NUMERIC_NEGATIVE, NUMERIC_SPECIALS, POWERS_OF_TEN } from './wire.ts'

const magnitude = new Magnitude()

export function decodeDecimals(cells: Cells, type: DecimalType, name: string): Column {
  const { view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  const outliers = new Map<number, string>()
  const wholeGroups = type.scale >> 2
  const spareDigits = type.scale & 3
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const start = starts[row]!
    const sign = view.getUint16(start + 4)
    if (sign > NUMERIC_NEGATIVE) {
      outliers.set(row, NUMERIC_SPECIALS.get(sign) ?? 'NaN')
      continue
    }
    if (view.getInt16(start + 6) > type.scale) throw changedWhileReading(name)
    const digits = view.getInt16(start)
    const last = view.getInt16(start + 2) + wholeGroups
    magnitude.reset(sign === NUMERIC_NEGATIVE, 0)
    for (let i = 0; i <= last; i++)
      magnitude.append(10_000, i < digits ? view.getInt16(start + NUMERIC_HEADER + 2 * i) : 0)
    if (spareDigits > 0) {
      const group = last + 1 >= 0 && last + 1 < digits ? view.getInt16(start + NUMERIC_HEADER + 2 * (last + 1)) : 0
      magnitude.append(POWERS_OF_TEN[spareDigits]!, (group / POWERS_OF_TEN[4 - spareDigits]!) | 0)
    }
    magnitude.store(to, row * 16, 16)
  }
  return withOutliers(column, outliers)
}

/** To plain decimal text. */
export function decodeNumerics(cells: Cells, type: LogicalType): Column {
  const { view, count, starts, lengths } = cells
  const outliers = new Map<number, string>()
  let most = 0
  for (let row = 0; row < count; row++) {
    if (lengths[row]! > 0)
      most += 4 * Math.max(view.getInt16(starts[row]! + 2), 0) + view.getInt16(starts[row]! + 6) + 12
  }
  const text = newCells(new Uint8Array(most), count)
  const out = text.bytes
  let at = 0
  for (let row = 0; row < count; row++) {
    const start = starts[row]!
    const sign = lengths[row]! < 0 ? undefined : view.getUint16(start + 4)
    if (sign === undefined || sign > NUMERIC_NEGATIVE) {
      if (sign !== undefined) outliers.set(row, NUMERIC_SPECIALS.get(sign) ?? 'NaN')
      text.lengths[row] = -1
      continue
    }
    const [digits, weight, scale] = [view.getUint16(start), view.getInt16(start + 2), view.getInt16(start + 6)]
    let first = ++at
    let point = at
    for (let power = Math.max(weight, 0); power >= -Math.ceil(scale / 4); power--) {
      const i = weight - power
      at = writeDigits(out, at, i >= 0 && i < digits ? view.getInt16(start + NUMERIC_HEADER + 2 * i) : 0, 4)
      if (power === 0) out[(point = at++)] = 0x2e
    }
    while (first < point - 1 && out[first] === 0x30) first++
    if (sign === NUMERIC_NEGATIVE) out[--first] = 0x2d
    text.starts[row] = first
    text.lengths[row] = (scale > 0 ? point + 1 + scale : point) - first
  }
  return withOutliers(gatherBytes(text, type), outliers)
}
