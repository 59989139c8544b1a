// DuckDB plans a query anew each time that it runs, which costs more than running it on one batch.
import { frameBytes, type Frame } from './frame.ts'

const MOST_BYTES = 4 << 20
const MOST_ROWS = 100_000
const MOST_FRAMES = 1_000
/** So that the rows of a slow source are not held back. */
const MOST_WAIT_MS = 500
const GROWTH = 4

/** Frames in groups. The first is alone and the groups then grow, since a preview reads only the first few rows. */
export async function* gathered(frames: AsyncIterable<Frame>): AsyncGenerator<Frame[]> {
  let [group, rows, bytes, since] = [[] as Frame[], 0, 0, 0]
  let enough = 0
  for await (const frame of frames) {
    if (group.push(frame) === 1) since = performance.now()
    rows += frame.length
    bytes += frameBytes(frame)
    const hasRoom = rows < enough && bytes < MOST_BYTES && group.length < MOST_FRAMES
    if (hasRoom && performance.now() - since < MOST_WAIT_MS) continue
    yield group
    enough = Math.min(rows * GROWTH, MOST_ROWS)
    ;[group, rows, bytes] = [[], 0, 0]
  }
  if (group.length > 0) yield group
}

/**
 * Fetches the next item while one is in use, or source and sink would take turns with each group. It waits for that
 * fetch before it ends, so `endSoon` must cut it short.
 */
export async function* readingAhead<Item>(items: AsyncGenerator<Item>, endSoon: () => void): AsyncGenerator<Item> {
  let next: Promise<IteratorResult<Item>> | undefined
  try {
    for (let result = await items.next(), isFirst = true; !result.done; isFirst = false) {
      // A preview may want no more than the first.
      next = isFirst ? undefined : items.next()
      next?.catch(() => {})
      yield result.value
      result = await (next ?? items.next())
    }
  } finally {
    endSoon()
    await next?.catch(() => {})
    await items.return(undefined)
  }
}
