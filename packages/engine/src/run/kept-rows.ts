import type { RejectedRow } from '@penstock/core'
import { shortHash, type Unit } from '../plan/units.ts'

/** Per table. Beyond this, a row that two attempts reject is kept twice. */
const MOST_REMEMBERED_ROWS = 100_000

export type KeepRows = (rows: readonly RejectedRow[]) => Promise<void>

/** Keeps a run's rejected rows, each once, however many attempts its table takes. */
export class KeptRows {
  private readonly keep: KeepRows
  private readonly copiesByUnit = new Map<string, Map<string, number>>()

  constructor(keep: KeepRows) {
    this.keep = keep
  }

  attempt({ key }: Unit): KeepRows {
    const seen = new Map<string, number>()
    return async (rows) => {
      const kept = this.copiesByUnit.get(key) ?? new Map<string, number>()
      this.copiesByUnit.set(key, kept)
      const fresh = rows.filter(({ values }) => {
        const hash = shortHash(values)
        if (!kept.has(hash) && kept.size >= MOST_REMEMBERED_ROWS) return true
        const copy = (seen.get(hash) ?? 0) + 1
        seen.set(hash, copy)
        if (copy <= (kept.get(hash) ?? 0)) return false
        kept.set(hash, copy)
        return true
      })
      if (fresh.length > 0) await this.keep(fresh)
    }
  }
}
