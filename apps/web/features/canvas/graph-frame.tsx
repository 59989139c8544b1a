import '@xyflow/react/base.css'
import { IconFocusCentered, IconZoomIn, IconZoomOut } from '@tabler/icons-react'
import { Background, Panel, ReactFlow, useReactFlow, type FitViewOptions, type ReactFlowProps } from '@xyflow/react'
import { useMemo, type ReactNode, type Ref } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import type { AnyNode, Link } from './flow-elements.ts'
import { GRID } from './geometry.ts'
import classes from './graph.module.css'
import { LinkLine } from './link-line.tsx'
import { canvasMessages } from './messages.ts'
import { NodeCard } from './node-card.tsx'
import { NoteCard } from './note-card.tsx'

const NODE_TYPES = { card: NodeCard, note: NoteCard }
const EDGE_TYPES = { link: LinkLine }

export const FIT: FitViewOptions<AnyNode> = { maxZoom: 1, padding: { x: '32px', top: '64px', bottom: '104px' } }

export function ZoomButtons(): ReactNode {
  const t = useMessages(canvasMessages)
  const flow = useReactFlow<AnyNode, Link>()
  return (
    <Panel position="bottom-left" className={classes.panel}>
      <IconButton icon={IconZoomOut} label={t.zoomOut} onClick={() => void flow.zoomOut()} />
      <IconButton icon={IconZoomIn} label={t.zoomIn} onClick={() => void flow.zoomIn()} />
      <IconButton icon={IconFocusCentered} label={t.fit} onClick={() => void flow.fitView(FIT)} />
    </Panel>
  )
}

interface GraphFrameProps extends ReactFlowProps<AnyNode, Link> {
  readonly ref?: Ref<HTMLDivElement>
}

/** React Flow with our nodes, edges, colours and words. It fills a flex parent. */
export function GraphFrame({ ref, children, ...props }: GraphFrameProps): ReactNode {
  const t = useMessages(canvasMessages)
  const ariaLabelConfig = useMemo(
    (): GraphFrameProps['ariaLabelConfig'] => ({
      'node.a11yDescription.default': t.nodeHelp,
      'node.a11yDescription.keyboardDisabled': '',
      'node.a11yDescription.ariaLiveMessage': ({ x, y }) => t.moved(x, y),
      'edge.a11yDescription.default': t.edgeHelp,
      'minimap.ariaLabel': t.minimap,
    }),
    [t],
  )
  return (
    <div ref={ref} className={classes.frame}>
      <ReactFlow
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        ariaLabelConfig={ariaLabelConfig}
        fitViewOptions={FIT}
        minZoom={0.1}
        maxZoom={1.75}
        zoomOnDoubleClick={false}
        elevateNodesOnSelect={false}
        deleteKeyCode={null}
        attributionPosition="bottom-center"
        {...props}
      >
        <Background gap={GRID * 2} size={1.2} />
        {children}
      </ReactFlow>
    </div>
  )
}
