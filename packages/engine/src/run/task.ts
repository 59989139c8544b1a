import { hasCode, rowsWhere, rowTexts, takeRows, type Batch, type Localized, type ReadRequest } from '@penstock/core'
import type { Receipt, Sink, Source, TableLoad, TaskWriter } from '@penstock/core'
import { Conformer, type Conformed, type FieldPlan } from '../conform/conformer.ts'
import { misfitReason, misfitRemedy } from '../conform/reasons.ts'
import type { Rejection } from './rejects.ts'

/** One split into one table. It is plain JSON, so any process can run it. */
export interface Task {
  readonly number: number
  readonly read: ReadRequest
  readonly fields: readonly FieldPlan[]
  readonly timeZone: string
  readonly load: TableLoad
}

export interface TaskHost {
  readonly source: Source
  readonly sink: Sink
  readonly signal: AbortSignal
  onRead(rows: number): void
  /** Fails once the table is over its error limit. */
  reject(rejection: Rejection): Promise<void>
  /** The last chance to fail before the task's rows are kept. */
  beforeFinish(receipt: Receipt): Promise<void>
}

class TaskRun {
  private readonly task: Task
  private readonly host: TaskHost
  private readonly conformer: Conformer
  private readonly counts = { read: 0, written: 0, rejected: 0 }
  private readonly zeroDates = new Map<string, number>()

  constructor(task: Task, host: TaskHost) {
    this.task = task
    this.host = host
    this.conformer = new Conformer(task.fields, task.timeZone)
  }

  get receipt(): Receipt {
    return { ...this.counts, zeroDates: Object.fromEntries(this.zeroDates) }
  }

  async *batches(): AsyncGenerator<Batch> {
    for await (const source of this.host.source.read(this.task.read)) {
      const { batch } = await this.conform(source)
      this.counts.written += batch.length
      if (batch.length > 0) yield batch
    }
  }

  async writeCarefully(writer: TaskWriter): Promise<void> {
    for await (const source of this.host.source.read(this.task.read)) {
      const { batch, sourceRows } = await this.conform(source)
      // Halves the rows until the server's refusal is down to one.
      const write = async (rows: readonly number[]): Promise<void> => {
        try {
          await writer.write([takeRows(batch, rows)])
          this.counts.written += rows.length
        } catch (error) {
          if (!hasCode(error, 'rejected')) throw error
          const { message, remedy } = error.problem
          if (rows.length === 1) return this.reject(source, sourceRows?.[rows[0]!] ?? rows[0]!, () => message, remedy)
          await write(rows.slice(0, rows.length >> 1))
          await write(rows.slice(rows.length >> 1))
        }
      }
      if (batch.length > 0) await write(rowsWhere(batch.length, () => true))
    }
  }

  private async conform(source: Batch): Promise<Conformed> {
    this.host.signal.throwIfAborted()
    this.counts.read += source.length
    this.host.onRead(source.length)
    const conformed = this.conformer.conform(source)
    const { faults, zeroDates } = conformed
    for (const [row, { field, why }] of [...faults].sort(([a], [b]) => a - b)) {
      const reason = (values: readonly (string | null)[]): Localized =>
        misfitReason(why, field.sourceIndex === undefined ? field.constant : values[field.sourceIndex], field.target)
      await this.reject(source, row, reason, misfitRemedy(why), field.target.name)
    }
    for (const [column, rows] of zeroDates) {
      this.zeroDates.set(column, (this.zeroDates.get(column) ?? 0) + rows.filter((row) => !faults.has(row)).length)
    }
    return conformed
  }

  private async reject(
    source: Batch,
    row: number,
    reasonFor: (values: readonly (string | null)[]) => Localized,
    remedy: Localized | undefined,
    column?: string,
  ): Promise<void> {
    const { relation, columns } = this.task.read
    const [texts = []] = rowTexts(source, [row])
    const values = Object.fromEntries(columns.map((name, i) => [name, texts[i] ?? null]))
    const key = relation.schema.primaryKey.map((name) => `${name}=${values[name]}`).join(', ')
    this.counts.rejected++
    await this.host.reject({
      row: { table: relation.schema.name, key, column, reason: reasonFor(texts), values },
      remedy,
    })
  }
}

export async function runTask(task: Task, host: TaskHost): Promise<Receipt> {
  host.signal.throwIfAborted()
  const run = new TaskRun(task, host)
  const writer = await host.sink.openTask(task.load, task.number)
  const batches = run.batches()
  try {
    await (task.load.careful ? run.writeCarefully(writer) : writer.write(batches))
    await host.beforeFinish(run.receipt)
    await writer.finish(run.receipt)
    return run.receipt
  } finally {
    // Frees the source's connection if the sink gave up first. It may be waiting for rows, so it is not awaited.
    batches.return(undefined).catch(() => {})
    await writer.close()
  }
}
