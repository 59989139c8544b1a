// The parts of a job that name other parts.
import type { JobDocument, Shard } from '../job/document.ts'
import type { Path } from './faults.ts'

/** An id, a port or a connection. The engine fills no parameter into these. */
export function isReference(path: Path): boolean {
  if (path[0] !== 'nodes') return path[0] === 'edges'
  if (path.length === 3) return path[2] === 'id' || path[2] === 'connection'
  return path[2] === 'shards' && path[4] === 'connection'
}

/** A label or a note. It is only shown, so nothing is filled into it. */
export function isRemark(path: Path): boolean {
  return path[0] === 'notes' || (path[0] === 'nodes' && path[2] === 'label')
}

/** `rename` is not asked about a connection that has not been chosen. */
export function renameConnections(
  document: JobDocument,
  rename: (connection: string, path: Path) => string,
): JobDocument {
  const renamed = <At extends Shard>(at: At, path: Path): At =>
    at.connection ? { ...at, connection: rename(at.connection, [...path, 'connection']) } : at
  const nodes = document.nodes.map((node, index) => {
    const path = ['nodes', index]
    if (node.kind !== 'source') return node.kind === 'sink' ? renamed(node, path) : node
    const source = renamed(node, path)
    return { ...source, shards: node.shards.map((shard, place) => renamed(shard, [...path, 'shards', place])) }
  })
  return { ...document, nodes }
}
