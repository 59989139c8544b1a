import type { Localized } from './localized.ts'

export interface StateEntry {
  readonly key: string
  /** JSON text. */
  readonly value: string
  /** 1 when created, one more with each write. */
  readonly revision: number
}

export interface RejectedRow {
  readonly table: string
  /** The row's key as `column=value` pairs; empty when the table has none. */
  readonly key: string
  readonly column?: string
  readonly reason: Localized
  /** The source row as text, by column. Text may hold NUL characters. */
  readonly values: Readonly<Record<string, string | null>>
}

/** Where the state has all that a job has sent as messages. It lies apart from the job's journal, which is read whole. */
export const sentFolder = (jobKey: string): string => `sent/${jobKey}`

export interface StateReader {
  /** Entries whose key starts with `prefix`, taken literally. */
  list(prefix: string): Promise<StateEntry[]>
}

export interface SharedState extends StateReader {
  /** Compare-and-set: writes only if the entry is still at `revision` (0: absent), and says whether it did. */
  put(key: string, value: string, revision: number): Promise<boolean>
}

/** What the engine keeps between runs. A write is durable once its promise resolves. */
export interface StateStore extends SharedState {
  /** Removes the entries whose key starts with `prefix`. */
  remove(prefix: string): Promise<void>
  keepRejects(runId: string, rows: readonly RejectedRow[]): Promise<void>
}
