import { isPresent, type Column } from '../batch/column.ts'
import type { ValueLimits } from '../schema.ts'
import type { Conversion } from './misfit.ts'

/** Reports the text, bytes and bits that are too long or too short for the column's type. */
export function checkLengths(column: Column, limits: ValueLimits, how: Conversion): void {
  const { type, data, offsets, validity } = column
  const most = ('length' in type ? type.length : undefined) ?? Infinity
  const maxBytes = Math.min(limits.maxBytes ?? Infinity, type.kind === 'text' ? Infinity : most)
  const least = type.kind !== 'text' && 'fixed' in type && type.fixed ? most : 0
  if (most === Infinity && maxBytes === Infinity) return
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row + 1]!
    let size = end - offsets[row]!
    if (size < least && isPresent(validity, row)) how.misfit(row, 'too-short')
    if (size > maxBytes) how.misfit(row, 'too-long')
    if (size <= most) continue
    for (let at = offsets[row]!; at < end; at++) if ((data[at]! & 0xc0) === 0x80) size--
    if (size > most) how.misfit(row, 'too-long')
  }
}
