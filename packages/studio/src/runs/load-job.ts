import { nodeTitle, repeatedNames, type JobDocument, type RunRequest } from '@penstock/core'
import { requireConnections } from '../connections/connections.ts'
import { revealConnection } from '../connections/options.ts'
import type { Studio } from '../studio.ts'
import { getRunDocument } from './read.ts'

/** So that the log calls each node what the canvas does. Where two would read alike, their ids tell them apart. */
function labelled(document: JobDocument, connections: readonly { id: string; name: string }[]): JobDocument {
  const titles = document.nodes.map((node) => nodeTitle(node, connections, 'en'))
  const repeated = new Set(repeatedNames(titles))
  const nodes = document.nodes.map((node, place) => {
    const title = titles[place]!
    return { ...node, label: node.label ?? (repeated.has(title) ? `${title} (${node.id})` : title) }
  })
  return { ...document, nodes }
}

/** A run's job, as the engine takes it. */
export async function loadJobOf(
  { db, vault }: Studio,
  runId: string,
): Promise<Pick<RunRequest, 'document' | 'connections'>> {
  const document = await getRunDocument(db, runId)
  const rows = await requireConnections(db, document)
  return {
    document: labelled(document, rows),
    connections: Object.fromEntries(rows.map((row) => [row.id, revealConnection(vault, row)])),
  }
}
