import { jobDocumentSchema, TEMPLATES } from '@penstock/core'
import * as z from 'zod'
import { byId, displayName, done, id, problem, time, type Operations } from './operation.ts'
import { runStatus } from './runs.ts'

const parentId = id.nullable().describe('A folder, or null for the top level.')

const treeNode = z.object({
  id: id.describe("For a job, also the job's id."),
  kind: z.enum(['folder', 'job']),
  name: z.string(),
  parentId,
  updatedAt: time,
  template: z.enum(TEMPLATES).nullable(),
  latestVersion: z.int().nullable(),
  lastRun: z.object({ id, status: runStatus, queuedAt: time, error: problem.nullable() }).nullable(),
})
export type TreeNode = z.output<typeof treeNode>

export const treeOperations = {
  getTree: {
    method: 'GET',
    path: '/tree',
    summary: 'Every folder and job, as a flat list: folders first, then by name',
    response: z.array(treeNode),
  },
  createFolder: {
    method: 'POST',
    path: '/folders',
    summary: 'Create a folder',
    body: z.strictObject({ name: displayName, parentId: parentId.default(null) }),
    response: treeNode,
  },
  createJob: {
    method: 'POST',
    path: '/jobs',
    summary: 'Create a job from a template',
    body: z.strictObject({
      name: displayName,
      parentId: parentId.default(null),
      template: z.enum(TEMPLATES).default('database-sync'),
      timeZone: z.string().max(100).optional().describe("The author's time zone; UTC by default."),
      document: jobDocumentSchema.optional().describe("Takes the place of the template's empty document."),
    }),
    response: treeNode,
  },
  updateNode: {
    method: 'PATCH',
    path: '/tree/{id}',
    summary: 'Rename or move a folder or job',
    params: byId,
    body: z.strictObject({ name: displayName.optional(), parentId: parentId.optional() }),
    response: treeNode,
  },
  duplicateNode: {
    method: 'POST',
    path: '/tree/{id}/duplicate',
    summary: 'Copy a job, or a folder with all it holds, beside itself; history is not copied',
    params: byId,
    body: z.strictObject({ name: displayName.optional().describe('By default the name with "(2)", "(3)" and so on.') }),
    response: treeNode,
  },
  deleteNode: {
    method: 'DELETE',
    path: '/tree/{id}',
    summary: 'Delete a job with its history, or a folder with all it holds; refused while one of them runs',
    params: byId,
    response: done,
  },
} as const satisfies Operations
