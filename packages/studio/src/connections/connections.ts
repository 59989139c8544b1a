import { randomUUID } from 'node:crypto'
import { endsOf, listNames, PenstockError, say, type Connection, type JobDocument } from '@penstock/core'
import type { Parsed, SavedConnection } from '../api/contract.ts'
import { isUniqueViolation, type Queries } from '../database/database.ts'
import type { Connection as ConnectionRow } from '../generated/client.ts'
import { connectionIdsOf } from '../jobs/documents.ts'
import { conflict, notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { publicOptions, resolveOptions, revealConnection, sealOptions } from './options.ts'

const CONNECTION = say('connection', '数据源')

async function toSaved(db: Queries, rows: readonly ConnectionRow[]): Promise<SavedConnection[]> {
  const ids = rows.map(({ id }) => id)
  const jobs = await db.job.findMany({
    where: {
      OR: [
        { draftConnections: { hasSome: ids } },
        { versionConnections: { hasSome: ids } },
        { schedule: { connections: { hasSome: ids } } },
      ],
    },
    select: {
      draftConnections: true,
      versionConnections: true,
      schedule: { select: { connections: true } },
      node: { select: { id: true, name: true } },
    },
    orderBy: { node: { name: 'asc' } },
  })
  return rows.map((row) => ({
    id: row.id,
    name: row.name,
    connector: row.connector,
    options: publicOptions(row),
    secretsSet: row.secretNames,
    usedBy: jobs
      .filter((job) =>
        [job.draftConnections, job.versionConnections, job.schedule?.connections].flat().includes(row.id),
      )
      .map((job) => job.node),
    createdAt: row.createdAt.toISOString(),
    updatedAt: row.updatedAt.toISOString(),
  }))
}

async function findRow(db: Queries, id: string): Promise<ConnectionRow> {
  const row = await db.connection.findUnique({ where: { id } })
  if (!row) throw notFound(CONNECTION)
  return row
}

function refuseTakenName(name: string): (error: unknown) => never {
  return (error) => {
    if (!isUniqueViolation(error)) throw error
    throw conflict(
      say(`A connection is already called "${name}".`, `已有名为“${name}”的数据源。`),
      say('Choose another name.', '请换一个名称。'),
    )
  }
}

export async function listConnections({ db }: Studio): Promise<SavedConnection[]> {
  return toSaved(db, await db.connection.findMany({ orderBy: { name: 'asc' } }))
}

export async function getConnection(db: Queries, id: string): Promise<SavedConnection> {
  const [saved] = await toSaved(db, await db.connection.findMany({ where: { id } }))
  if (!saved) throw notFound(CONNECTION)
  return saved
}

export async function createConnection(
  { db, vault }: Studio,
  { name, connector, options }: Parsed<'createConnection', 'body'>,
  id: string = randomUUID(),
): Promise<SavedConnection> {
  const stored = sealOptions(vault, id, resolveOptions(vault, { connector, options }))
  await db.connection.create({ data: { id, name, connector, ...stored } }).catch(refuseTakenName(name))
  return getConnection(db, id)
}

export async function updateConnection(
  { db, vault }: Studio,
  id: string,
  { name, options }: Parsed<'updateConnection', 'body'>,
): Promise<SavedConnection> {
  // Address and secrets are written together, so no two edits can pair one's address with the other's secrets.
  const saved = await findRow(db, id)
  const stored = sealOptions(vault, id, resolveOptions(vault, { connector: saved.connector, options }, saved))
  await db.connection.updateMany({ where: { id }, data: { name, ...stored } }).catch(refuseTakenName(name))
  return getConnection(db, id)
}

export async function deleteConnection({ db }: Studio, id: string): Promise<void> {
  await db.$transaction(async (tx) => {
    // Waits for any submit that counts on it; see `requireConnections`.
    await tx.$executeRaw`SELECT FROM "Connection" WHERE id = ${id} FOR UPDATE`
    const { name, usedBy } = await getConnection(tx, id)
    if (usedBy.length > 0) {
      const jobs = listNames(usedBy.map((job) => job.name))
      throw conflict(
        say(`Connection "${name}" is used by: ${jobs}.`, `数据源“${name}”正被以下作业使用：${jobs}。`),
        say(
          'Delete those jobs, or give their drafts, latest versions and pinned versions another connection.',
          '请删除这些作业，或在其草稿、最新版本和调度固定的版本中改用其他数据源。',
        ),
      )
    }
    await tx.connection.delete({ where: { id } })
  })
}

/** A saved connection with its secrets in the clear, for a worker. */
export async function loadConnection({ db, vault }: Studio, id: string): Promise<Connection> {
  return revealConnection(vault, await findRow(db, id))
}

/** Unsaved form values as a connection, for a worker. */
export async function loadEditedConnection(
  { db, vault }: Studio,
  { id, ...edited }: Parsed<'testConnectionOptions', 'body'>,
): Promise<Connection> {
  return resolveOptions(vault, edited, id === undefined ? undefined : await findRow(db, id))
}

/** The connections that a document names. In a transaction, they cannot be deleted until it ends. */
export async function requireConnections(db: Queries, document: JobDocument): Promise<ConnectionRow[]> {
  const ids = connectionIdsOf(document)
  const rows = await db.$queryRaw<ConnectionRow[]>`SELECT * FROM "Connection" WHERE id = ANY(${ids}) FOR KEY SHARE`
  const orphan = endsOf(document).find(({ connection }) => connection && !rows.some(({ id }) => id === connection))
  if (!orphan) return rows
  throw new PenstockError(
    'invalid',
    orphan.kind === 'source'
      ? say("The job's source connection does not exist.", '作业的来源数据源不存在。')
      : say("The job's target connection does not exist.", '作业的目标数据源不存在。'),
    say('Choose another one in the job, and save it.', '请在作业中重新选择数据源并保存。'),
  )
}

export async function loadConnectionsOf(
  { db, vault }: Studio,
  document: JobDocument,
): Promise<Record<string, Connection>> {
  const rows = await requireConnections(db, document)
  return Object.fromEntries(rows.map((row) => [row.id, revealConnection(vault, row)]))
}

/** Those that still exist: to a draft, one that is gone is a fault of its node alone. */
export async function loadDraftConnections(
  { db, vault }: Studio,
  { document, node }: { readonly document: JobDocument; readonly node?: string },
): Promise<Record<string, Connection>> {
  if (node !== undefined && !document.nodes.some(({ id }) => id === node))
    throw new PenstockError('invalid', say(`The job has no node "${node}".`, `作业中没有节点“${node}”。`))
  const rows = await db.connection.findMany({ where: { id: { in: connectionIdsOf(document) } } })
  return Object.fromEntries(rows.map((row) => [row.id, revealConnection(vault, row)]))
}
