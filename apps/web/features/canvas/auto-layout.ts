import { Graph, layout, type OrderConstraint } from '@dagrejs/dagre'
import { inputsOf, outputsOf, type Edge, type JobDocument } from '@penstock/core'
import { freeSpot, GAP, NODE, PITCH, shifted, snapped, type Point, type Positions } from './geometry.ts'

type Drawing = Pick<JobDocument, 'nodes' | 'edges' | 'layout'>

/** Pairs of nodes, the upper first, whose edges would otherwise cross on their way to two ports of one node. */
function portOrder({ nodes, edges }: Drawing): (readonly [string, string])[] {
  const into = Map.groupBy(edges, ({ to }) => to)
  const outOf = Map.groupBy(edges, ({ from }) => from)
  const pair = (ends: readonly (Edge | undefined)[], far: 'from' | 'to'): (readonly [string, string])[] => {
    const [upper, lower] = ends.map((edge) => edge?.[far])
    return upper === undefined || lower === undefined || upper === lower ? [] : [[upper, lower]]
  }
  return nodes.flatMap((node) => [
    ...pair(
      inputsOf(node).map((port) => into.get(node.id)?.find(({ toPort }) => toPort === port)),
      'from',
    ),
    ...pair(
      outputsOf(node).map((port) => outOf.get(node.id)?.find(({ fromPort }) => fromPort === port)),
      'to',
    ),
  ])
}

/** Left to right, with few crossings. */
export function tidyPositions(document: Drawing): Positions {
  // The library keeps nodes in plain objects, where an id such as "constructor" would go wrong.
  const keys = new Map(document.nodes.map(({ id }, index) => [id, `n${index}`]))
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: GAP.x, nodesep: GAP.y })
  for (const key of keys.values()) graph.setNode(key, { ...NODE })
  const known = (...ids: readonly string[]): boolean => ids.every((id) => keys.has(id))
  for (const { from, to } of document.edges) if (known(from, to)) graph.setEdge(keys.get(from)!, keys.get(to)!, {})
  const constraints = portOrder(document)
    .filter((ids) => known(...ids))
    .map(([upper, lower]): OrderConstraint => ({ left: keys.get(upper)!, right: keys.get(lower)! }))
  layout(graph, { constraints })
  return new Map(
    Array.from(keys, ([id, key]) => [
      id,
      snapped(shifted(graph.node(key) as Point, -NODE.width / 2, -NODE.height / 2)),
    ]),
  )
}

/** Laying out takes too long to repeat for each letter that is typed into a node, which leaves the edges alone. */
const laidOut = new WeakMap<Drawing['edges'], { readonly outline: string; readonly positions: Positions }>()

function automaticPositions(document: Drawing): Positions {
  const outline = JSON.stringify(document.nodes.map(({ id }) => id))
  const known = laidOut.get(document.edges)
  const positions = known?.outline === outline ? known.positions : tidyPositions(document)
  laidOut.set(document.edges, { outline, positions })
  return positions
}

/** Where each node is drawn: where the document says, or else beside a neighbour that has a place. */
export function positionsOf(document: Drawing): Positions {
  const stored = new Map(Object.entries(document.layout ?? {}))
  const positions = new Map(
    document.nodes.flatMap(({ id }) => (stored.has(id) ? [[id, stored.get(id)!] as const] : [])),
  )
  if (positions.size === 0) return automaticPositions(document)
  for (const { id } of document.nodes) {
    if (positions.has(id)) continue
    const before = document.edges.find(({ from, to }) => to === id && positions.has(from))
    const after = document.edges.find(({ from, to }) => from === id && positions.has(to))
    const wanted = before
      ? shifted(positions.get(before.from)!, PITCH.x, 0)
      : after
        ? shifted(positions.get(after.to)!, -PITCH.x, 0)
        : positions.values().next().value!
    positions.set(id, freeSpot(positions, wanted))
  }
  return positions
}
