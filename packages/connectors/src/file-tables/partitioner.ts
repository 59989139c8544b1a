// Numbers the partitions that rows belong to, with no string made per row.
import {
  formatCount,
  isPresent,
  PenstockError,
  say,
  takeColumn,
  textsOf,
  toTextColumn,
  viewOf,
  widthOf,
} from '@penstock/core'
import type { Column } from '@penstock/core'
import { ByteDictionary } from '@penstock/formats/columnar/dictionary'
import type { PartitionValues } from './host.ts'

/** More than any real table's days or regions: this many come of choosing an id or a timestamp by mistake. */
const MOST_PARTITIONS = 100_000

function tooMany(keys: readonly string[]): PenstockError {
  const [list, most] = [keys.join(', '), formatCount(MOST_PARTITIONS)]
  return new PenstockError(
    'invalid',
    say(`Partitioning by ${list} makes more than ${most} folders.`, `按 ${list} 分区会产生超过 ${most} 个目录。`),
    say('Partition by something coarser, such as a month.', '请改用更粗的粒度分区，例如按月。'),
  )
}

/** Numbers the pairs of an outer partition and one key's value. */
class Level {
  readonly parents: number[] = []
  readonly texts: (string | null)[] = []
  private readonly values = new ByteDictionary()
  private readonly pairs = new Map<number, number>()

  /** Replaces each row's outer partition with its own. */
  refine(ids: Int32Array, column: Column): void {
    const { type, validity } = column
    const width = type.kind === 'int' || type.kind === 'date' ? widthOf(type) : 0
    const { data, offsets } = width > 0 ? column : toTextColumn(column)
    const view = viewOf(data)
    let [lastPair, id] = [-1, 0]
    for (let row = 0; row < ids.length; row++) {
      const start = width > 0 ? row * width : offsets[row]!
      const value = isPresent(validity, row) ? this.values.idOf(view, start, width || offsets[row + 1]! - start) + 1 : 0
      const pair = ids[row]! * 2 ** 26 + value
      if (pair !== lastPair) id = this.pairs.get(pair) ?? this.add(pair, ids[row]!, column, row)
      lastPair = pair
      ids[row] = id
    }
  }

  private add(pair: number, parent: number, column: Column, row: number): number {
    this.pairs.set(pair, this.parents.length)
    this.texts.push(textsOf(takeColumn(column, [row]))[0] ?? null)
    return this.parents.push(parent) - 1
  }
}

export class Partitioner {
  private readonly keys: readonly string[]
  private readonly levels: readonly Level[]

  constructor(keys: readonly string[]) {
    this.keys = keys
    this.levels = keys.map(() => new Level())
  }

  /** Each row's partition, numbered from 0 in the order they are first seen. */
  idsOf(length: number, keyColumns: readonly Column[]): Int32Array {
    const ids = new Int32Array(length)
    for (const [i, level] of this.levels.entries()) {
      level.refine(ids, keyColumns[i]!)
      if (level.parents.length > MOST_PARTITIONS) throw tooMany(this.keys)
    }
    return ids
  }

  valuesOf(partition: number): PartitionValues {
    const values: (string | null)[] = []
    let id = partition
    for (const { texts, parents } of this.levels.toReversed()) {
      values.unshift(texts[id] ?? null)
      id = parents[id]!
    }
    return values
  }
}

/** The rows by their partitions' numbers, and within each as they came. */
export function inPartitionOrder(ids: Int32Array): Int32Array {
  let greatest = 0
  for (let row = 0; row < ids.length; row++) if (ids[row]! > greatest) greatest = ids[row]!
  const starts = new Int32Array(greatest + 2)
  for (let row = 0; row < ids.length; row++) starts[ids[row]! + 1]!++
  for (let id = 1; id < starts.length; id++) starts[id]! += starts[id - 1]!
  const rows = new Int32Array(ids.length)
  for (let row = 0; row < ids.length; row++) rows[starts[ids[row]!]!++] = row
  return rows
}
