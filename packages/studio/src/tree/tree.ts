import { randomUUID } from 'node:crypto'
import {
  databaseSyncJob,
  sqlScriptJob,
  sentFolder,
  type DatabaseSync,
  listNames,
  PenstockError,
  say,
  type JobDocument,
  type Template,
} from '@penstock/core'
import type { Parsed, TreeNode, User } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { freeName } from '../free-name.ts'
import type { Prisma } from '../generated/client.ts'
import { connectionIdsOf, readDocument } from '../jobs/documents.ts'
import { notFound } from '../refusal.ts'
import { readProblem } from '../runs/read.ts'
import { lockQueue } from '../runs/turns.ts'
import { requireNoDependents } from '../schedules/dependencies.ts'
import type { Studio } from '../studio.ts'
import { removeState } from '../worker/state-store.ts'
import { changeTree, requireFreePlace, subtreeIds, type Place } from './rules.ts'

const WITH_JOB = {
  job: {
    select: {
      template: true,
      latestVersion: true,
      lastRun: { select: { id: true, status: true, queuedAt: true, error: true } },
    },
  },
} as const

const byName = new Intl.Collator('zh', { numeric: true })

function toTreeNode({
  id,
  name,
  parentId,
  updatedAt,
  job,
}: Prisma.NodeGetPayload<{ include: typeof WITH_JOB }>): TreeNode {
  return {
    id,
    kind: job ? 'job' : 'folder',
    name,
    parentId,
    updatedAt: updatedAt.toISOString(),
    template: (job?.template ?? null) as Template | null,
    latestVersion: job?.latestVersion ?? null,
    lastRun: job?.lastRun
      ? { ...job.lastRun, queuedAt: job.lastRun.queuedAt.toISOString(), error: readProblem(job.lastRun.error) }
      : null,
  }
}

async function getNode(db: Queries, id: string): Promise<TreeNode> {
  const node = await db.node.findUnique({ where: { id }, include: WITH_JOB })
  if (!node) throw notFound(say('folder or job', '文件夹或作业'))
  return toTreeNode(node)
}

/** Adds a job with its first draft; without a document, a folder. */
export async function insertNode(
  tx: Queries,
  user: User,
  node: Place & { readonly id: string },
  document?: JobDocument,
): Promise<void> {
  await tx.node.createMany({ data: node })
  if (!document) return
  const stored = JSON.stringify(document)
  await tx.job.createMany({
    data: {
      id: node.id,
      template: document.template,
      document: stored,
      draftConnections: connectionIdsOf(document),
      versionConnections: [],
    },
  })
  await tx.draft.createMany({ data: { jobId: node.id, number: 1, document: stored, authorId: user.id } })
}

export async function getTree({ db }: Studio): Promise<TreeNode[]> {
  const nodes = (await db.node.findMany({ include: WITH_JOB })).map(toTreeNode)
  return nodes.toSorted((a, b) => Number(a.kind === 'job') - Number(b.kind === 'job') || byName.compare(a.name, b.name))
}

export function createNode({ db }: Studio, user: User, place: Place, document?: JobDocument): Promise<TreeNode> {
  return changeTree(db, async (tx) => {
    await requireFreePlace(tx, place)
    const id = randomUUID()
    await insertNode(tx, user, { id, ...place }, document)
    return getNode(tx, id)
  })
}

const TEMPLATE_SINKS: Partial<Record<Template, DatabaseSync['sink']>> = {
  'to-tsfile': { options: { format: 'tsfile' } },
  'wecom-alert': { firstRun: 'from-now' },
}

export function createJob(
  studio: Studio,
  user: User,
  { template, timeZone, document, ...place }: Parsed<'createJob', 'body'>,
): Promise<TreeNode> {
  if (template === 'sql-script') return createNode(studio, user, place, document ?? sqlScriptJob({ timeZone }))
  // Every other template starts as one source joined to one sink.
  const sink = template && TEMPLATE_SINKS[template]
  return createNode(studio, user, place, document ?? databaseSyncJob({ template, sink, settings: { timeZone } }))
}

export function updateNode({ db }: Studio, id: string, change: Partial<Place>): Promise<TreeNode> {
  return changeTree(db, async (tx) => {
    const node = await getNode(tx, id)
    const { name = node.name, parentId = node.parentId } = change
    await requireFreePlace(tx, { name, parentId }, id)
    await tx.node.update({ where: { id }, data: { name, parentId } })
    return getNode(tx, id)
  })
}

export function duplicateNode({ db }: Studio, user: User, id: string, wantedName?: string): Promise<TreeNode> {
  async function copy(tx: Queries, originalId: string, place: Place): Promise<string> {
    const { job, children } = await tx.node.findUniqueOrThrow({
      where: { id: originalId },
      select: { job: { select: { document: true } }, children: true },
    })
    const copyId = randomUUID()
    await insertNode(tx, user, { id: copyId, ...place }, job ? readDocument(job.document) : undefined)
    for (const child of children) await copy(tx, child.id, { name: child.name, parentId: copyId })
    return copyId
  }

  return changeTree(db, async (tx) => {
    const { name, parentId } = await getNode(tx, id)
    const place = { parentId, name: wantedName ?? freeName(name, await tx.node.findMany({ where: { parentId } })) }
    await requireFreePlace(tx, place)
    return getNode(tx, await copy(tx, id, place))
  })
}

export function deleteNode(studio: Studio, id: string): Promise<void> {
  return changeTree(studio.db, async (tx) => {
    await getNode(tx, id)
    const ids = await subtreeIds(tx, id)
    // No run can start, and no schedule change, after the checks below.
    await lockQueue(studio, tx)
    await requireNoDependents(tx, ids)
    const busy = await tx.node.findMany({
      where: { id: { in: ids }, job: { runs: { some: { status: { in: ['queued', 'running'] } } } } },
    })
    if (busy.length > 0) {
      const names = listNames(busy.map(({ name }) => name))
      throw new PenstockError(
        'busy',
        say(`A run is active in: ${names}.`, `以下作业正在运行：${names}。`),
        say('Stop it or wait for it to end, then delete.', '请先停止或等待运行结束，再删除。'),
      )
    }
    await tx.node.delete({ where: { id } })
    for (const folder of ids.flatMap((jobId) => [jobId, sentFolder(jobId)])) await removeState(tx, `${folder}/`)
  })
}
