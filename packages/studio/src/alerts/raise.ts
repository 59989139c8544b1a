// Alerts enter the outbox in the transaction that records their cause, so neither exists without the other.
import { formatCount, say, type AlertEvent, type Localized, type Problem, type TableReport } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import type { Run as RunRow } from '../generated/client.ts'
import { totalsOf } from '../runs/totals.ts'
import { alertText, problemLines, tableLines } from './wording.ts'

type RunFacts = Pick<
  RunRow,
  'id' | 'jobId' | 'version' | 'backfillId' | 'businessDate' | 'attempt' | 'action' | 'lane'
> & {
  readonly jobName: string
}

/** A run of a draft is somebody's trial, and tells nobody. */
async function submittedRun(tx: Queries, id: string): Promise<RunFacts | undefined> {
  const [run] = await tx.$queryRaw<RunFacts[]>`
    SELECT run.id, "jobId", version, "backfillId", "businessDate", attempt, action, lane, name AS "jobName"
    FROM "Run" AS run JOIN "Node" ON "Node".id = "jobId" WHERE run.id = ${id} AND version IS NOT NULL`
  return run
}

function factsLine({ version, businessDate, attempt }: RunFacts): Localized {
  const [date, tries] = [businessDate, attempt > 1]
  return say(
    `Version ${version}${date ? `, business date ${date}` : ''}${tries ? `, attempt ${attempt}` : ''}.`,
    `版本 ${version}${date ? `，业务日期 ${date}` : ''}${tries ? `，第 ${attempt} 次尝试` : ''}。`,
  )
}

/** A channel hears of each `topic` once for a run, or for a job's whole backfill, however many rules lead to it. */
async function raise(
  tx: Queries,
  run: RunFacts,
  event: AlertEvent,
  lines: readonly Localized[],
  topic = event,
): Promise<void> {
  const key = `${topic}/${run.backfillId ? `${run.backfillId}/${run.jobId}` : run.id}`
  const text = JSON.stringify(alertText(event, run.jobName, [factsLine(run), ...lines]))
  // The lock skips a channel that is being deleted, which would otherwise fail the run's own write.
  await tx.$executeRaw`
    INSERT INTO "AlertDelivery" (id, "channelId", key, event, "jobId", "runId", text)
    SELECT gen_random_uuid(), id, ${key}, ${event}, ${run.jobId}, ${run.id}, ${text} FROM "AlertChannel"
    WHERE id IN (SELECT "channelId" FROM "AlertRule" WHERE ${event} = ANY(events) AND ("jobId" IS NULL OR "jobId" = ${run.jobId}))
    ORDER BY id FOR KEY SHARE
    ON CONFLICT DO NOTHING`
}

export async function alertOfTimeout(tx: Queries, runId: string, { message }: Problem): Promise<void> {
  const run = await submittedRun(tx, runId)
  if (run) await raise(tx, run, 'timeout', [message])
}

/** Notes how the job's regular work went, and returns whether the job had been failing or late. */
async function noteHealth(tx: Queries, { id, jobId }: RunFacts, succeeded: boolean): Promise<boolean> {
  const [before] = await tx.$queryRaw<{ troubled: boolean }[]>`
    SELECT "failedRunId" IS NOT NULL OR "lateSince" IS NOT NULL AS troubled FROM "JobHealth"
    WHERE "jobId" = ${jobId} FOR NO KEY UPDATE`
  await (succeeded
    ? tx.$executeRaw`
        INSERT INTO "JobHealth" ("jobId", "succeededAt") VALUES (${jobId}, now())
        ON CONFLICT ("jobId") DO UPDATE SET "succeededAt" = now(), "failedRunId" = NULL, "lateSince" = NULL`
    : tx.$executeRaw`
        INSERT INTO "JobHealth" ("jobId", "failedRunId") VALUES (${jobId}, ${id})
        ON CONFLICT ("jobId") DO UPDATE SET "failedRunId" = ${id}`)
  return before?.troubled ?? false
}

function failureLines(cause: Problem | undefined, tables: readonly TableReport[]): Localized[] {
  const ofTables = tableLines(tables, ({ status, error }) => (status === 'failed' && error ? [error.message] : []))
  if (!cause) return ofTables
  const isOfTable = tables.some(({ error }) => error?.message.en === cause.message.en)
  return isOfTable ? [...ofTables, ...problemLines(cause).slice(1)] : [...problemLines(cause), ...ofTables]
}

export async function alertOfEnd(
  tx: Queries,
  runId: string,
  status: 'succeeded' | 'failed' | 'stopped',
  cause: Problem | undefined,
  tables: readonly TableReport[],
): Promise<void> {
  const run = await submittedRun(tx, runId)
  if (!run) return
  const isRegular = run.lane === '' && (JSON.parse(run.action) as { kind: string }).kind === 'sync'
  const wasTroubled = isRegular && status !== 'stopped' && (await noteHealth(tx, run, status === 'succeeded'))

  const changes = tableLines(tables, ({ schemaChanges = [] }) => schemaChanges)
  const awaitsUser = cause?.code === 'schema-change'
  if (changes.length > 0)
    await raise(tx, run, 'schema-change', [...changes, ...(awaitsUser ? problemLines(cause).slice(1) : [])])
  if (status === 'failed')
    await raise(tx, run, 'failure', failureLines(cause, tables), awaitsUser ? 'schema-change' : 'failure')
  if (status === 'succeeded' && wasTroubled) {
    const rows = formatCount(totalsOf(tables).written)
    await raise(tx, run, 'recovery', [say(`It succeeded. Rows written: ${rows}.`, `运行成功，写入 ${rows} 行。`)])
  }
}
