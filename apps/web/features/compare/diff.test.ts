import { manifestOf as manifestNamed } from '@penstock/connectors/manifests'
import {
  databaseSyncJob,
  jobDocumentSchema,
  type JobDocument,
  type JobDocumentInput,
  type Locale,
} from '@penstock/core'
import { isRecord, sameValue } from '@penstock/core/job-file'
import { jobDocuments } from '@penstock/core/testing/jobs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { describe } from './describe.ts'
import { compareJobs, idOf, markedGraph, optionFieldsOf, type JobDifference } from './diff.ts'
import { KEY_LABELS, SILENT_KEYS } from './labels.ts'
import { wordDifference } from './word-difference.ts'

const RUNS = { seed: 7, numRuns: 150 }
const NONE = { nodes: [], edges: [], changes: [] }
const manifestOf = (id: string) => (id === 'lake' ? manifestNamed('file') : undefined)

const changesOf = ({ nodes, changes }: JobDifference) => [...nodes.flatMap((node) => node.changes), ...changes]

function linesOf(before: JobDocument, after: JobDocument, locale: Locale = 'en'): string[] {
  const { nodes, changes } = compareJobs(before, after, manifestOf)
  return [...nodes, { changes, before: undefined, after: undefined }].flatMap((part) => {
    const options = [part.after, part.before].flatMap((node) => optionFieldsOf(node, manifestOf))
    const wording = { locale, options, nodeTitle: String, connectionName: (id: string) => id.toUpperCase() }
    return part.changes.map((change) => {
      const line = describe(change, wording)
      return `${line.setting}: ${line.before ?? '-'} => ${line.after ?? '-'}`
    })
  })
}

/** Each way to change one plain value of a job, with the path to it. */
function* edits(value: unknown, path: string[] = []): Generator<[string[], unknown]> {
  if (typeof value === 'string') yield [path, `${value}x`]
  else if (typeof value === 'number') yield [path, value === 1 ? 2 : 1]
  else if (typeof value === 'boolean') yield [path, !value]
  else if (Array.isArray(value) || isRecord(value)) {
    for (const [key, part] of Object.entries(value)) {
      for (const [at, edited] of edits(part, [...path, key])) {
        const entries = Object.entries(value).map(([name, other]) => [name, name === key ? edited : other])
        yield [at, Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)]
      }
    }
  }
}

test('a job equals itself, wherever its nodes and notes are', async () => {
  const property = fc.property(jobDocuments, (document) => {
    const layout = Object.fromEntries(document.nodes.map(({ id }, place) => [id, { x: place, y: 5 }]))
    const notes = document.notes?.map((note) => ({ ...note, x: 3, width: 9 }))
    expect(compareJobs(document, { ...structuredClone(document), layout, notes })).toEqual(NONE)
  })
  await fc.assert(property, RUNS)
})

