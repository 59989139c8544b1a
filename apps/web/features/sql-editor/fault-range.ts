import type { Place } from '@penstock/core'

/** What to underline: all of the text for a fault with no place, and its last word for one at its end. */
export function faultRange(text: string, { offset, length }: Partial<Place> = {}): { from: number; to: number } {
  const end = text.trimEnd().length
  if (offset === undefined) return { from: end - text.trim().length, to: end }
  if (offset >= end) return { from: Math.max(0, text.slice(0, end).search(/\S+$/)), to: end }
  const word = /^[\p{L}\d_]+/u.exec(text.slice(offset))?.[0].length ?? 1
  return { from: offset, to: Math.min(end, offset + (length || word)) }
}
