import { say } from '@penstock/core'
import { isActive, type Job } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Job as JobRow, Origin } from '../generated/client.ts'
import { notFound, Refusal } from '../refusal.ts'
import { connectionIdsOf, readDocument } from './documents.ts'

const JOB = say('job', '作业')

export async function getJob(db: Queries, id: string): Promise<Job> {
  const job = await db.job.findUnique({
    where: { id },
    include: { node: true, lastRun: { select: { id: true, status: true } } },
  })
  if (!job) throw notFound(JOB)
  return {
    id,
    name: job.node.name,
    parentId: job.node.parentId,
    document: readDocument(job.document),
    revision: job.revision,
    origin: { kind: job.originKind, number: job.originNumber },
    latestVersion: job.latestVersion,
    activeRunId: job.lastRun && isActive(job.lastRun.status) ? job.lastRun.id : null,
    updatedAt: job.node.updatedAt.toISOString(),
  }
}

export async function requireJob(db: Queries, id: string): Promise<void> {
  if ((await db.job.count({ where: { id } })) === 0) throw notFound(JOB)
}

/** Holds the job until the transaction ends, and refuses a caller whose `baseRevision` is stale. */
export async function lockJob(tx: Queries, id: string, baseRevision?: number): Promise<JobRow> {
  const [job] = await tx.$queryRaw<JobRow[]>`SELECT * FROM "Job" WHERE id = ${id} FOR NO KEY UPDATE`
  if (!job) throw notFound(JOB)
  if (baseRevision === undefined || baseRevision === job.revision) return job
  throw new Refusal(
    409,
    {
      code: 'invalid',
      message: say('The job was changed in another tab or by someone else.', '该作业已在其他标签页中或被其他人修改。'),
      remedy: say('Load the newer draft, or save yours over it.', '请加载较新的草稿，或用你的内容覆盖保存。'),
    },
    job.revision,
  )
}

/** Makes a stored draft or version the current draft of a locked job. */
export async function makeCurrent(
  tx: Queries,
  id: string,
  originKind: Origin,
  { number, document: stored }: { readonly number: number; readonly document: string },
): Promise<Job> {
  const document = readDocument(stored)
  await tx.job.updateMany({
    where: { id },
    data: {
      document: stored,
      template: document.template ?? null,
      draftConnections: connectionIdsOf(document),
      revision: { increment: 1 },
      originKind,
      originNumber: number,
    },
  })
  await tx.node.updateMany({ where: { id }, data: { updatedAt: new Date() } })
  return getJob(tx, id)
}
