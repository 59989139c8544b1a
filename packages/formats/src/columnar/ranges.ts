// Reading parts of a file in few round trips and bounded memory.
import type { InputFile } from '../format.ts'
import { concatBytes, plainBytes } from './byte-buffer.ts'
import { check } from './damage.ts'

export interface ByteRange {
  readonly start: number
  readonly length: number
}

/** Reading this much in vain costs less than a round trip. */
const GREATEST_GAP = 256 << 10
const LARGEST_READ = 8 << 20
const READS_AT_ONCE = 4

/** For work that is begun early: its failure matters only if it is awaited. */
export function ahead<Result>(work: Promise<Result>): Promise<Result> {
  work.catch(() => {})
  return work
}

/** The bytes of each range. Ranges that lie close together share a read. */
export function readRanges(file: InputFile, ranges: readonly ByteRange[]): Promise<Uint8Array>[] {
  const spans: { start: number; end: number; places: number[] }[] = []
  for (const place of [...ranges.keys()].sort((a, b) => ranges[a]!.start - ranges[b]!.start)) {
    const { start, length } = ranges[place]!
    const last = spans.at(-1)
    if (last && start - last.end <= GREATEST_GAP && start + length - last.start <= LARGEST_READ) {
      last.end = Math.max(last.end, start + length)
      last.places.push(place)
    } else spans.push({ start, end: start + length, places: [place] })
  }
  const results: Promise<Uint8Array>[] = []
  const lanes: Promise<unknown>[] = Array.from({ length: READS_AT_ONCE }, () => Promise.resolve())
  for (const [index, span] of spans.entries()) {
    const read = lanes[index % READS_AT_ONCE]!.then(() => file.read(span.start, span.end - span.start))
    lanes[index % READS_AT_ONCE] = read
    for (const place of span.places) {
      const at = ranges[place]!.start - span.start
      results[place] = ahead(read.then((bytes) => plainBytes(bytes).subarray(at, at + ranges[place]!.length)))
    }
  }
  return results
}

/** Goes through a range once, reading at least `window` bytes at a time. Calls do not overlap. */
export class RangeCursor {
  private readonly file: InputFile
  private readonly end: number
  private readonly window: number
  private first: Promise<Uint8Array> | undefined
  private held: Uint8Array = new Uint8Array(0)
  /** Where in the file the next byte lies. */
  position: number

  /** `first` is the start of the range, if it is already being read. */
  constructor(file: InputFile, { start, length }: ByteRange, window: number, first?: Promise<Uint8Array>) {
    this.file = file
    this.position = start
    this.end = start + length
    this.window = window
    this.first = first
  }

  get remaining(): number {
    return this.end - this.position
  }

  /** The next `count` bytes, or as many as are left. */
  async peek(count: number): Promise<Uint8Array> {
    if (this.first) [this.held, this.first] = [await this.first, undefined]
    const { remaining } = this
    if (this.held.length < Math.min(count, remaining)) {
      // A short leftover is read again, which saves copying the whole window to join it.
      const held = this.held.subarray(0, this.held.length * 4 < this.window ? 0 : undefined)
      const length = Math.min(Math.max(count - held.length, this.window), remaining - held.length)
      const more = plainBytes(await this.file.read(this.position + held.length, length))
      this.held = held.length > 0 ? concatBytes([held, more]) : more
    }
    return this.held.subarray(0, count)
  }

  /** Exactly `count` bytes; fewer is `Damage`. */
  async take(count: number): Promise<Uint8Array> {
    check(count >= 0 && count <= this.remaining)
    const bytes = await this.peek(count)
    this.held = this.held.subarray(count)
    this.position += count
    return bytes
  }
}
