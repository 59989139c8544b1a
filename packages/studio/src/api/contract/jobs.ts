import { jobDocumentSchema } from '@penstock/core'
import * as z from 'zod'
import { byId, counter, counterInUrl, id, time, type Operations } from './operation.ts'

export const MAX_DRAFTS = 10

const job = z.object({
  id,
  name: z.string(),
  parentId: id.nullable(),
  document: jobDocumentSchema.describe('The current draft.'),
  revision: z.int().describe('Rises with each save and switch.'),
  origin: z
    .object({ kind: z.enum(['draft', 'version']), number: z.int() })
    .describe('The draft or version that `document` was saved as, or switched to.'),
  latestVersion: z.int().nullable(),
  activeRunId: id.nullable(),
  updatedAt: time,
})
export type Job = z.output<typeof job>

const draftSummary = z.object({ number: z.int(), author: z.string().nullable(), createdAt: time })
const versionSummary = draftSummary.extend({ note: z.string().nullable() })
const draft = draftSummary.extend({ document: jobDocumentSchema })
const version = versionSummary.extend({ document: jobDocumentSchema })
export type DraftSummary = z.output<typeof draftSummary>
export type VersionSummary = z.output<typeof versionSummary>
export type Draft = z.output<typeof draft>
export type Version = z.output<typeof version>

const byNumber = byId.extend({ number: counterInUrl })
const based = z.strictObject({
  baseRevision: counter.describe('The revision that was last read. Any but the current one is refused with 409.'),
})

export const jobOperations = {
  getJob: { method: 'GET', path: '/jobs/{id}', summary: 'Read a job', params: byId, response: job },
  saveDraft: {
    method: 'POST',
    path: '/jobs/{id}/drafts',
    summary: `Save a draft, finished or not; the latest ${MAX_DRAFTS} are kept`,
    params: byId,
    body: based.extend({ document: jobDocumentSchema }),
    response: job,
  },
  listDrafts: {
    method: 'GET',
    path: '/jobs/{id}/drafts',
    summary: 'List drafts, newest first',
    params: byId,
    response: z.array(draftSummary),
  },
  getDraft: {
    method: 'GET',
    path: '/jobs/{id}/drafts/{number}',
    summary: 'Read a draft',
    params: byNumber,
    response: draft,
  },
  switchToDraft: {
    method: 'POST',
    path: '/jobs/{id}/drafts/{number}/switch',
    summary: 'Make a draft the current one; no draft is added or lost',
    params: byNumber,
    body: based,
    response: job,
  },
  submitVersion: {
    method: 'POST',
    path: '/jobs/{id}/versions',
    summary: 'Submit the current draft as the next version',
    params: byId,
    body: based.extend({ note: z.string().trim().max(2_000).optional() }),
    response: versionSummary,
  },
  listVersions: {
    method: 'GET',
    path: '/jobs/{id}/versions',
    summary: 'List versions, newest first',
    params: byId,
    response: z.array(versionSummary),
  },
  getVersion: {
    method: 'GET',
    path: '/jobs/{id}/versions/{number}',
    summary: 'Read a version',
    params: byNumber,
    response: version,
  },
  switchToVersion: {
    method: 'POST',
    path: '/jobs/{id}/versions/{number}/switch',
    summary: "Make a version's document the current draft; the version stays as it is",
    params: byNumber,
    body: based,
    response: job,
  },
} as const satisfies Operations
