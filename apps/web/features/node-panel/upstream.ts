import { upstreamOf, type JobDocument, type JobNode } from '@penstock/core'

/** A document less what never changes its rows. */
export type Meaning = Pick<JobDocument, 'nodes' | 'edges' | 'settings' | 'parameters'>

/** All that decides what reaches a node and leaves it. */
export function upTo({ nodes, edges, settings, parameters }: Meaning, id: string): Meaning {
  const kept = upstreamOf({ edges }, id)
  return {
    nodes: nodes.filter((node) => kept.has(node.id)),
    edges: edges.filter(({ to }) => kept.has(to)),
    settings,
    parameters,
  }
}

export function withNodes<Document extends Meaning>(document: Document, ...changed: JobNode[]): Document {
  return { ...document, nodes: document.nodes.map((node) => changed.find(({ id }) => id === node.id) ?? node) }
}
