import { say } from '@penstock/core'
import type { Job, Parsed, User, Version, VersionSummary } from '../api/contract.ts'
import { requireConnections } from '../connections/connections.ts'
import type { Queries } from '../database/database.ts'
import { storableText } from '../database/text.ts'
import type { Prisma } from '../generated/client.ts'
import { notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { readDocument, requireFinished } from './documents.ts'
import { HISTORY_FIELDS, toHistoryEntry } from './drafts.ts'
import { lockJob, makeCurrent, requireJob } from './jobs.ts'

const SUMMARY_FIELDS = { ...HISTORY_FIELDS, note: true } as const
type SummaryRow = Prisma.VersionGetPayload<{ select: typeof SUMMARY_FIELDS }>

function toSummary(row: SummaryRow): VersionSummary {
  return { ...toHistoryEntry(row), note: row.note }
}

export async function findVersion(
  db: Queries,
  jobId: string,
  number: number,
): Promise<SummaryRow & { document: string }> {
  const version = await db.version.findUnique({
    where: { jobId_number: { jobId, number } },
    select: { ...SUMMARY_FIELDS, document: true },
  })
  if (!version) throw notFound(say('version', '版本'))
  return version
}

export function submitVersion(
  { db }: Studio,
  user: User,
  jobId: string,
  { baseRevision, note }: Parsed<'submitVersion', 'body'>,
): Promise<VersionSummary> {
  return db.$transaction(async (tx) => {
    const job = await lockJob(tx, jobId, baseRevision)
    const document = readDocument(job.document)
    requireFinished(document, await requireConnections(tx, document))
    const number = (job.latestVersion ?? 0) + 1
    await tx.job.updateMany({
      where: { id: jobId },
      data: { latestVersion: number, versionConnections: job.draftConnections },
    })
    const data = { jobId, number, document: job.document, note: note ? storableText(note) : null, authorId: user.id }
    return toSummary(await tx.version.create({ data, select: SUMMARY_FIELDS }))
  })
}

export async function listVersions({ db }: Studio, jobId: string): Promise<VersionSummary[]> {
  await requireJob(db, jobId)
  const versions = await db.version.findMany({ where: { jobId }, select: SUMMARY_FIELDS, orderBy: { number: 'desc' } })
  return versions.map(toSummary)
}

export async function getVersion({ db }: Studio, jobId: string, number: number): Promise<Version> {
  const version = await findVersion(db, jobId, number)
  return { ...toSummary(version), document: readDocument(version.document) }
}

export function switchToVersion({ db }: Studio, jobId: string, number: number, baseRevision: number): Promise<Job> {
  return db.$transaction(async (tx) => {
    await lockJob(tx, jobId, baseRevision)
    return makeCurrent(tx, jobId, 'version', await findVersion(tx, jobId, number))
  })
}
