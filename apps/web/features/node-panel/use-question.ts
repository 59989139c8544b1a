import { useDebouncedValue } from '@mantine/hooks'
import type { JobDocument, JobNode } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { useMemo } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { upTo, type Meaning } from './upstream.ts'

const PAUSE_MILLISECONDS = 350

interface Question {
  /** The whole document, with each node called what the screen calls it. */
  readonly titled: Meaning
  /** The JSON of the document to ask with. */
  readonly latest: string
  /** It follows `latest` once edits pause. */
  readonly asked: string
}

/** A connection that has been deleted is one that is still to be chosen. */
function asShown(node: JobNode, label: string, connections: readonly SavedConnection[] | undefined): JobNode {
  const isOrphan = node.kind !== 'transform' && connections?.some(({ id }) => id === node.connection) === false
  return isOrphan ? { ...node, label, connection: '' } : { ...node, label }
}

/** Moves, notes and, given a node, edits downstream of it leave the question as it is. */
export function useQuestion({ nodes, edges, settings, parameters }: JobDocument, nodeId?: string): Question {
  const title = useNodeTitle()
  const connections = useConnections().data
  const titled = useMemo(
    () => ({ nodes: nodes.map((node) => asShown(node, title(node), connections)), edges, settings, parameters }),
    [nodes, edges, settings, parameters, title, connections],
  )
  const latest = useMemo(() => JSON.stringify(nodeId === undefined ? titled : upTo(titled, nodeId)), [titled, nodeId])
  const [asked] = useDebouncedValue(latest, PAUSE_MILLISECONDS)
  return { titled, latest, asked }
}
