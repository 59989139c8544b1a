import type { JobDocument, JobNode } from '@penstock/core'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import type { Shapes } from './use-shapes.ts'

/** What each part of a node's panel is given. */
export interface PartProps<Node extends JobNode> {
  readonly document: JobDocument
  readonly node: Node
  readonly shapes: Shapes
  readonly starter: RunStarter
  /** With the nodes that have changed. */
  readonly onChange: (...nodes: JobNode[]) => void
  readonly onOpen?: (nodeId: string) => void
}
