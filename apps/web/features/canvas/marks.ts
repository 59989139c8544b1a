import type { Edge } from '@penstock/core'

export type Mark = 'added' | 'removed' | 'changed'

/** How a graph differs from another: nodes by id, and edges by `edgeKey`. */
export interface GraphMarks {
  readonly nodes: Readonly<Record<string, Mark>>
  readonly edges: Readonly<Record<string, Mark>>
}

export function edgeKey({ from, fromPort, to, toPort }: Edge): string {
  return JSON.stringify([from, fromPort, to, toPort])
}
