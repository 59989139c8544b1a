import { PenstockError, say } from '@penstock/core'
import type { Database, Queries } from '../database/database.ts'
import { LOCKS } from '../database/locks.ts'
import { conflict, notFound } from '../refusal.ts'

/** Changes to the tree take turns, so that two sound ones cannot together make a cycle or a clash. */
export function changeTree<Result>(db: Database, change: (tx: Queries) => Promise<Result>): Promise<Result> {
  return db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${LOCKS.tree})`
    return change(tx)
  })
}

/** The ids of a node and of all below it. */
export async function subtreeIds(tx: Queries, id: string): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH RECURSIVE subtree AS (
      SELECT id FROM "Node" WHERE id = ${id}
      UNION ALL
      SELECT child.id FROM "Node" child JOIN subtree ON child."parentId" = subtree.id
    )
    SELECT id FROM subtree`
  return rows.map((row) => row.id)
}

export interface Place {
  readonly name: string
  readonly parentId: string | null
}

/** Refuses a place that is taken or is not in a folder. `movingId` is the node that goes there, if it exists already. */
export async function requireFreePlace(tx: Queries, { name, parentId }: Place, movingId?: string): Promise<void> {
  if (parentId !== null) {
    const parent = await tx.node.findUnique({ where: { id: parentId }, select: { job: { select: { id: true } } } })
    if (!parent) throw notFound(say('folder', '文件夹'))
    const chooseFolder = say('Choose another folder.', '请选择其他文件夹。')
    if (parent.job) {
      throw new PenstockError(
        'invalid',
        say('A job cannot hold other items.', '作业下不能放置其他项目。'),
        chooseFolder,
      )
    }
    if (movingId && (await subtreeIds(tx, movingId)).includes(parentId)) {
      throw new PenstockError(
        'invalid',
        say('A folder cannot move into itself.', '文件夹不能移动到其自身之内。'),
        chooseFolder,
      )
    }
  }
  const sibling = await tx.node.findFirst({ where: { parentId, name }, select: { id: true } })
  if (sibling && sibling.id !== movingId) {
    throw conflict(
      say(`Something there is already called "${name}".`, `该位置已有名为“${name}”的项目。`),
      say('Choose another name or folder.', '请换一个名称或文件夹。'),
    )
  }
}
