import { PenstockError, say } from '@penstock/core'
import { MAX_DRAFTS, type Draft, type DraftSummary, type Job, type Parsed, type User } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Prisma } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import { readDocument } from './documents.ts'
import { lockJob, makeCurrent, requireJob } from './jobs.ts'

/** What drafts and versions both show in a list. */
export const HISTORY_FIELDS = { number: true, createdAt: true, author: { select: { name: true } } } as const
type HistoryRow = Prisma.DraftGetPayload<{ select: typeof HISTORY_FIELDS }>

export function toHistoryEntry({ number, author, createdAt }: HistoryRow): DraftSummary {
  return { number, author: author.name, createdAt: createdAt.toISOString() }
}

async function findDraft(db: Queries, jobId: string, number: number): Promise<HistoryRow & { document: string }> {
  const draft = await db.draft.findUnique({
    where: { jobId_number: { jobId, number } },
    select: { ...HISTORY_FIELDS, document: true },
  })
  if (draft) return draft
  throw new PenstockError(
    'not-found',
    say(`The job has no draft ${number}.`, `该作业没有草稿 ${number}。`),
    say(
      `Only the latest ${MAX_DRAFTS} are kept. Choose one of those.`,
      `草稿只保存最近 ${MAX_DRAFTS} 个，请从中选择。`,
    ),
  )
}

export function saveDraft(
  { db }: Studio,
  user: User,
  jobId: string,
  { baseRevision, document }: Parsed<'saveDraft', 'body'>,
): Promise<Job> {
  return db.$transaction(async (tx) => {
    const job = await lockJob(tx, jobId, baseRevision)
    const draft = { number: job.latestDraft + 1, document: JSON.stringify(document) }
    await tx.draft.createMany({ data: { ...draft, jobId, authorId: user.id } })
    await tx.draft.deleteMany({ where: { jobId, number: { lte: draft.number - MAX_DRAFTS } } })
    await tx.job.updateMany({ where: { id: jobId }, data: { latestDraft: draft.number } })
    return makeCurrent(tx, jobId, 'draft', draft)
  })
}

export async function listDrafts({ db }: Studio, jobId: string): Promise<DraftSummary[]> {
  await requireJob(db, jobId)
  const drafts = await db.draft.findMany({ where: { jobId }, select: HISTORY_FIELDS, orderBy: { number: 'desc' } })
  return drafts.map(toHistoryEntry)
}

export async function getDraft({ db }: Studio, jobId: string, number: number): Promise<Draft> {
  const draft = await findDraft(db, jobId, number)
  return { ...toHistoryEntry(draft), document: readDocument(draft.document) }
}

export function switchToDraft({ db }: Studio, jobId: string, number: number, baseRevision: number): Promise<Job> {
  return db.$transaction(async (tx) => {
    await lockJob(tx, jobId, baseRevision)
    return makeCurrent(tx, jobId, 'draft', await findDraft(tx, jobId, number))
  })
}
