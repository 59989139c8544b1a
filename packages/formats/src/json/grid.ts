import { viewOf, type Cells } from '@penstock/core'

const MAX_ROWS = 16_000
const MAX_CELLS = 500_000

/** Where the values of one record lie. `places` says which key or sheet column each belongs to. */
export class Row {
  count = 0
  readonly places: Int32Array
  readonly starts: Int32Array
  readonly ends: Int32Array
  readonly kinds: Uint8Array

  constructor(most: number) {
    this.places = new Int32Array(most)
    this.starts = new Int32Array(most)
    this.ends = new Int32Array(most)
    this.kinds = new Uint8Array(most)
  }

  add(place: number, start: number, end: number, kind: number): void {
    const i = this.count++
    this.places[i] = place
    this.starts[i] = start
    this.ends[i] = end
    this.kinds[i] = kind
  }
}

/** A place that is a column, but was not asked for. */
export const UNWANTED = -1
export const NO_COLUMN = -2

/** Turns records, whose values may come in any order or be missing, into cells by column. */
export class Grid {
  count = 0
  readonly capacity: number
  /** The lane of each place, or why it has none. */
  readonly lanes: Int32Array
  readonly #asked: readonly number[]
  readonly #starts: Int32Array
  readonly #lengths: Int32Array

  /** `known` are the places of all columns, and `asked` of those to gather. */
  constructor(placeCount: number, known: readonly number[], asked: readonly number[], mostRows = MAX_ROWS) {
    this.capacity = Math.min(MAX_ROWS, mostRows, Math.ceil(MAX_CELLS / Math.max(asked.length, 1)))
    this.lanes = new Int32Array(placeCount).fill(NO_COLUMN)
    for (const place of known) this.lanes[place] = UNWANTED
    for (const [lane, place] of asked.entries()) this.lanes[place] = lane
    this.#asked = asked
    this.#starts = new Int32Array(this.capacity * asked.length)
    this.#lengths = new Int32Array(this.capacity * asked.length).fill(-1)
  }

  /** In the row after the last whole one. */
  set(lane: number, start: number, end: number): void {
    const at = lane * this.capacity + this.count
    this.#starts[at] = start
    this.#lengths[at] = end - start
  }

  /** Good until `clear`. */
  cells(bytes: Uint8Array): Cells[] {
    const { count, capacity } = this
    const view = viewOf(bytes)
    return this.#asked.map((place) => {
      const first = this.lanes[place]! * capacity
      const [starts, lengths] = [
        this.#starts.subarray(first, first + count),
        this.#lengths.subarray(first, first + count),
      ]
      return { bytes, view, count, starts, lengths }
    })
  }

  clear(): void {
    this.count = 0
    this.#lengths.fill(-1)
  }
}
