import type { JobDocument } from '@penstock/core'
import type { RunProgress } from '@penstock/studio/contract'
import { useReactFlow, useViewportStore, type NodeChangeset } from '@xyflow/react'
import { useEffect, useMemo, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { positionsOf } from './auto-layout.ts'
import { useFlowElements, type AnyNode } from './flow-elements.ts'
import { FIT, GraphFrame, ZoomButtons } from './graph-frame.tsx'
import type { GraphMarks } from './marks.ts'
import { canvasMessages } from './messages.ts'
import { runFigures } from './run-figures.ts'

export interface GraphViewProps {
  readonly document: JobDocument
  readonly marks?: GraphMarks
  /** A run of this very document. */
  readonly run?: RunProgress
  /** A node's id. */
  readonly selected?: string
  readonly onSelect?: (id: string | undefined) => void
}

const TIGHT_FIT = { ...FIT, padding: { x: '24px', top: '20px', bottom: '48px' } } as const

/** Shows all of the graph again when it, or the room for it, changes. */
function KeepInView({ document }: { document: JobDocument }): ReactNode {
  const { fitView } = useReactFlow<AnyNode>()
  const room = useViewportStore(({ width, height }) => `${width} ${height}`)
  useEffect(() => void fitView(TIGHT_FIT), [fitView, room, document])
  return null
}

export function ShownGraph({ document, marks, run, selected, onSelect }: GraphViewProps): ReactNode {
  const t = useMessages(canvasMessages)
  const positions = useMemo(() => positionsOf(document), [document])
  const figures = useMemo(() => run && runFigures(document, run), [document, run])
  const elements = useFlowElements(document, positions, { marks, figures })
  const nodes = useMemo(
    () =>
      elements.nodes.map((node) =>
        node.type === 'note'
          ? { ...node, selectable: false }
          : node.data.id === selected
            ? { ...node, selected: true }
            : node,
      ),
    [elements.nodes, selected],
  )
  function select(changes: NodeChangeset<AnyNode>): void {
    const selections = changes.getByType('select')
    const chosen = selections.find((change) => change.selected)?.id
    if (selections.length > 0) onSelect?.(nodes.find(({ id }) => id === chosen)?.data.id)
  }
  return (
    <GraphFrame
      aria-label={t.graph}
      nodes={nodes}
      edges={elements.edges}
      fitView
      fitViewOptions={TIGHT_FIT}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={onSelect !== undefined}
      edgesFocusable={false}
      elementsSelectable={onSelect !== undefined}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      attributionPosition="bottom-right"
      onNodesChange={select}
    >
      <ZoomButtons />
      <KeepInView document={document} />
    </GraphFrame>
  )
}
