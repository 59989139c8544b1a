import { checkJob, jobDocumentSchema, linkRefusal, type JobDocument, type JobNode } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { positionsOf, tidyPositions } from './auto-layout.ts'
import { fragmentOf, pasted, readFragment } from './clipboard.ts'
import { edgeUnder, NODE, PITCH, type Positions } from './geometry.ts'
import {
  edgeAt,
  edgeTo,
  mergedSource,
  nextPort,
  selectionOf,
  sizeRefusal,
  spliced,
  withEdge,
  withNode,
  without,
} from './graph-edits.ts'

/** From edges such as `a>join.right`. A node's id starts with its kind: `in`, `out` or a transform's. */
function graph(...links: string[]): JobDocument {
  const edges = links.map((link) => {
    const [[from, fromPort], [to, toPort]] = link.split('>').map((end) => end.split('.')) as [string[], string[]]
    return { from: from!, fromPort, to: to!, toPort }
  })
  const ids = new Set(edges.flatMap(({ from, to }) => [from, to]))
  return jobDocumentSchema.parse({ nodes: [...ids].map(nodeOf), edges })
}

function nodeOf(id: string): JobNode {
  const stem = id.replace(/\d+$/, '')
  const kind =
    stem === 'in' ? { kind: 'source' } : stem === 'out' ? { kind: 'sink' } : { kind: 'transform', transform: stem }
  return jobDocumentSchema.shape.nodes.element.parse({ id, ...kind })
}

function overlaps(positions: Positions): boolean {
  const points = [...positions.values()]
  return points.some((one, index) =>
    points.slice(index + 1).some(({ x, y }) => Math.abs(one.x - x) < NODE.width && Math.abs(one.y - y) < NODE.height),
  )
}

const graphs = fc
  .tuple(
    fc.array(fc.constantFrom('in', 'out', 'filter', 'join', 'validate'), { minLength: 2, maxLength: 12 }),
    fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 40, size: 'max' }),
  )
  .map(([kinds, pairs]) => {
    const nodes = kinds.map((kind, index) => nodeOf(`${kind}${index}`))
    const document = jobDocumentSchema.parse({ nodes })
    for (const [from, to] of pairs) {
      const port = nextPort(document, nodes[from % nodes.length]!)
      const edge = port && edgeTo(document, port, nodes[to % nodes.length]!)
      if (edge && !linkRefusal(document, edge)) document.edges.push(edge)
    }
    return document
  })

test('any graph is laid out from left to right, with no node on another', async () => {
  await fc.assert(
    fc.property(graphs, (document) => {
      const positions = tidyPositions(document)
      expect(overlaps(positions)).toBe(false)
      for (const { from, to } of document.edges)
        expect(positions.get(to)!.x).toBeGreaterThan(positions.get(from)!.x + NODE.width)
    }),
    { seed: 7, numRuns: 150 },
  )
})

test.each([false, true])('nodes lie in the order of the ports that they meet (reversed: %s)', (reversed) => {
  const links = ['in1>join.left', 'in2>join.right', 'join>validate', 'validate>out1', 'validate.failed>out2']
  const positions = tidyPositions(graph(...(reversed ? links.toReversed() : links)))
  expect(positions.get('in1')!.y).toBeLessThan(positions.get('in2')!.y)
  expect(positions.get('out1')!.y).toBeLessThan(positions.get('out2')!.y)
})

test('a document from a file is drawn, whatever its ids, cycles and loose edges', () => {
  const { edges, ...document } = graph('filter1>filter2', 'filter2>filter1')
  document.nodes.push({ ...nodeOf('in'), id: '__proto__' }, { ...nodeOf('in'), id: 'constructor' })
  const odd = { ...document, edges: [...edges, { ...edges[0]!, to: 'gone' }] }
  for (const positions of [positionsOf(odd), positionsOf({ ...odd, layout: { filter1: { x: 0, y: 0 } } })]) {
    expect(positions.size).toBe(4)
    expect(overlaps(positions)).toBe(false)
  }
})

test('a node that has no position goes beside its neighbour, and the others stay', () => {
  const positions = positionsOf({ ...graph('in>out'), layout: { in: { x: 800, y: 80 }, gone: { x: 0, y: 0 } } })
  expect(Object.fromEntries(positions)).toEqual({ in: { x: 800, y: 80 }, out: { x: 800 + PITCH.x, y: 80 } })
})

