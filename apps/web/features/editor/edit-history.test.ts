import { databaseSyncJob, type JobDocument } from '@penstock/core'
import { expect, test } from 'vitest'
import { historyOf, recorded, redone, undone, type EditHistory } from './edit-history.ts'

const EMPTY = databaseSyncJob()
const job = (path?: string, cursor?: string): JobDocument =>
  databaseSyncJob({ source: { ...(path && { options: { path } }), cursor } })

function after(...edits: [JobDocument, time: number][]): EditHistory {
  return edits.reduce((history, [document, time]) => recorded(history, document, time), historyOf(EMPTY))
}

test('typing in one place is one step, until it pauses or moves', () => {
  const history = after(
    [job('a'), 0],
    [job('ab'), 1_000],
    [job('abc'), 2_000],
    [job('abcd'), 9_000],
    [job('abcd', 'x'), 9_100],
  )
  expect(history.past).toEqual([EMPTY, job('abc'), job('abcd')])
})

test('an edit that changes nothing is no step, and each flick of a switch is one', () => {
  expect(after([databaseSyncJob(), 0]).past).toEqual([])
  expect(after([databaseSyncJob({ source: { allTables: true } }), 0], [EMPTY, 1]).past).toHaveLength(2)
})

test('redo retraces undo, until something else is edited', () => {
  const back = undone(after([job('a'), 0], [job('a', 'x'), 1]))
  expect(back.document).toEqual(job('a'))
  expect(redone(back).document).toEqual(job('a', 'x'))
  expect(recorded(back, job('a', 'y'), 2)).toMatchObject({ past: [EMPTY, job('a')], future: [] })
})

test('the oldest steps are dropped', () => {
  const edits = Array.from({ length: 300 }, (_, step): [JobDocument, number] => [job(String(step)), step * 10_000])
  expect(after(...edits).past).toEqual(edits.slice(99, 299).map(([document]) => document))
})
