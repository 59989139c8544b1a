// Where things lie on the canvas. Every node has one size, so none of this waits for the browser to measure.
import { inputsOf, outputsOf, type Edge, type JobDocument, type JobNode } from '@penstock/core'

export interface Point {
  readonly x: number
  readonly y: number
}

export type Positions = ReadonlyMap<string, Point>

/** One end of an edge. */
export interface Port {
  readonly node: string
  readonly port: string
  readonly side: 'input' | 'output'
}

export const GRID = 8
export const NODE = { width: 168, height: 80 } as const
export const NOTE = { width: 240, height: 96 } as const
/** Leaves room for a count on the edge, and for a problem under the node. */
export const GAP = { x: 64, y: 64 } as const
export const PITCH = { x: NODE.width + GAP.x, y: NODE.height + GAP.y } as const

/** How far outside a node a link may be dropped on it. */
const REACH = 22
const CURVE_SAMPLES = 24

export function snapped({ x, y }: Point): Point {
  return { x: Math.round(x / GRID) * GRID || 0, y: Math.round(y / GRID) * GRID || 0 }
}

export function shifted({ x, y }: Point, dx: number, dy: number): Point {
  return { x: x + dx, y: y + dy }
}

/** The position of a node that has its centre at `point`. */
export function centredOn(point: Point): Point {
  return snapped(shifted(point, -NODE.width / 2, -NODE.height / 2))
}

export function portsOf(node: JobNode, side: Port['side']): readonly string[] {
  return side === 'input' ? inputsOf(node) : outputsOf(node)
}

/** From the top of its node. */
export function portHeight(ports: readonly string[], port: string): number {
  return (NODE.height * (ports.indexOf(port) + 0.5)) / ports.length
}

/** The topmost node at a point, or just beside it. */
export function nodeAt({ nodes }: JobDocument, positions: Positions, { x, y }: Point): JobNode | undefined {
  return nodes.findLast(({ id }) => {
    const at = positions.get(id)!
    return x > at.x - REACH && x < at.x + NODE.width + REACH && y > at.y && y < at.y + NODE.height
  })
}

/** How far an edge runs level before it turns. One that leads backwards swings out further. */
function bend(from: Point, to: Point): number {
  const run = to.x - from.x
  return run >= 0 ? Math.max(run / 2, 24) : 24 + 6 * Math.sqrt(-run)
}

export function curvePath(from: Point, to: Point): string {
  const level = bend(from, to)
  return `M${from.x},${from.y} C${from.x + level},${from.y} ${to.x - level},${to.y} ${to.x},${to.y}`
}

function alongCurve(from: Point, to: Point, t: number): Point {
  const eased = t * t * (3 - 2 * t)
  const swing = 3 * t * (1 - t) * (1 - 2 * t) * bend(from, to)
  return { x: from.x + (to.x - from.x) * eased + swing, y: from.y + (to.y - from.y) * eased }
}

/** The edge that passes closest to the centre of a node at `position`, if any passes under it. */
export function edgeUnder({ nodes, edges }: JobDocument, positions: Positions, position: Point): Edge | undefined {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const centre = shifted(position, NODE.width / 2, NODE.height / 2)
  let best: Edge | undefined
  let least = 1
  for (const edge of edges) {
    const [start, end] = [byId.get(edge.from), byId.get(edge.to)]
    if (!start || !end) continue
    const from = shifted(positions.get(start.id)!, NODE.width, portHeight(outputsOf(start), edge.fromPort))
    const to = shifted(positions.get(end.id)!, 0, portHeight(inputsOf(end), edge.toPort))
    // Without its ends, which a node that is merely put beside another would touch.
    for (let step = 5; step <= CURVE_SAMPLES - 5; step++) {
      const { x, y } = alongCurve(from, to, step / CURVE_SAMPLES)
      const distance = Math.hypot((x - centre.x) / (NODE.width / 2), (y - centre.y) / (NODE.height / 2))
      if (distance < least) [best, least] = [edge, distance]
    }
  }
  return best
}

/** `wanted`, or the first place below it where nodes, at these offsets from it, would cover no other. */
export function freeSpot(positions: Positions, wanted: Point, offsets: readonly Point[] = [{ x: 0, y: 0 }]): Point {
  const covers = ({ x, y }: Point): boolean =>
    [...positions.values()].some(
      (other) => Math.abs(other.x - x) < NODE.width + GAP.x / 2 && Math.abs(other.y - y) < NODE.height + GAP.y / 2,
    )
  let spot = snapped(wanted)
  while (offsets.some(({ x, y }) => covers(shifted(spot, x, y)))) spot = shifted(spot, 0, PITCH.y)
  return spot
}