test('a change to any value is found, at its node alone, and can be told', async () => {
  const property = fc.property(jobDocuments, fc.nat(), ({ layout: _, notes: __, ...before }, pick) => {
    const all = [...edits(before)]
    const [path, edited] = all[pick % all.length]!
    const after = jobDocumentSchema.safeParse(edited).data
    fc.pre(after !== undefined && new Set(before.nodes.map(({ id }) => id)).size === before.nodes.length)
    // A sink's table that sets nothing is the same as none.
    fc.pre(path.at(-1) !== 'source' || path.length !== 5)
    const difference = compareJobs(before, after)
    expect(difference).not.toEqual(NONE)
    if (path[0] === 'nodes' && path[2] !== 'id')
      expect(difference.nodes.map((node) => [idOf(node), node.mark])).toEqual([
        [before.nodes[Number(path[1])]!.id, 'changed'],
      ])
    for (const line of linesOf(before, after, 'zh')) expect(line).not.toMatch(/undefined|\[object|^: /)
  })
  await fc.assert(property, { ...RUNS, numRuns: 400 })
})

test('swapping two jobs mirrors their difference, and every key has a label', async () => {
  const marksOf = (difference: JobDifference, mark: string) =>
    [
      ...difference.nodes.filter((node) => node.mark === mark).map(idOf),
      ...difference.edges.filter((link) => link.mark === mark).map(({ edge }) => JSON.stringify(edge)),
    ].toSorted()
  const property = fc.property(jobDocuments, jobDocuments, (one, other) => {
    const before = { ...one, nodes: one.nodes.map((node, place) => ({ ...node, id: `n${place}` })) }
    const after = { ...other, nodes: other.nodes.map((node, place) => ({ ...node, id: `n${place + 1}` })) }
    const [there, back] = [compareJobs(before, after), compareJobs(after, before)]
    expect(marksOf(there, 'added')).toEqual(marksOf(back, 'removed'))
    expect(marksOf(there, 'changed')).toEqual(marksOf(back, 'changed'))
    expect(changesOf(there)).toHaveLength(changesOf(back).length)
    for (const { path, before: old, after: now } of changesOf(there)) {
      expect(sameValue(old, now)).toBe(false)
      const keys = path.slice(0, path.includes('options') ? path.indexOf('options') : undefined)
      expect(keys.filter((key) => typeof key === 'string' && !KEY_LABELS.has(key) && !SILENT_KEYS.has(key))).toEqual([])
    }
    for (const line of linesOf(before, after)) expect(line).not.toMatch(/undefined|\[object/)
    const drawn = markedGraph(after, there).document.nodes.map(({ id }) => id)
    expect(drawn.toSorted()).toEqual([...new Set([...before.nodes, ...after.nodes].map(({ id }) => id))].toSorted())
  })
  await fc.assert(property, RUNS)
})

test('settings, parameters and mappings are told in the words of the screens', () => {
  const [id, total] = ['id', 'total'].map((name) => ({ source: name, target: name }))
  const before = databaseSyncJob({
    source: { connection: 'shop', tables: [{ name: 'orders' }, { name: 'old' }] },
    sink: { connection: 'lake', tables: [{ source: 'orders', fields: [id!, total!] }] },
    parameters: [{ name: 'day', value: '1' }],
  })
  const after = databaseSyncJob({
    source: { connection: 'copy', tables: [{ name: 'orders', filter: 'id > 0' }, { name: 'users' }] },
    sink: {
      connection: 'lake',
      mode: 'overwrite',
      options: { format: 'orc' },
      tables: [
        { source: 'users', fields: [id!] },
        { source: 'orders', fields: [{ ...total!, type: 'decimal(9,2)' }, id!, { target: 'day', constant: null }] },
      ],
    },
    settings: { errorLimit: { ratio: 0.07 } },
    parameters: [{ name: 'day', value: '' }],
  })
  expect(linesOf(before, after)).toEqual([
    'Connection: SHOP => COPY',
    'Table orders › Row filter: - => id > 0',
    'Table users: - => Included',
    'Table old: Included => -',
    'Write mode: Append => Overwrite',
    'Format: - => ORC',
    'Table orders › Field total: total => total · decimal(9,2)',
    'Table orders › Field day: - => Constant NULL',
    'Table orders › Field mapping › Order: id, total => total, id',
    'Table users › Field mapping: By name => 1 field mapped',
    'Table users › Field id: - => id',
    'Error limit › Percent of the rows read: - => 7%',
    'Parameter day: 1 => (empty)',
  ])
})

test('in a transform, a default that is spelt out is no change, and one new row is one', () => {
  const job = (columns: object[], edges: JobDocumentInput['edges'] = []) =>
    jobDocumentSchema.parse({ nodes: [{ id: 'm', kind: 'transform', transform: 'mask', options: { columns } }], edges })
  const before = job([{ column: 'a' }])
  expect(compareJobs(before, job([{ method: 'partial', column: 'a', keepLast: 0 }]))).toEqual(NONE)
  expect(linesOf(before, job([{ column: 'b', method: 'md5' }, { column: 'a' }]))).toEqual([
    'Columns 1: - => Column: b · Method: MD5',
  ])
  const edges = ['x', 'y'].map((from) => ({ from, to: 'm' }))
  expect(linesOf(job([], edges), job([], edges.toReversed()))).toEqual(['Inputs › Order: x, y => y, x'])
})

test('one change among 50,000 tables is one line', () => {
  const tables = Array.from({ length: 50_000 }, (_, place) => ({ name: `t${place}` }))
  const [before, after] = [tables, tables.slice(1)].map((listed) => databaseSyncJob({ source: { tables: listed } }))
  expect(linesOf(before!, after!)).toEqual(['Table t0: Included => -'])
})

test('only the words that differ are marked', () => {
  expect(wordDifference('total > 100 and ok', 'total > 1000 and ok')).toEqual([
    { start: 'total > ', own: '100', end: ' and ok' },
    { start: 'total > ', own: '1000', end: ' and ok' },
  ])
})
