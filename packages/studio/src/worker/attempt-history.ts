import type { TableReport, TableStatus } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import { storableText } from '../database/text.ts'
import { rowsRead } from '../runs/totals.ts'
import type { Attempt } from './attempt.ts'

const FIRST_SAMPLE_GAP_MS = 500
const MOST_SAMPLES = 240
const WRITE_EVERY_MS = 1_000

interface Span {
  readonly index: number
  readonly name: string
  readonly status: TableStatus
  readonly startedAt: Date
  readonly finishedAt: Date | null
}

/** When an attempt worked on each table, and how its rows grew. Times are the worker's, as in the log. */
export class AttemptHistory {
  readonly #attempt: Attempt
  readonly #startedAt = Date.now()
  readonly #spans = new Map<number, Span>()
  readonly #unwritten = new Set<Span>()
  readonly #read = new Map<number, Pick<TableReport, 'sink' | 'read'>>()
  #samples: [milliseconds: number, rows: number][] = [[0, 0]]
  #gap = FIRST_SAMPLE_GAP_MS
  #writtenAt = 0

  constructor(attempt: Attempt) {
    this.#attempt = attempt
  }

  note({ index, name, shard, sink, status, read, seconds }: TableReport): void {
    if (status === 'waiting' || status === 'skipped') return
    this.#read.set(index, { sink, read: Math.max(read, this.#read.get(index)?.read ?? 0) })
    const before = this.#spans.get(index)
    if (before ? before.status === status : status === 'stopped' && seconds === 0) return
    const now = Date.now()
    const span = {
      index,
      name: storableText(shard ? `${name} (${shard})` : name),
      status,
      // A quick table is first heard of when it is done.
      startedAt: before?.startedAt ?? new Date(Math.max(this.#startedAt, now - seconds * 1_000)),
      finishedAt: status === 'running' || status === 'committing' ? null : new Date(now),
    }
    if (before) this.#unwritten.delete(before)
    this.#spans.set(index, span)
    this.#unwritten.add(span)
  }

  /** Writes what is new, if it is time to. Call the result once the transaction has committed. */
  async write(tx: Queries, fromSources: number, outcome?: string): Promise<() => void> {
    const now = Date.now()
    const spans = [...this.#unwritten]
    this.#sample(now - this.#startedAt, fromSources, outcome !== undefined)
    if (!outcome && now - this.#writtenAt < WRITE_EVERY_MS) return () => {}
    const { id, attempt } = this.#attempt
    await tx.$executeRaw`
      INSERT INTO "RunAttempt" ("runId", number, "workerName", "startedAt", "seenAt", outcome, samples)
      SELECT id, attempt, "workerName", ${new Date(this.#startedAt)}, ${new Date(now)}, ${outcome ?? null}, ${JSON.stringify(this.#samples)}
      FROM "Run" WHERE id = ${id}
      ON CONFLICT ("runId", number) DO UPDATE SET
        "seenAt" = excluded."seenAt", outcome = excluded.outcome, samples = excluded.samples`
    if (spans.length > 0) {
      await tx.$executeRaw`
        INSERT INTO "RunSpan" ("runId", attempt, index, name, status, "startedAt", "finishedAt")
        SELECT ${id}, ${attempt}, index, name, status, "startedAt", "finishedAt"
        FROM json_populate_recordset(NULL::"RunSpan", ${JSON.stringify(spans)}::json)
        ON CONFLICT ("runId", attempt, index) DO UPDATE SET status = excluded.status, "finishedAt" = excluded."finishedAt"`
    }
    return () => {
      this.#writtenAt = now
      for (const span of spans) this.#unwritten.delete(span)
    }
  }

  /** The longer an attempt lasts, the further apart its samples lie. */
  #sample(elapsed: number, fromSources: number, isLast: boolean): void {
    if (elapsed - this.#samples.at(-1)![0] < (isLast ? 1 : this.#gap)) return
    const rows = rowsRead(this.#read.values(), fromSources)
    this.#samples.push([elapsed, Math.max(rows, this.#samples.at(-1)![1])])
    if (this.#samples.length <= MOST_SAMPLES) return
    this.#samples = this.#samples.filter((_, place) => place % 2 === 0)
    this.#gap *= 2
  }
}
