// A job document as React Flow's nodes and edges. Their data is plain, so that what has not changed is not redrawn.
import {
  inputsOf,
  outputsOf,
  type Edge,
  type JobDocument,
  type JobNode,
  type NodeShape,
  type Note,
  type Problem,
} from '@penstock/core'
import { replaceEqualDeep } from '@tanstack/react-query'
import { Position, type Edge as FlowEdge, type Node as FlowNode, type NodeHandle } from '@xyflow/react'
import { useMemo, useState } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { NODE, NOTE, portHeight, type Positions } from './geometry.ts'
import { edgeKey, type GraphMarks, type Mark } from './marks.ts'
import { canvasMessages } from './messages.ts'
import { emblemOf, type Emblem } from './node-icon.tsx'
import { nodeSummary } from './node-summary.ts'
import { useNodeTitle } from './node-title.ts'
import type { NodeFigures, RunFigures } from './run-figures.ts'

export type CardData = {
  readonly id: string
  readonly kind: JobNode['kind']
  readonly emblem: Emblem
  readonly title: string
  readonly summary: string
  readonly inputs: readonly string[]
  /** With whether an edge leaves each. */
  readonly outputs: readonly { readonly port: string; readonly linked: boolean }[]
  readonly shape?: NodeShape['ports'][string]
  readonly blocked?: boolean
  readonly problem?: Problem
  readonly figures?: Omit<NodeFigures, 'ports' | 'failure'>
  readonly mark?: Mark
}

export type LinkData = {
  readonly edge: Edge
  readonly rows?: number
  /** Rows a second, while some are passing. */
  readonly rate?: number
  /** It leads into a node that failed. */
  readonly failed: boolean
  readonly mark?: Mark
  /** A node is held over it, and would be inserted. */
  readonly aimedAt?: boolean
}

export type CardNode = FlowNode<CardData, 'card'>
export type NoteNode = FlowNode<Note, 'note'>
export type AnyNode = CardNode | NoteNode
export type Link = FlowEdge<LinkData, 'link'> & { readonly data: LinkData }

/** What is drawn over the document. */
export interface Overlays {
  readonly shapes?: Readonly<Record<string, NodeShape>>
  readonly figures?: RunFigures
  readonly marks?: GraphMarks
}

export const PORT_SIZE = 10

/** React Flow puts ids into selectors as they are. */
export function flowId(kind: 'card' | 'note' | 'link', id: string): string {
  return `${kind}:${encodeURIComponent(id.toWellFormed())}`
}

function entry<Value>(record: Readonly<Record<string, Value>> | undefined, key: string): Value | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined
}

function handlesOf(node: JobNode): NodeHandle[] {
  const side = (ports: readonly string[], type: NodeHandle['type'], position: Position, x: number): NodeHandle[] =>
    ports.map((id) => ({
      id,
      type,
      position,
      x: x - PORT_SIZE / 2,
      y: portHeight(ports, id) - PORT_SIZE / 2,
      width: PORT_SIZE,
      height: PORT_SIZE,
    }))
  return [
    ...side(inputsOf(node), 'target', Position.Left, 0),
    ...side(outputsOf(node), 'source', Position.Right, NODE.width),
  ]
}

function noteNode(note: Note): NoteNode {
  const size = { width: note.width ?? NOTE.width, height: note.height ?? NOTE.height }
  const position = { x: note.x, y: note.y }
  return { id: flowId('note', note.id), type: 'note', position, ...size, measured: size, zIndex: -1, data: note }
}

/** A wrong setting says more than a missing edge, which can be seen anyway; but with no input, settings cannot be made. */
function firstProblem({ problems }: NodeShape, fed: boolean): Problem | undefined {
  return (fed ? problems.find(({ at }) => at?.path) : undefined) ?? problems[0]
}

/** The same value as last time, wherever it is equal. */
function useShared<Value>(value: Value): Value {
  const [last, setLast] = useState({ value, shared: value })
  if (last.value === value) return last.shared
  const shared = replaceEqualDeep(last.shared, value)
  setLast({ value, shared })
  return shared
}

function unique<Item extends { id: string }>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [item.id, item])).values()]
}

export interface FlowElements {
  readonly nodes: AnyNode[]
  readonly edges: Link[]
}

export function useFlowElements(document: JobDocument, positions: Positions, overlays: Overlays): FlowElements {
  const { nodes, edges, notes } = document
  const { shapes, figures, marks } = overlays
  const { locale } = useLocale()
  const connections = useConnections().data
  const titleOf = useNodeTitle()

  const cards = useMemo(
    () =>
      nodes.map((node) => {
        const { id, kind } = node
        const title = titleOf(node)
        const shape = entry(shapes, id)
        const { ports: _, failure, ...counts } = figures?.get(id) ?? {}
        const fed = kind === 'source' || edges.some(({ to }) => to === id)
        const data: CardData = {
          id,
          kind,
          emblem: emblemOf(node, connections),
          title,
          summary: nodeSummary(node, title, connections, locale),
          inputs: inputsOf(node),
          outputs: outputsOf(node).map((port) => ({
            port,
            linked: edges.some(({ from, fromPort }) => from === id && fromPort === port),
          })),
          shape: shape?.ports[kind === 'sink' ? 'in' : 'out'],
          blocked: shape?.blocked,
          problem: (shape && firstProblem(shape, fed)) ?? failure,
          figures: 'status' in counts ? counts : undefined,
          mark: entry(marks?.nodes, id),
        }
        return { data, handles: handlesOf(node) }
      }),
    [nodes, edges, shapes, figures, marks, connections, titleOf, locale],
  )

  const elements = useMemo((): FlowElements => {
    const byId = new Map(cards.map(({ data }) => [data.id, data]))
    const cardNodes = cards.map(({ data, handles }): CardNode => {
      const position = positions.get(data.id)!
      return {
        id: flowId('card', data.id),
        type: 'card',
        position,
        ...NODE,
        measured: NODE,
        handles,
        ariaLabel: data.title,
        data,
      }
    })
    const links = edges.flatMap((edge): Link[] => {
      const [from, to] = [byId.get(edge.from), byId.get(edge.to)]
      // Such an edge comes from a file, and its node's problem names it.
      if (!from?.outputs.some(({ port }) => port === edge.fromPort) || !to?.inputs.includes(edge.toPort)) return []
      const key = edgeKey(edge)
      const flow = figures?.has(edge.to) ? figures.get(edge.from)?.ports.get(edge.fromPort) : undefined
      const live = [from, to].every((end) => end.figures?.status === 'running')
      return [
        {
          id: flowId('link', key),
          type: 'link',
          source: flowId('card', edge.from),
          sourceHandle: edge.fromPort,
          target: flowId('card', edge.to),
          targetHandle: edge.toPort,
          ariaLabel: canvasMessages.link(from.title, to.title)[locale],
          data: {
            edge,
            rows: flow?.rows,
            rate: (live && flow?.rate) || undefined,
            failed: to.figures?.status === 'failed',
            mark: entry(marks?.edges, key),
          },
        },
      ]
    })
    return { nodes: unique([...cardNodes, ...(notes ?? []).map(noteNode)]), edges: unique(links) }
  }, [cards, edges, notes, positions, figures, marks, locale])

  return useShared(elements)
}
