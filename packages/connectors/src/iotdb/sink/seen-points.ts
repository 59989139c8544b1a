import { compareTimes } from '@penstock/formats/series/order'
import type { Points } from './points.ts'

/** They take 48 MB. */
export const MOST_SEEN_POINTS = 3_000_000
/** The device's number plus 1, and the two halves of the time. */
const SLOT = 3

/** The points that a load has written, so that a row which falls on one again is noticed. */
export class SeenPoints {
  /** Set once a point may have been written twice without being noticed. */
  isUnsure = false
  private slots = new Int32Array(1_024 * SLOT)
  private size = 0
  /** By device, the halves of its latest time, which settle most rows with no search. */
  private readonly latest: Int32Array[] = []
  private readonly most: number
  private isFull = false

  constructor(most = MOST_SEEN_POINTS) {
    this.most = most
  }

  /** The rows whose point has been added before. */
  repeats({ devices, times, order }: Points): Set<number> {
    const rows = new Set<number>()
    for (const row of order) {
      const latest = this.latest[devices[row]!]
      if (!latest || compareTimes(times, row, latest, 0) > 0) continue
      if (this.slots[this.find(devices[row]! + 1, times[2 * row]!, times[2 * row + 1]!)] !== 0) rows.add(row)
      else if (this.isFull) this.isUnsure = true
    }
    return rows
  }

  add({ devices, times, order }: Points): void {
    for (let i = 0; i < order.length; i++) {
      const row = order[i]!
      const device = devices[row]!
      this.isFull ||= this.size >= this.most
      if (!this.isFull) this.put(device + 1, times[2 * row]!, times[2 * row + 1]!)
      if (i + 1 < order.length && devices[order[i + 1]!] === device) continue
      const latest = this.latest[device]
      if (!latest || compareTimes(times, row, latest, 0) > 0) this.latest[device] = times.slice(2 * row, 2 * row + 2)
    }
  }

  /** Where the point is, or would be put. */
  private find(device: number, low: number, high: number): number {
    const { slots } = this
    const mask = slots.length / SLOT - 1
    let hash = Math.imul(low ^ Math.imul(device, 0x85ebca6b) ^ Math.imul(high, 0xc2b2ae35), 0x9e3779b1)
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b)
    for (let slot = (hash ^ (hash >>> 15)) & mask; ; slot = (slot + 1) & mask) {
      const at = slot * SLOT
      if (slots[at] === 0 || (slots[at] === device && slots[at + 1] === low && slots[at + 2] === high)) return at
    }
  }

  private put(device: number, low: number, high: number): void {
    const { slots } = this
    const at = this.find(device, low, high)
    if (slots[at] !== 0) return
    slots[at] = device
    slots[at + 1] = low
    slots[at + 2] = high
    if (++this.size * SLOT * 4 < slots.length * 3) return
    this.slots = new Int32Array(slots.length * 4)
    this.size = 0
    for (let from = 0; from < slots.length; from += SLOT)
      if (slots[from] !== 0) this.put(slots[from]!, slots[from + 1]!, slots[from + 2]!)
  }
}
