import type { Edge, JobDocument, JobNode, Localized } from '@penstock/core'
import { SelectionMode, useReactFlow, type NodeChangeset, type OnConnectEnd, type SelectionChange } from '@xyflow/react'
import {
  useCallback,
  useMemo,
  useState,
  type DragEvent,
  type FocusEvent,
  type MouseEvent,
  type ReactNode,
  type Ref,
} from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import type { CanvasCommands } from './canvas-commands.ts'
import { DraftLink, portOf, RefusalAtContext } from './draft-link.tsx'
import { flowId, type AnyNode, type FlowElements, type Link } from './flow-elements.ts'
import { centredOn, edgeUnder, GRID, type Point, type Port, type Positions } from './geometry.ts'
import type { GraphActions } from './graph-actions.ts'
import { canSplice, edgeAt, selectionOf, spliced, withPositions, type Selection } from './graph-edits.ts'
import { GraphFrame } from './graph-frame.tsx'
import { edgeKey } from './marks.ts'
import { canvasMessages } from './messages.ts'

const SNAP: [number, number] = [GRID, GRID]
const ADDING_KEYS = ['Shift', 'Control', 'Meta']

/** Where a node has been moved to, or how large a note has been made. */
type Change = { readonly position: Point } | { readonly width: number; readonly height: number }
/** By React Flow's ids. */
type Gesture = ReadonlyMap<string, Change>

interface EditableGraphProps {
  readonly ref: Ref<HTMLDivElement>
  readonly document: JobDocument
  readonly positions: Positions
  readonly elements: FlowElements
  readonly selection: Selection
  readonly commands: CanvasCommands
  readonly actions: GraphActions
  /** What is being dragged from the palette. */
  readonly carried: JobNode | undefined
  readonly onChange: (document: JobDocument) => void
  readonly onSelect: (change: (selection: Selection) => Selection) => void
  readonly children: ReactNode
}

const partOf = ({ type }: AnyNode): 'nodes' | 'notes' => (type === 'card' ? 'nodes' : 'notes')

function toggled(selection: Selection, part: keyof Selection, id: string, selected: boolean): Selection {
  const ids = new Set(selection[part])
  if (selected) ids.add(id)
  else ids.delete(id)
  return { ...selection, [part]: ids }
}

function withGesture(document: JobDocument, gesture: Gesture): JobDocument {
  const moved = document.nodes.flatMap(({ id }) => {
    const change = gesture.get(flowId('card', id))
    return change && 'position' in change ? [[id, change.position] as const] : []
  })
  const notes = document.notes?.map((note) => {
    const change = gesture.get(flowId('note', note.id))
    return { ...note, ...(change && 'position' in change ? change.position : change) }
  })
  return { ...withPositions(document, moved), notes }
}

/**
 * The graph under the pointer. A drag is held here until it ends, so that its steps redraw only what moves, and the
 * document changes once.
 */
