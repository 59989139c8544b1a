import type { JobDocument, PortCount, RunEvent, TableReport } from '@penstock/core'
import type { RunTotals } from '../api/contract.ts'
import { storableText } from '../database/text.ts'
import { log } from '../log.ts'
import { readTableReports } from '../runs/read.ts'
import { endAttempt } from '../runs/retries.ts'
import { totalsOf } from '../runs/totals.ts'
import { appendLog, writeFlow, writeProgress, type Ending, type NewLogLine } from '../runs/write.ts'
import type { Studio } from '../studio.ts'
import { AttemptHistory } from './attempt-history.ts'
import { writeAs, type Attempt } from './attempt.ts'
import { FlowMeter } from './flow-meter.ts'

function routeOf({ name, shard, target, sink }: TableReport): string {
  return JSON.stringify([name, shard, target, sink])
}

/** Gathers an attempt's events, and writes them in batches. Calls to `flush` must not overlap. */
export class Recorder {
  readonly #studio: Studio
  readonly #attempt: Attempt
  readonly #lines: NewLogLine[] = []
  readonly #tables = new Map<number, TableReport>()
  readonly #unwritten = new Set<TableReport>()
  readonly #meter = new FlowMeter()
  readonly #history: AttemptHistory
  #ports: readonly PortCount[] = []
  #sources = new Set<string>()
  #landedEarlier = new Map<string, TableReport>()

  constructor(studio: Studio, attempt: Attempt) {
    this.#studio = studio
    this.#attempt = attempt
    this.#history = new AttemptHistory(attempt)
    log('info', 'attempt-started', 'A worker took a run.', this.#ids())
  }

  /** Keeps the counts of the tables that the run's earlier attempts committed; the others are read, and rejected, anew. */
  async takeOver(): Promise<void> {
    const runId = this.#attempt.id
    await writeAs(this.#studio, this.#attempt, async (tx) => {
      const landed = (await readTableReports(tx, runId)).filter(({ status }) => status === 'done')
      this.#landedEarlier = new Map(landed.map((table) => [routeOf(table), table]))
      const names = landed.map(({ name }) => storableText(name))
      await tx.$executeRaw`DELETE FROM "RejectedRow" WHERE "runId" = ${runId} AND "table" <> ALL(${names}::text[])`
    })
  }

  /** Learns which of the counted ports are those of sources. */
  follow({ nodes }: JobDocument): void {
    this.#sources = new Set(nodes.filter(({ kind }) => kind === 'source').map(({ id }) => id))
  }

  record(event: RunEvent): void {
    if (event.kind === 'log') {
      this.#lines.push(event)
      return
    }
    if (event.kind === 'flow') {
      this.#ports = event.ports
      return
    }
    for (const reported of event.tables) {
      this.#history.note(reported)
      const earlier = reported.status === 'skipped' ? this.#landedEarlier.get(routeOf(reported)) : undefined
      const table = earlier ? { ...earlier, index: reported.index } : reported
      const replaced = this.#tables.get(table.index)
      if (replaced) this.#unwritten.delete(replaced)
      this.#tables.set(table.index, table)
      this.#unwritten.add(table)
    }
  }

  /** Renews the lease and writes what has gathered, then the ending if there is one. After a failure all is still here. */
  async flush(ending?: Ending): Promise<{ readonly stopRequested: boolean }> {
    const { id } = this.#attempt
    const lines = [...this.#lines]
    const all = [...this.#tables.values()]
    const changed = [...this.#unwritten]
    const flow = this.#meter.measure(this.#ports, performance.now())
    const fromSources = flow.reduce((sum, { node, rows }) => sum + (this.#sources.has(node) ? rows : 0), 0)
    const totals = totalsOf(all, fromSources)
    const { run, noteWritten } = await writeAs(this.#studio, this.#attempt, async (tx, held) => {
      await appendLog(tx, id, lines)
      await writeProgress(tx, id, all, changed, totals)
      if (flow.length > 0) await writeFlow(tx, id, flow)
      const noteWritten = await this.#history.write(tx, fromSources, ending?.status)
      if (ending) await endAttempt(tx, id, ending)
      return { run: held, noteWritten }
    })
    this.#lines.splice(0, lines.length)
    for (const table of changed) this.#unwritten.delete(table)
    noteWritten()
    if (ending) this.#logEnd(ending, all, totals)
    return run
  }

  #ids(): { runId: string; jobId: string; attempt: number } {
    const { id: runId, jobId, attempt } = this.#attempt
    return { runId, jobId, attempt }
  }

  /** An error's own words may quote a row, so they stay in the run's log. */
  #logEnd({ status, error }: Ending, tables: readonly TableReport[], { read, written, rejected }: RunTotals): void {
    const code = (error ?? tables.find((table) => table.error)?.error)?.code
    const message = status === 'stopped' ? 'An attempt was stopped.' : `An attempt ${status}.`
    log(status === 'failed' ? 'warn' : 'info', 'attempt-ended', message, {
      ...this.#ids(),
      status,
      code,
      read,
      written,
      rejected,
    })
  }
}
