// Every write to a run's status, log and progress. The caller's transaction holds the run's row.
import { sentFolder, type Localized, type LogLevel, type Problem, type TableReport } from '@penstock/core'
import { alertOfEnd } from '../alerts/raise.ts'
import { isFinding, type PortFlow, type RunTotals } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { storableText } from '../database/text.ts'
import { removeState } from '../worker/state-store.ts'
import { jobKeyOf, OWN_LANE } from './create.ts'
import { readTableReports } from './read.ts'

const MAX_LINE_LENGTH = 20_000

export interface NewLogLine {
  /** Milliseconds since 1970. */
  readonly time: number
  readonly level: LogLevel
  readonly message: Localized
}

export function logLine(level: LogLevel, message: Localized): NewLogLine {
  return { time: Date.now(), level, message }
}

export function problemLine({ message, remedy }: Problem): NewLogLine {
  return logLine('error', remedy ? { en: `${message.en} ${remedy.en}`, zh: message.zh + remedy.zh } : message)
}

function clip(text: string): string {
  return storableText(text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text)
}

export async function appendLog(tx: Queries, runId: string, lines: readonly NewLogLine[]): Promise<void> {
  if (lines.length === 0) return
  await tx.$executeRaw`
    WITH run AS (
      UPDATE "Run" SET "logLines" = "logLines" + ${lines.length}::int WHERE id = ${runId}
      RETURNING id, "logLines" - ${lines.length}::int AS last
    )
    INSERT INTO "RunLog" ("runId", seq, time, level, en, zh)
    SELECT run.id, run.last + line.place, to_timestamp(line.time / 1000), line.level::"LogLevel", line.en, line.zh
    FROM run, unnest(
      ${lines.map(({ time }) => time)}::float8[],
      ${lines.map(({ level }) => level)}::text[],
      ${lines.map(({ message }) => clip(message.en))}::text[],
      ${lines.map(({ message }) => clip(message.zh))}::text[]
    ) WITH ORDINALITY AS line (time, level, en, zh, place)`
}

/** Stores the `changed` ones of `all` the run's tables under a new cursor. Without `totals`, those stay. */
export async function writeProgress(
  tx: Queries,
  runId: string,
  all: readonly TableReport[],
  changed: readonly TableReport[],
  totals?: RunTotals,
): Promise<void> {
  if (changed.length === 0) return
  await tx.$executeRaw`
    WITH run AS (
      UPDATE "Run" SET "progressCursor" = "progressCursor" + 1,
        totals = coalesce(${totals ? JSON.stringify(totals) : null}::jsonb, totals)
      WHERE id = ${runId} RETURNING id, "progressCursor"
    ), unplanned AS (
      DELETE FROM "RunTable" WHERE "runId" = ${runId} AND index >= ${all.length}::int
    )
    INSERT INTO "RunTable" ("runId", index, report, "changedAt")
    SELECT run.id, changed.index, changed.report, run."progressCursor"
    FROM run, unnest(
      ${changed.map(({ index }) => index)}::int[],
      ${changed.map((table) => JSON.stringify(table))}::text[]
    ) AS changed (index, report)
    ON CONFLICT ("runId", index) DO UPDATE SET report = excluded.report, "changedAt" = excluded."changedAt"`
}

export async function writeFlow(tx: Queries, runId: string, flow: readonly PortFlow[]): Promise<void> {
  await tx.$executeRaw`UPDATE "Run" SET flow = ${JSON.stringify(flow)} WHERE id = ${runId}`
}

export interface Ending {
  readonly status: 'succeeded' | 'failed' | 'stopped'
  readonly error?: Problem
  readonly resumed?: boolean
}

function isUnderWay({ status }: TableReport): boolean {
  return status === 'waiting' || status === 'running' || status === 'committing'
}

/** A fault comes before a finding that waits for the user, which would otherwise hide it in lists. */
function firstCause(tables: readonly TableReport[]): Problem | undefined {
  const causes = tables.flatMap(({ status, error }) => (status === 'failed' && error ? [error] : []))
  return causes.find(({ code }) => !isFinding(code)) ?? causes[0]
}

/** The run's last word. A failed attempt comes here through `endAttempt`, once it has no retry left. */
export async function endRun(tx: Queries, runId: string, { status, error, resumed }: Ending): Promise<void> {
  // A lost worker leaves tables that would look busy for ever.
  const tables = await readTableReports(tx, runId)
  const halt = (table: TableReport): TableReport => (isUnderWay(table) ? { ...table, status: 'stopped' } : table)
  await writeProgress(tx, runId, tables.map(halt), tables.filter(isUnderWay).map(halt))

  const cause = status === 'failed' ? (error ?? firstCause(tables)) : undefined
  const [run] = await tx.$queryRaw<{ jobId: string; lane: string }[]>`
    UPDATE "Run" SET
      status = ${status}::"RunStatus", error = ${cause ? JSON.stringify(cause) : null},
      resumed = resumed OR ${resumed ?? false}, "finishedAt" = now(), "leaseUntil" = NULL,
      "wakesDependents" = ${status === 'succeeded'} AND "businessDate" IS NOT NULL AND trigger <> 'backfill'
        AND lane = ${OWN_LANE} AND EXISTS (SELECT FROM "Dependency" WHERE "upstreamId" = "Run"."jobId")
    WHERE id = ${runId} RETURNING "jobId", lane`
  await alertOfEnd(tx, runId, status, cause, tables)
  // A backfill's journal is there only to finish its work.
  if (run && run.lane !== OWN_LANE && status === 'succeeded') {
    for (const folder of [jobKeyOf(run), sentFolder(jobKeyOf(run))]) await removeState(tx, `${folder}/`)
  }
}
