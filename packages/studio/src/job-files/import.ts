import { randomUUID } from 'node:crypto'
import { manifestOf } from '@penstock/connectors/manifests'
import { connectionsOf, listNames, PenstockError, say, type UrlParts, type Variables } from '@penstock/core'
import {
  readJobFile,
  refuseUndefinedConnections,
  renameConnections,
  TextError,
  withUrlOptions,
  type JobFile,
} from '@penstock/core/job-file'
import type { ImportPlan, Parsed, User } from '../api/contract.ts'
import { displayName } from '../api/contract/operation.ts'
import { requireConnections } from '../connections/connections.ts'
import { sealOptions } from '../connections/options.ts'
import { freeName } from '../free-name.ts'
import { notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { changeTree, requireFreePlace } from '../tree/rules.ts'
import { insertNode } from '../tree/tree.ts'
import { connectionToCreate, planConnection, replacedConnection } from './file-connections.ts'

const MAX_CONNECTIONS = 1_000

/** The variables outside its connections are added to `found`. */
function read(text: string, variables: Variables, found = new Set<string>()): JobFile {
  const file = readJobFile(text, variables, (name) => found.add(name))
  refuseUndefinedConnections(file)
  if (file.connections.size <= MAX_CONNECTIONS) return file
  throw new PenstockError(
    'invalid',
    say(
      `A job file may have at most ${MAX_CONNECTIONS} connections.`,
      `作业文件最多包含 ${MAX_CONNECTIONS} 个数据源。`,
    ),
  )
}

export async function planImport(
  studio: Studio,
  { text, variables }: Parsed<'planImport', 'body'>,
): Promise<ImportPlan> {
  const found = new Set<string>()
  try {
    const file = read(text, variables, found)
    const rows = await studio.db.connection.findMany({ orderBy: { name: 'asc' } })
    const connections = await Promise.all(
      connectionsOf(file.document).map((name) => planConnection(studio, name, file.connections.get(name)!, rows)),
    )
    return { variables: [...found], connections, nodes: file.document.nodes.length, faults: [] }
  } catch (error) {
    // A value for a variable may be all that it lacks.
    if (error instanceof TextError)
      return { variables: [...found], connections: [], nodes: 0, faults: [...error.lines] }
    throw error
  }
}

export async function importJob(
  studio: Studio,
  user: User,
  { text, variables, connections: choices, ...place }: Parsed<'importJob', 'body'>,
): Promise<{ id: string }> {
  const file = read(text, variables)
  // A mistyped name would leave the job on the connection that it was meant to leave.
  const strays = listNames(Object.keys(choices).filter((name) => !file.connections.has(name)))
  if (strays)
    throw new PenstockError('invalid', say(`The file has no connection ${strays}.`, `文件中没有数据源 ${strays}。`))

  const rows = await studio.db.connection.findMany({ orderBy: { name: 'asc' } })
  const ids = new Map<string, string>()
  const places = new Map<string, UrlParts>()
  const created: string[] = []
  for (const name of connectionsOf(file.document)) {
    const written = file.connections.get(name)!
    const choice = Object.hasOwn(choices, name)
      ? choices[name]!
      : ((await planConnection(studio, name, written, rows)).match ?? { variables: {} })
    if ('id' in choice) {
      if (choice.id !== null && !rows.some(({ id }) => id === choice.id)) throw notFound(say('connection', '数据源'))
      ids.set(name, choice.id ?? '')
      const replaced = replacedConnection(studio, name, written)
      if (replaced) places.set(name, replaced)
    } else {
      places.set(name, await connectionToCreate(studio, name, written, choice.variables))
      ids.set(name, randomUUID())
      created.push(name)
    }
  }
  const document = renameConnections(withUrlOptions(file, places, manifestOf), (name) => ids.get(name)!)

  return changeTree(studio.db, async (tx) => {
    await requireFreePlace(tx, place)
    const taken = await tx.connection.findMany({ select: { name: true } })
    for (const inFile of created) {
      const [id, { connection }] = [ids.get(inFile)!, places.get(inFile)!]
      const name = freeName(displayName.safeParse(inFile).data ?? connection.connector, taken)
      taken.push({ name })
      const stored = sealOptions(studio.vault, id, connection)
      await tx.connection.create({ data: { id, name, connector: connection.connector, ...stored } })
    }
    await requireConnections(tx, document)
    const id = randomUUID()
    await insertNode(tx, user, { id, ...place }, document)
    return { id }
  })
}
