import pLimit from 'p-limit'

/** Enough to hide a store's round trips, and few enough for its connections and our file handles. */
const CALLS_AT_ONCE = 8

/** Results in order. After a failure it starts nothing more, and lets what is under way end before it throws. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const failures: unknown[] = []
  const results = await pLimit(CALLS_AT_ONCE).map(items, async (item) =>
    failures.length > 0 ? undefined : work(item).catch((error: unknown) => void failures.push(error)),
  )
  if (failures.length > 0) throw failures[0]
  return results as Result[]
}
