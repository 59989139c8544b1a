// Plans the reads of column chunks: small row groups share a read, and a large one is read through windows.
import { say } from '@penstock/core'
import { check, Damage } from '../columnar/damage.ts'
import { RangeCursor, readRanges, type ByteRange } from '../columnar/ranges.ts'
import type { InputFile } from '../format.ts'
import { DECRYPT } from './footer.ts'
import type { Chunk, RowGroup } from './metadata.ts'
import type { Leaf } from './schema.ts'

const WHOLE_LOAD_BYTES = 8 << 20
/** What the windows on the chunks of a larger row group hold together. */
const WINDOWS_BYTES = 8 << 20
const LEAST_WINDOW = 32 << 10
const SHARED_LOAD_BYTES = 4 << 20
/** Early Java writers left the dictionary's header out of a chunk's size. */
const SLACK = 100

export function storedBytesOf({ columns }: RowGroup): number {
  return columns.reduce((sum, { chunk }) => sum + (chunk?.storedBytes ?? 0), 0)
}

/** The leaf's chunk, if it can be read. */
export function chunkOf({ columns }: RowGroup, leaf: Leaf): Chunk {
  const { chunk, encrypted, otherFile } = columns[leaf.place]!
  if (encrypted) throw new Damage(say('is encrypted.', '已加密。'), DECRYPT)
  if (otherFile) {
    throw new Damage(
      say('lies in another file, so this one is only a summary.', '位于其他文件中，此文件只是摘要。'),
      say('Read the data files themselves.', '请直接读取数据文件。'),
    )
  }
  check(chunk && chunk.physical === leaf.element.physical)
  return chunk
}

/** Empty where the footer's figures lie outside the file, so that reading the chunk fails. */
function rangeOf(file: InputFile, chunk: Chunk | undefined): ByteRange {
  if (!chunk) return { start: 0, length: 0 }
  const { dictionaryStart = 0, dataStart, storedBytes } = chunk
  const start = dictionaryStart > 0 && dictionaryStart < dataStart ? dictionaryStart : dataStart
  const isWithin = start > 0 && storedBytes >= 0 && start + storedBytes <= file.size
  return isWithin ? { start, length: Math.min(storedBytes + SLACK, file.size - start) } : { start: 0, length: 0 }
}

/** These row groups, in lists that are each fetched at once. */
export function planLoads(groups: readonly RowGroup[], wanted: readonly number[]): number[][] {
  const loads: number[][] = []
  let bytes = Infinity
  for (const place of wanted) {
    const own = storedBytesOf(groups[place]!)
    bytes += own
    if (bytes <= SHARED_LOAD_BYTES) loads.at(-1)!.push(place)
    else {
      loads.push([place])
      bytes = own
    }
  }
  return loads
}

/** Starts to read. Gives, for each row group, a cursor for each leaf. */
export function startLoad(file: InputFile, groups: readonly RowGroup[], leaves: readonly Leaf[]): RangeCursor[][] {
  const ranges = groups.flatMap(({ columns }) => leaves.map(({ place }) => rangeOf(file, columns[place]!.chunk)))
  const total = ranges.reduce((sum, { length }) => sum + length, 0)
  const share = total <= WHOLE_LOAD_BYTES ? 1 : WINDOWS_BYTES / total
  const windows = ranges.map(({ start, length }) => ({
    start,
    length: Math.min(Math.max(Math.ceil(length * share), LEAST_WINDOW), length),
  }))
  const firsts = readRanges(file, windows)
  const cursors = ranges.map((range, i) => new RangeCursor(file, range, windows[i]!.length, firsts[i]))
  return groups.map((_, i) => cursors.slice(i * leaves.length, (i + 1) * leaves.length))
}
