import { useDebouncedValue } from '@mantine/hooks'
import type { JobDocument } from '@penstock/core'
import { useMemo } from 'react'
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

/** Moves, notes and, given a node, edits downstream of it leave the question as it is. */
export function useQuestion({ nodes, edges, settings, parameters }: JobDocument, nodeId?: string): Question {
  const title = useNodeTitle()
  const titled = useMemo(
    () => ({ nodes: nodes.map((node) => ({ ...node, label: title(node) })), edges, settings, parameters }),
    [nodes, edges, settings, parameters, title],
  )
  const latest = useMemo(() => JSON.stringify(nodeId === undefined ? titled : upTo(titled, nodeId)), [titled, nodeId])
  const [asked] = useDebouncedValue(latest, PAUSE_MILLISECONDS)
  return { titled, latest, asked }
}
