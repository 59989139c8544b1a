import { formatCount, PenstockError, say, type JobSettings, type Localized, type RejectedRow } from '@penstock/core'

const ROWS_PER_SAVE = 500
/** Per table and run. Any beyond are only counted. */
const MOST_KEPT_ROWS = 1_000_000

/** The table has more rejected rows than its limit allows. Unlike a server's refusal, it names the row. */
export class OverErrorLimit extends PenstockError {}

export interface Rejection {
  readonly row: RejectedRow
  readonly remedy?: Localized
}

/** Counts one table's rejected rows against the error limit, over all its tasks, and keeps them. */
export class Rejects {
  private count: number
  private seen = 0
  private readonly limit: JobSettings['errorLimit']
  private readonly keep: (rows: readonly RejectedRow[]) => Promise<void>
  private waiting: RejectedRow[] = []
  private first: Rejection | undefined

  constructor(
    limit: JobSettings['errorLimit'],
    earlier: number,
    keep: (rows: readonly RejectedRow[]) => Promise<void>,
  ) {
    this.limit = limit
    this.count = earlier
    this.keep = keep
  }

  /** Keeps the row and, if it `counts`, holds it against the limit. */
  async add(rejection: Rejection, counts: boolean): Promise<void> {
    if (counts) {
      this.first ??= rejection
      this.count++
    }
    if (this.seen++ < MOST_KEPT_ROWS && this.waiting.push(rejection.row) >= ROWS_PER_SAVE) await this.save()
    // A ratio can be judged only once every row has been read.
    if (!this.limit.ratio) this.check(0)
  }

  async save(): Promise<void> {
    const rows = this.waiting
    this.waiting = []
    if (rows.length > 0) await this.keep(rows)
  }

  check(rowsRead: number): void {
    const allowed = Math.max(this.limit.rows, Math.floor((this.limit.ratio ?? 0) * rowsRead))
    if (this.count <= allowed) return
    const { key, column, reason = say('', '') } = this.first?.row ?? {}
    const [rowEn, rowZh] = key ? [`Row ${key}`, `行 ${key}`] : ['A row', '有一行']
    const first = say(
      `${rowEn} was rejected${column ? ` at column "${column}"` : ''}: ${reason.en}`,
      `${rowZh} 被拒绝${column ? `（字段“${column}”）` : ''}：${reason.zh}`,
    )
    const total = say(
      `${formatCount(this.count)} rejected rows are over the error limit of ${formatCount(allowed)}.`,
      `被拒绝的行数 ${formatCount(this.count)} 超过错误行数上限 ${formatCount(allowed)}。`,
    )
    const parts = [...(allowed > 0 || !this.first ? [total] : []), ...(this.first ? [first] : [])]
    const message = say(parts.map(({ en }) => en).join(' '), parts.map(({ zh }) => zh).join(''))
    throw new OverErrorLimit('rejected', message, this.first?.remedy)
  }
}
