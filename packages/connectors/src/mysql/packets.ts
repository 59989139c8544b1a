import type { RowProtocol, RowWindow } from '../sql/row-tap.ts'

const HEADER = 4
/** A payload of this length goes on in the next packet. */
const FULL_PACKET = 0xffffff
const ROW = 0x00
const END = 0xfe

/** Where the message that starts at `start` ends, or -1 if it is not all there yet. */
function messageEnd({ view, filled }: RowWindow, start: number): number {
  for (let at = start; at + HEADER <= filled;) {
    const length = view.getInt32(at, true) & FULL_PACKET
    at += HEADER + length
    if (length < FULL_PACKET) return at <= filled ? at : -1
  }
  return -1
}

/** Closes the gaps that later packets' headers leave in a row of 16 MB or more. */
function joinPackets(bytes: Buffer, start: number, end: number): void {
  let to = start + HEADER + FULL_PACKET
  for (let from = to + HEADER; from < end; from += FULL_PACKET + HEADER, to += FULL_PACKET) {
    bytes.copyWithin(to, from, Math.min(from + FULL_PACKET, end))
  }
}

/**
 * A result is a column count, column definitions, an end marker, rows, and another end marker or an error.
 * The driver checks packet numbers, so `expectSequence` tells it which one follows the rows it never saw.
 */
export function resultScanner(expectSequence: (sequence: number) => void): RowProtocol['scan'] {
  let phase: 'columns' | 'rows' | 'done' = 'columns'
  return (window, passOn) => {
    const { bytes } = window
    let at = window.scanned
    for (let end; (end = messageEnd(window, at)) >= 0; at = end) {
      if (phase === 'rows' && bytes[at + HEADER] === ROW) {
        if (end - at > HEADER + FULL_PACKET) joinPackets(bytes, at, end)
        window.addRow(at + HEADER + 1)
        continue
      }
      if (phase === 'rows') {
        phase = 'done'
        expectSequence(bytes[at + HEADER - 1]!)
      } else if (phase === 'columns' && bytes[at + HEADER] === END) phase = 'rows'
      passOn(window.copyOf(at, end))
    }
    window.scanned = at
  }
}
