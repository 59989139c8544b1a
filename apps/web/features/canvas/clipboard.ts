// What is copied is itself a job document, as JSON, so it can be pasted into any job, in any tab.
import { jobDocumentSchema, type JobDocument, type Parameter } from '@penstock/core'
import { positionsOf } from './auto-layout.ts'
import { shifted, snapped, type Point } from './geometry.ts'
import { selectionOf, withNotes, withPositions, type Selection } from './graph-edits.ts'
import { freeId } from './ids.ts'

export type Fragment = Pick<JobDocument, 'nodes' | 'edges' | 'layout' | 'notes' | 'parameters'>

/** Those that `text` uses, directly or through another. */
function parametersIn(text: string, declared: readonly Parameter[]): Parameter[] {
  const used: Parameter[] = []
  // A parameter may use only those before it.
  for (const parameter of declared.toReversed()) {
    const users = [text, ...used.map(({ value }) => value)]
    if (users.some((user) => user.includes(`\${${parameter.name}}`))) used.unshift(parameter)
  }
  return used
}

/** The selected nodes and notes, with the edges between them and the parameters that they use. */
export function fragmentOf(document: JobDocument, selection: Selection): Fragment {
  const nodes = document.nodes.filter(({ id }) => selection.nodes.has(id))
  return {
    nodes,
    edges: document.edges.filter(({ from, to }) => selection.nodes.has(from) && selection.nodes.has(to)),
    layout: Object.fromEntries([...positionsOf(document)].filter(([id]) => selection.nodes.has(id))),
    notes: document.notes?.filter(({ id }) => selection.notes.has(id)),
    parameters: parametersIn(JSON.stringify(nodes), document.parameters ?? []),
  }
}

export function isEmpty({ nodes, notes = [] }: Fragment): boolean {
  return nodes.length + notes.length === 0
}

/** Undefined for text that is no part of a job. */
export function readFragment(text: string): Fragment | undefined {
  try {
    return jobDocumentSchema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

/** New ids for `added`, where theirs are taken. */
function renamings(added: readonly { id: string }[], present: readonly { id: string }[]): Map<string, string> {
  const taken = [...present]
  return new Map(
    added.map(({ id }) => {
      const free = freeId(id, taken)
      taken.push({ id: free })
      return [id, free]
    }),
  )
}

function pointsOf(fragment: Fragment): Point[] {
  return [...positionsOf(fragment).values(), ...(fragment.notes ?? [])]
}

/** The top left corner of all that a fragment holds. */
export function cornerOf(fragment: Fragment): Point {
  const points = pointsOf(fragment)
  return { x: Math.min(...points.map(({ x }) => x)), y: Math.min(...points.map(({ y }) => y)) }
}

/** Where its nodes and notes lie, from that corner. */
export function offsetsOf(fragment: Fragment): Point[] {
  const { x, y } = cornerOf(fragment)
  return pointsOf(fragment).map((point) => shifted(point, -x, -y))
}

/** Adds a fragment with its corner at `corner`. A parameter that the job already has keeps its value. */
export function pasted(
  document: JobDocument,
  fragment: Fragment,
  corner: Point,
): { readonly document: JobDocument; readonly selection: Selection } {
  const from = cornerOf(fragment)
  const placed = (point: Point): Point => snapped(shifted(point, corner.x - from.x, corner.y - from.y))
  const { notes = [], parameters = [] } = document
  const nodeIds = renamings(fragment.nodes, document.nodes)
  const noteIds = renamings(fragment.notes ?? [], notes)
  const lacking = fragment.parameters?.filter(({ name }) => !parameters.some((own) => own.name === name)) ?? []
  const positions = Array.from(positionsOf(fragment), ([id, point]) => [nodeIds.get(id)!, placed(point)] as const)
  const edges = fragment.edges
    .filter((edge) => nodeIds.has(edge.from) && nodeIds.has(edge.to))
    .map((edge) => ({ ...edge, from: nodeIds.get(edge.from)!, to: nodeIds.get(edge.to)! }))
  const grown = {
    ...withPositions(document, positions),
    nodes: [...document.nodes, ...fragment.nodes.map((node) => ({ ...node, id: nodeIds.get(node.id)! }))],
    edges: [...document.edges, ...edges],
    ...(lacking.length > 0 && { parameters: [...parameters, ...lacking] }),
  }
  const newNotes = (fragment.notes ?? []).map((note) => ({ ...note, ...placed(note), id: noteIds.get(note.id)! }))
  return {
    document: withNotes(grown, [...notes, ...newNotes]),
    selection: selectionOf({ nodes: nodeIds.values(), notes: noteIds.values() }),
  }
}