test('a node dropped on an edge goes into it, with room made, and deleting it joins the edge again', () => {
  const before = graph('validate.failed>join.right', 'join>out')
  const positions = positionsOf(before)
  const between = { x: positions.get('join')!.x - PITCH.x / 2, y: positions.get('join')!.y + 16 }
  expect(edgeUnder(before, positions, { ...between, y: between.y + 80 })).toBeUndefined()
  const edge = edgeUnder(before, positions, between)!
  const after = spliced(withNode(before, nodeOf('filter'), between), nodeOf('filter'), edge)
  expect(after.edges).toEqual(graph('validate.failed>filter', 'filter>join.right', 'join>out').edges)
  expect(overlaps(positionsOf(after))).toBe(false)
  const again = without(after, selectionOf({ nodes: ['filter'] }))
  expect(again.edges).toEqual(before.edges.toReversed())
  expect(Object.keys(again.layout!)).toEqual(['validate', 'join', 'out'])
})

test('deleting nodes leaves no edge that could not have been drawn', async () => {
  await fc.assert(
    fc.property(graphs, fc.array(fc.nat(11)), (document, picks) => {
      const nodes = document.nodes.filter((_, index) => picks.includes(index)).map(({ id }) => id)
      const rest = without(document, selectionOf({ nodes }))
      expect(rest.nodes).toHaveLength(document.nodes.length - nodes.length)
      for (const [index, edge] of rest.edges.entries())
        expect(linkRefusal({ ...rest, edges: rest.edges.toSpliced(index, 1) }, edge)).toBeUndefined()
    }),
    { seed: 7, numRuns: 60 },
  )
})

test('a link takes the port that it is aimed at, or else one that is free', () => {
  const document = withNode(withNode(graph(), nodeOf('in'), { x: -400, y: 0 }), nodeOf('join'), { x: 0, y: 0 })
  const start = { node: 'in', port: 'out', side: 'output' } as const
  const portAt = (within: JobDocument, x: number, y: number) =>
    edgeAt(within, positionsOf(within), start, { x, y })?.toPort
  expect([portAt(document, 0, 60), portAt(document, 90, 60), portAt(document, 90, 200)]).toEqual([
    'right',
    'left',
    undefined,
  ])
  const half = withEdge(document, graph('in>join.left').edges[0]!)
  expect([portAt(half, 90, 10), portAt(half, 0, 10)]).toEqual(['right', 'left'])
})

test('a table joins a source only if it is from the same place', () => {
  const source = (name: string, schema?: string) => ({ ...nodeOf('in'), schema, tables: [{ name }] }) as JobNode
  expect(mergedSource(source('a'), source('b'))).toMatchObject({ tables: [{ name: 'a' }, { name: 'b' }] })
  expect(mergedSource(source('a'), source('a'))).toEqual(source('a'))
  expect(mergedSource(source('a'), source('b', 'other'))).toBeUndefined()
})

test('a pasted copy has its own ids, the edges within it, and the parameters that it needs', () => {
  const document = graph('in>filter', 'filter>union', 'union>out')
  document.nodes[1]!.options = { condition: 'day = ${b}' }
  document.parameters = ['a', 'b', 'c'].map((name) => ({ name, value: name === 'b' ? '${a}' : '1' }))
  const copied = readFragment(JSON.stringify(fragmentOf(document, selectionOf({ nodes: ['filter', 'union'] }))))!
  const same = pasted(document, copied, { x: 0, y: 400 })
  expect([...same.selection.nodes]).toEqual(['filter-2', 'union-2'])
  expect(same.document.edges.slice(3)).toMatchObject([{ from: 'filter-2', to: 'union-2' }])
  expect(same.document.layout).toMatchObject({ 'filter-2': { x: 0, y: 400 }, 'union-2': { x: PITCH.x, y: 400 } })
  expect(same.document.parameters).toEqual(document.parameters)
  const other = pasted(graph(), copied, { x: 0, y: 0 }).document
  expect(other.parameters).toEqual(document.parameters.slice(0, 2))
  expect(checkJob(other).filter(({ message }) => message.en.includes('parameter'))).toEqual([])
  expect(['select 1', '{"nodes":[{}]}', ''].map(readFragment)).toEqual([undefined, undefined, undefined])
})

test('a job cannot grow beyond what can be saved', () => {
  const sized = (length: number) => ({
    ...graph(),
    nodes: Array.from({ length }, (_, index) => nodeOf(`union${index}`)),
  })
  expect(sizeRefusal(sized(500))).toBeUndefined()
  expect(sizeRefusal(sized(501))?.en).toContain('at most 500 nodes')
})
