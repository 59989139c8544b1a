import { shortHash } from '../plan/units.ts'
import type { Rejection } from '../run/rejects.ts'
import type { RejectedRange } from '../state/cursor-states.ts'
import type { Cursor } from './cursor.ts'
import { positionOf } from './position.ts'

const MOST_KNOWN_ROWS = 20_000

/** Tracks where an incremental table's rejected rows lie, so that they can be read again after the watermark passes. */
export class RejectedTracker {
  private readonly cursor: Cursor
  private readonly earlier: RejectedRange | undefined
  private readonly known: ReadonlySet<string>
  private readonly found: string[] = []
  private count = 0
  private ends: { from?: string; through?: string } | undefined

  constructor(cursor: Cursor, earlier: RejectedRange | undefined) {
    this.cursor = cursor
    this.earlier = earlier
    this.known = new Set(earlier?.known)
    this.ends = earlier && { from: earlier.from, through: earlier.through }
  }

  /** False for a row that an earlier run has already rejected. */
  add({ row: { values } }: Rejection): boolean {
    const hash = shortHash(values)
    if (this.known.has(hash)) return false
    this.count++
    if (this.found.length < MOST_KNOWN_ROWS) this.found.push(hash)
    const { name, type } = this.cursor.source
    // A row that a transform lost may not show its cursor under that name.
    if (!(name in values)) this.ends = {}
    const value = values[name] ?? undefined
    const position = positionOf(value, type)
    // Every read takes NULL cursors, so they need no room in the range.
    if (value === undefined && this.ends) return true
    const { from, through } = this.ends ?? { from: value, through: value }
    const keeps = (end: string | undefined, sign: bigint): string | undefined => {
      const other = positionOf(end, type)
      if (position === undefined || other === undefined) return undefined
      return sign * (position - other) > 0n ? value : end
    }
    this.ends = { from: keeps(from, -1n), through: keeps(through, 1n) }
    return true
  }

  /** Rows rejected by an earlier attempt, whose cursors are not known. */
  addUnseen(count: number): void {
    if (count === 0) return
    this.count += count
    this.ends = {}
  }

  /** Saved before the commit, so that a crash cannot forget them. They become known only once it has happened. */
  range(committed: boolean): RejectedRange | undefined {
    if (this.count === 0) return this.earlier
    const { count = 0, known = [] } = this.earlier ?? {}
    if (!committed) return { ...this.ends, count: Math.max(count, this.count), known }
    return { ...this.ends, count: count + this.count, known: [...known, ...this.found].slice(-MOST_KNOWN_ROWS) }
  }
}
