// Changes to a job's graph. Each gives a new document in which every node has a position.
import {
  inputsOf,
  jobDocumentSchema,
  linkRefusal,
  outputsOf,
  say,
  upstreamOf,
  type Edge,
  type JobDocument,
  type JobNode,
  type Localized,
  type Note,
} from '@penstock/core'
import { positionsOf } from './auto-layout.ts'
import { NODE, nodeAt, PITCH, portHeight, portsOf, shifted, type Point, type Port, type Positions } from './geometry.ts'
import { edgeKey } from './marks.ts'

/** Nodes and notes by id, and edges by `edgeKey`. */
export interface Selection {
  readonly nodes: ReadonlySet<string>
  readonly notes: ReadonlySet<string>
  readonly edges: ReadonlySet<string>
}

export function selectionOf({ nodes, notes, edges }: Partial<Record<keyof Selection, Iterable<string>>>): Selection {
  return { nodes: new Set(nodes), notes: new Set(notes), edges: new Set(edges) }
}

export function withPositions(document: JobDocument, moved: Iterable<readonly [string, Point]> = []): JobDocument {
  return { ...document, layout: Object.fromEntries([...positionsOf(document), ...moved]) }
}

export function withNode(document: JobDocument, node: JobNode, position: Point): JobDocument {
  return { ...withPositions(document, [[node.id, position]]), nodes: [...document.nodes, node] }
}

export function withEdge(document: JobDocument, edge: Edge): JobDocument {
  return { ...withPositions(document), edges: [...document.edges, edge] }
}

export function withNotes(document: JobDocument, notes: Note[]): JobDocument {
  return { ...document, notes: notes.length > 0 ? notes : undefined }
}

/** Why a document that has just grown could not be saved. */
export function sizeRefusal(document: JobDocument): Localized | undefined {
  const issue = jobDocumentSchema
    .safeParse(document)
    .error?.issues.find(({ code, path }) => code === 'too_big' && path.length === 1)
  if (issue?.code !== 'too_big') return undefined
  const part = String(issue.path[0])
  const inChinese = { nodes: '节点', edges: '连线', notes: '便签' }[part] ?? '参数'
  return say(
    `A job holds at most ${issue.maximum} ${part}. Split it into several.`,
    `一个作业最多包含 ${issue.maximum} 个${inChinese}，请拆分为多个作业。`,
  )
}

function isFree({ edges }: JobDocument, { node, port, side }: Port): boolean {
  return !edges.some((edge) =>
    side === 'input' ? edge.to === node && edge.toPort === port : edge.from === node && edge.fromPort === port,
  )
}

/**
 * The edge that joins `start` to `node`, which may be one that `linkRefusal` refuses. It goes to the port nearest to
 * `aim`, a point measured from the node's corner, if that is on the ports' side; otherwise to the first that is free.
 */
export function edgeTo(document: JobDocument, start: Port, node: JobNode, aim?: Point): Edge {
  const side = start.side === 'output' ? 'input' : 'output'
  const ports = portsOf(node, side)
  const aimed = aim && (side === 'input' ? aim.x : NODE.width - aim.x) < NODE.width / 4
  const offBy = (port: string): number => Math.abs(portHeight(ports, port) - (aim?.y ?? 0))
  const free = aimed ? undefined : ports.find((port) => isFree(document, { node: node.id, port, side }))
  const port = free ?? ports.toSorted((one, other) => offBy(one) - offBy(other))[0] ?? ''
  return side === 'input'
    ? { from: start.node, fromPort: start.port, to: node.id, toPort: port }
    : { from: node.id, fromPort: port, to: start.node, toPort: start.port }
}

/** The edge that a link would make if it were let go at `point`. */
export function edgeAt(document: JobDocument, positions: Positions, start: Port, point: Point): Edge | undefined {
  const node = nodeAt(document, positions, point)
  if (!node) return undefined
  const { x, y } = positions.get(node.id)!
  return edgeTo(document, start, node, shifted(point, -x, -y))
}

/** A transform with no edges can be dropped on one. */
export function canSplice({ edges }: JobDocument, node: JobNode): boolean {
  return node.kind === 'transform' && !edges.some(({ from, to }) => from === node.id || to === node.id)
}

/** Moves the node clear of the start of the edge, and what follows the edge clear of the node. */
function roomFor({ edges }: JobDocument, positions: Positions, id: string, { from, to }: Edge): [string, Point][] {
  const dropped = positions.get(id)!
  const position = { x: Math.max(dropped.x, positions.get(from)!.x + PITCH.x), y: dropped.y }
  const lack = Math.max(0, position.x + PITCH.x - positions.get(to)!.x)
  const backwards = edges.map((edge) => ({ ...edge, from: edge.to, to: edge.from }))
  const following = [...upstreamOf({ edges: backwards }, to)].filter((other) => positions.has(other))
  return [
    [id, position],
    ...following.map((other): [string, Point] => [other, shifted(positions.get(other)!, lack, 0)]),
  ]
}

/** Puts a node of the document into the middle of an edge. */
export function spliced(document: JobDocument, node: JobNode, edge: Edge): JobDocument {
  const halves = [
    { ...edge, to: node.id, toPort: inputsOf(node)[0]! },
    { ...edge, from: node.id, fromPort: outputsOf(node)[0]! },
  ]
  return {
    ...withPositions(document, roomFor(document, positionsOf(document), node.id, edge)),
    edges: document.edges.flatMap((other) => (edgeKey(other) === edgeKey(edge) ? halves : [other])),
  }
}

/** The node with the tables of `added` too, if both are sources that read chosen tables from one place. */
export function mergedSource(node: JobNode, added: JobNode): JobNode | undefined {
  if (node.kind !== 'source' || added.kind !== 'source' || node.allTables || added.tables.length === 0) return undefined
  if ((['connection', 'database', 'schema', 'folder'] as const).some((part) => node[part] !== added[part]))
    return undefined
  const tables = added.tables.filter(({ name }) => !node.tables.some((table) => table.name === name))
  return { ...node, tables: [...node.tables, ...tables] }
}

/** The output that the next node should hang on. */
export function nextPort(document: JobDocument, node: JobNode): Port | undefined {
  const ports = outputsOf(node).map((port): Port => ({ node: node.id, port, side: 'output' }))
  return ports.find((port) => isFree(document, port)) ?? ports[0]
}

/** Takes a node out. One that had a single input leaves its neighbours joined, which undoes `spliced`. */
function withoutNode(document: JobDocument, node: JobNode): JobDocument {
  const into = document.edges.filter(({ to }) => to === node.id)
  const onward = document.edges.filter(({ from, fromPort }) => from === node.id && fromPort === outputsOf(node)[0])
  const nodes = document.nodes.filter(({ id }) => id !== node.id)
  const edges = document.edges.filter(({ from, to }) => from !== node.id && to !== node.id)
  if (into.length === 1) {
    for (const { to, toPort } of onward) {
      const bridge = { ...into[0]!, to, toPort }
      if (!linkRefusal({ nodes, edges }, bridge)) edges.push(bridge)
    }
  }
  return { ...document, nodes, edges }
}

export function without(document: JobDocument, selection: Selection): JobDocument {
  const rest = withNotes(
    { ...withPositions(document), edges: document.edges.filter((edge) => !selection.edges.has(edgeKey(edge))) },
    (document.notes ?? []).filter(({ id }) => !selection.notes.has(id)),
  )
  return withPositions(document.nodes.filter(({ id }) => selection.nodes.has(id)).reduce(withoutNode, rest))
}