export function EditableGraph(props: EditableGraphProps): ReactNode {
  const { ref, document, positions, elements, selection, commands, actions, carried, onChange, onSelect } = props
  const t = useMessages(canvasMessages)
  const flow = useReactFlow<AnyNode, Link>()
  const [fitsAtFirst] = useState(elements.nodes.length > 0)
  const [gesture, setGesture] = useState<Gesture>()
  const [aimedAt, setAimedAt] = useState<Edge>()

  const selectedNodes = useMemo(
    () =>
      elements.nodes.map((node) => (selection[partOf(node)].has(node.data.id) ? { ...node, selected: true } : node)),
    [elements.nodes, selection],
  )
  const nodes = useMemo(
    () =>
      gesture
        ? selectedNodes.map((node) => (gesture.has(node.id) ? { ...node, ...gesture.get(node.id) } : node))
        : selectedNodes,
    [selectedNodes, gesture],
  )
  const edges = useMemo(() => {
    const aimedKey = aimedAt && edgeKey(aimedAt)
    return elements.edges.map((link) => {
      const key = edgeKey(link.data.edge)
      if (key === aimedKey) return { ...link, data: { ...link.data, aimedAt: true } }
      return selection.edges.has(key) ? { ...link, selected: true } : link
    })
  }, [elements.edges, selection, aimedAt])

  /** The one node that is being moved, and the edge that it would go into. */
  function insertion(moves: Gesture): { node: JobNode; edge: Edge } | undefined {
    const [only] = moves
    if (moves.size !== 1 || !only || !('position' in only[1])) return undefined
    const node = document.nodes.find(({ id }) => flowId('card', id) === only[0])
    const edge = node && canSplice(document, node) ? edgeUnder(document, positions, only[1].position) : undefined
    return node && edge && { node, edge }
  }

  function changeNodes(changes: NodeChangeset<AnyNode>): void {
    for (const { id, selected } of changes.getByType('select')) {
      const node = flow.getNode(id)
      if (node) onSelect((now) => toggled(now, partOf(node), node.data.id, selected))
    }
    const moves = changes.getByType('position').filter(({ position }) => position)
    // React Flow also reports sizes that it has only measured.
    const resizes = changes
      .getByType('dimensions')
      .filter(({ resizing, dimensions }) => resizing !== undefined && dimensions)
    if (moves.length + resizes.length === 0) return
    const next = new Map<string, Change>([
      ...moves.map(({ id, position }) => [id, { position: position! }] as const),
      ...resizes.map(({ id, dimensions }) => [id, dimensions!] as const),
    ])
    const goesOn = moves.some(({ dragging }) => dragging) || resizes.some(({ resizing }) => resizing)
    const into = goesOn || gesture ? insertion(next) : undefined
    setGesture(goesOn ? next : undefined)
    setAimedAt(goesOn ? into?.edge : undefined)
    if (goesOn) return
    const moved = withGesture(document, next)
    onChange(into ? spliced(moved, into.node, into.edge) : moved)
  }

  function selectEdge({ id, selected }: SelectionChange): void {
    const link = flow.getEdge(id)
    if (link) onSelect((now) => toggled(now, 'edges', edgeKey(link.data.edge), selected))
  }

  const refusalAt = useCallback(
    (start: Port, point: Point): Localized | undefined => {
      const edge = edgeAt(document, positions, start, point)
      return edge && edge.from !== edge.to ? commands.refusalOf(edge) : undefined
    },
    [document, positions, commands],
  )

  // A link may end anywhere on a node, so React Flow's own verdict, which knows only ports, is not used.
  const endLink: OnConnectEnd = (event, { fromNode, fromHandle }) => {
    const start = fromNode && fromHandle && flow.getNode(fromNode.id)
    if (!start) return
    const { clientX: x, clientY: y } = 'changedTouches' in event ? event.changedTouches[0]! : event
    const port = portOf(start, fromHandle)
    const at = flow.screenToFlowPosition({ x, y }, { snapToGrid: false })
    const edge = edgeAt(document, positions, port, at)
    if (edge) commands.link(edge)
    else if (port.side === 'output') actions.offer({ port, at }, { x, y })
  }

  /** The keys act on the selection, so it follows the Tab key. */
  function selectFocused({ target }: FocusEvent): void {
    const node = target.matches(':focus-visible') ? flow.getNode(target.getAttribute('data-id') ?? '') : undefined
    if (node && !node.selected) onSelect(() => selectionOf({ [partOf(node)]: [node.data.id] }))
  }

  const pointOf = ({ clientX: x, clientY: y }: DragEvent): Point => flow.screenToFlowPosition({ x, y })
  const open = useCallback(
    (_: MouseEvent, node: AnyNode) => node.type === 'card' && actions.open(node.data.id),
    [actions],
  )

  return (
    <RefusalAtContext value={refusalAt}>
      <GraphFrame
        ref={ref}
        aria-label={t.canvas}
        nodes={nodes}
        edges={edges}
        fitView={fitsAtFirst}
        snapToGrid
        snapGrid={SNAP}
        selectionMode={SelectionMode.Partial}
        multiSelectionKeyCode={ADDING_KEYS}
        connectOnClick={false}
        connectionDragThreshold={4}
        connectionLineComponent={DraftLink}
        onNodesChange={changeNodes}
        onEdgesChange={(changes) => changes.getByType('select').forEach(selectEdge)}
        onNodeDoubleClick={open}
        onFocus={selectFocused}
        onConnectEnd={endLink}
        onDragOver={(event) => {
          if (!carried) return
          event.preventDefault()
          if (carried.kind === 'transform') setAimedAt(edgeUnder(document, positions, centredOn(pointOf(event))))
        }}
        onDragLeave={() => setAimedAt(undefined)}
        onDrop={(event) => {
          event.preventDefault()
          setAimedAt(undefined)
          if (carried) commands.drop(carried, pointOf(event))
        }}
      >
        {props.children}
      </GraphFrame>
    </RefusalAtContext>
  )
}
