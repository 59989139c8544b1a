import { expect, test } from 'vitest'
import { checkJob } from './check.ts'
import { jobDocumentSchema } from './document.ts'
import { linkRefusal } from './graph.ts'

const document = jobDocumentSchema.parse({
  nodes: [
    { id: 'from', kind: 'source', connection: 'c', allTables: true },
    { id: 'a', kind: 'transform', transform: 'select' },
    { id: 'b', label: 'Pairs', kind: 'transform', transform: 'join', options: { on: [{ left: 'x' }] } },
    { id: 'to', kind: 'sink', connection: 'c' },
  ],
  edges: [
    { from: 'from', to: 'a' },
    { from: 'a', to: 'b', toPort: 'right' },
  ],
})

test.each([
  ['to', 'out', 'a', 'in', '"to" is a target, so nothing comes out of it.'],
  ['a', 'out', 'from', 'in', '"from" is a source, so nothing goes into it.'],
  ['a', 'failed', 'to', 'in', '"a" has no output "failed". Use: out.'],
  ['a', 'out', 'b', 'in', '"Pairs" has no input "in". Use: left, right.'],
  ['a', 'out', 'a', 'in', 'A node cannot feed itself.'],
  ['from', 'out', 'a', 'in', '"from" already feeds "a".'],
  ['from', 'out', 'b', 'right', 'The right side of "Pairs" takes one table. Put a union before it.'],
  ['b', 'out', 'a', 'in', '"a" already feeds "Pairs", so this would make a cycle.'],
  ['from', 'out', 'b', 'left', undefined],
])('a link from %s.%s to %s.%s', (from, fromPort, to, toPort, reason) => {
  expect(linkRefusal(document, { from, fromPort, to, toPort })?.en).toBe(reason)
})

test('each fault of a draft names its node', () => {
  expect(checkJob(document).map(({ at, message }) => [at?.node, message.en])).toEqual([
    ['b', 'Nothing feeds the left side of "Pairs". Join a node to it with an edge.'],
    ['b', '"Pairs" leads nowhere. Join it to the next node with an edge.'],
    ['b', 'Fill in "Right column" of "Pairs".'],
    ['to', 'Nothing feeds "to". Join a node to it with an edge.'],
  ])
})
