import {
  hasCode,
  rowsWhere,
  type Batch,
  type Receipt,
  type Sink,
  type TableLoad,
  type TaskWriter,
} from '@penstock/core'
import { pickRows, TaskRows, type RowHost, type RowPlan, type Rows } from './task-rows.ts'

/** One split into one table. It is plain JSON, so any process can run it. */
export interface Task extends RowPlan {
  readonly number: number
  readonly load: TableLoad
}

export interface TaskHost extends RowHost {
  readonly sink: Sink
  /** Takes the place of `TaskRows.wanted`, for a repair. */
  readonly choose?: (rows: TaskRows, writer: TaskWriter) => AsyncGenerator<Rows>
  /** The last chance to fail before the task's rows are kept. Gives the receipt to keep with them. */
  beforeFinish(receipt: Receipt): Promise<Receipt>
}

class Tally {
  written = 0
  readonly zeroDates = new Map<string, number>()

  add({ batch, sourceRows, zeroDates }: Rows): void {
    this.written += batch.length
    const kept = zeroDates.size > 0 && sourceRows ? new Set(sourceRows) : undefined
    for (const [column, rows] of zeroDates) {
      this.zeroDates.set(
        column,
        (this.zeroDates.get(column) ?? 0) + rows.filter((row) => kept?.has(row) ?? true).length,
      )
    }
  }
}

async function* batchesOf(wanted: AsyncIterable<Rows>, tally: Tally): AsyncGenerator<Batch> {
  for await (const rows of wanted) {
    tally.add(rows)
    if (rows.batch.length > 0) yield rows.batch
  }
}

/** Halves the rows until the server's refusal is down to one. */
async function writeCarefully(writer: TaskWriter, rows: Rows, reader: TaskRows, tally: Tally): Promise<void> {
  const { length } = rows.batch
  if (length === 0) return
  try {
    await writer.write([rows.batch])
    tally.add(rows)
  } catch (error) {
    if (!hasCode(error, 'rejected')) throw error
    const { message, remedy } = error.problem
    if (length === 1) return reader.reject(rows, rows.sourceRows?.[0] ?? 0, () => message, remedy)
    await writeCarefully(
      writer,
      pickRows(
        rows,
        rowsWhere(length, (row) => row < length >> 1),
      ),
      reader,
      tally,
    )
    await writeCarefully(
      writer,
      pickRows(
        rows,
        rowsWhere(length, (row) => row >= length >> 1),
      ),
      reader,
      tally,
    )
  }
}

export async function runTask(task: Task, host: TaskHost): Promise<Receipt> {
  host.signal.throwIfAborted()
  const reader = new TaskRows(task, host)
  const tally = new Tally()
  const writer = await host.sink.openTask(task.load, task.number)
  const wanted = host.choose?.(reader, writer) ?? reader.wanted()
  try {
    if (task.load.careful) for await (const rows of wanted) await writeCarefully(writer, rows, reader, tally)
    // A repair also deletes, so its connection cannot be given over to one long write.
    else if (host.choose) for await (const batch of batchesOf(wanted, tally)) await writer.write([batch])
    else await writer.write(batchesOf(wanted, tally))
    const losses = writer.losses?.()
    const receipt = await host.beforeFinish({
      ...losses,
      read: reader.read,
      written: tally.written - (losses?.skipped ?? 0),
      rejected: reader.rejected,
      zeroDates: Object.fromEntries(tally.zeroDates),
    })
    await writer.finish(receipt)
    return receipt
  } finally {
    // Frees the source's connection if the sink gave up first. It may be waiting for rows, so it is not awaited.
    wanted.return(undefined).catch(() => {})
    await writer.close()
  }
}
