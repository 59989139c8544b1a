import { upstreamOf, type JobDocument, type JobNode } from '@penstock/core'
import { BLANK } from './routes.ts'

/** A document less what never changes its rows. */
export type Meaning = Pick<JobDocument, 'nodes' | 'edges' | 'settings' | 'parameters'>

/** All that decides what reaches a node and leaves it. */
export function upTo({ nodes, edges, settings, parameters }: Meaning, id: string): Meaning {
  const kept = upstreamOf({ edges }, id)
  // A node acts otherwise once its second output leads somewhere, though not by where.
  const further = edges.filter(({ from, fromPort }) => from === id && fromPort !== 'out').slice(0, 1)
  return {
    nodes: [...nodes.filter((node) => kept.has(node.id)), ...further.map(({ to }) => ({ ...BLANK.sink, id: to }))],
    edges: [...edges.filter(({ to }) => kept.has(to)), ...further.map((edge) => ({ ...edge, toPort: 'in' }))],
    settings,
    parameters,
  }
}

export function withNodes<Document extends Meaning>(document: Document, ...changed: JobNode[]): Document {
  return { ...document, nodes: document.nodes.map((node) => changed.find(({ id }) => id === node.id) ?? node) }
}
