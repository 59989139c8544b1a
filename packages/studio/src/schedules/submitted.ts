import { randomUUID } from 'node:crypto'
import { say, type JobDocument } from '@penstock/core'
import type { RunTrigger } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { readDocument } from '../jobs/documents.ts'
import { requireJob } from '../jobs/jobs.ts'
import { conflict } from '../refusal.ts'
import type { NewRun } from '../runs/create.ts'

/** A job as its schedule runs it: the pinned version, or else the latest. */
export interface SubmittedJob {
  readonly jobId: string
  readonly jobName: string
  readonly version: number
  readonly document: JobDocument
}

/** By id. A job with no version is left out. */
export async function submittedJobs(db: Queries, ids: readonly string[]): Promise<Map<string, SubmittedJob>> {
  if (ids.length === 0) return new Map()
  const rows = await db.$queryRaw<(Omit<SubmittedJob, 'document'> & { document: string })[]>`
    SELECT "Job".id AS "jobId", name AS "jobName", number AS version, "Version".document
    FROM "Job" JOIN "Node" USING (id) LEFT JOIN "Schedule" ON "Schedule"."jobId" = "Job".id
    JOIN "Version" ON "Version"."jobId" = "Job".id AND number = coalesce("Schedule".version, "latestVersion")
    WHERE "Job".id = ANY(${ids}::text[])`
  return new Map(rows.map((row) => [row.jobId, { ...row, document: readDocument(row.document) }]))
}

export async function refuseUnsubmitted(db: Queries, id: string): Promise<never> {
  await requireJob(db, id)
  throw conflict(
    say(
      'The job has no submitted version, and only those are scheduled.',
      '该作业还没有已提交的版本，只有已提交的版本才能调度。',
    ),
    say('Open the job and submit it.', '请打开作业并提交。'),
  )
}

export async function submittedJob(db: Queries, id: string): Promise<SubmittedJob> {
  return (await submittedJobs(db, [id])).get(id) ?? refuseUnsubmitted(db, id)
}

export function runOf({ jobId, jobName, version, document }: SubmittedJob, trigger: RunTrigger, time: number): NewRun {
  const inputs = { time, jobName, jobId, runId: randomUUID(), isFiring: true }
  return { trigger, pinned: { version }, document, inputs }
}
