import { jobDocumentSchema, say, type Problem, type TableReport } from '@penstock/core'
import type { RunProgress } from '@penstock/studio/contract'
import { expect, test } from 'vitest'
import { runFigures, unchangedNodes } from './run-figures.ts'

const JOB = jobDocumentSchema.parse({
  nodes: [
    { id: 'in', kind: 'source' },
    { id: 'check', kind: 'transform', transform: 'validate' },
    { id: 'good', kind: 'sink' },
    { id: 'bad', kind: 'sink' },
  ],
  edges: [
    { from: 'in', to: 'check' },
    { from: 'check', to: 'good' },
    { from: 'check', fromPort: 'failed', to: 'bad' },
  ],
})

function figuresOf(status: RunProgress['status'], ...tables: Partial<TableReport>[]) {
  const run = {
    status,
    action: { kind: 'sync' },
    error: null,
    tables: tables.map((table) => ({ read: 0, written: 0, rejected: 0, ...table })),
    flow: [
      { node: 'in', port: 'out', rows: 100, rejected: 0, rate: 50 },
      { node: 'check', port: 'out', rows: 90, rejected: 2, rate: 45 },
      { node: 'check', port: 'failed', rows: 8, rejected: 0, rate: 4 },
    ],
  }
  return Object.fromEntries(runFigures(JOB, run as RunProgress))
}

test('a live run gives rates, and a target counts what it wrote only once that has landed', () => {
  expect(
    figuresOf(
      'running',
      { sink: 'good', status: 'running', read: 90 },
      { sink: 'bad', status: 'done', read: 8, written: 7 },
    ),
  ).toMatchObject({
    in: { status: 'running', rows: 100, rate: 50 },
    check: { status: 'running', rows: 90, rejected: 2 },
    good: { status: 'running', rows: 90, written: false, rate: 45 },
    bad: { status: 'done', rows: 7, written: true, rate: undefined },
  })
})

test('a failure shows on the node that it names, or else on its target', () => {
  const error: Problem = { code: 'denied', message: say('No.', '不行。') }
  const named = { ...error, at: { node: 'check' } }
  expect(
    figuresOf(
      'failed',
      { sink: 'good', status: 'failed', error: named, read: 90 },
      { sink: 'bad', status: 'failed', error },
    ),
  ).toMatchObject({
    in: { status: 'waiting', rows: 100, failure: undefined },
    check: { status: 'failed', failure: named },
    good: { status: 'waiting', rows: 0, written: true, failure: undefined },
    bad: { status: 'failed', failure: error },
  })
})

test('an edit outdates the figures of its node and of those after it, and a new name does not', () => {
  const edited = (changes: object) => ({
    ...JOB,
    nodes: JOB.nodes.map((node) => (node.id === 'check' ? { ...node, ...changes } : node)),
  })
  expect(unchangedNodes(JOB, edited({ label: 'Rules' })).size).toBe(4)
  expect([...unchangedNodes(JOB, edited({ options: { rules: [] } }))]).toEqual(['in'])
  expect([...unchangedNodes(JOB, { ...JOB, edges: JOB.edges.slice(0, 2) })]).toEqual(['in', 'check', 'good'])
})
