import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { jobDocumentSchema, TRANSFORM_KINDS, type JobDocument } from '../job/document.ts'
import { databaseSyncJob } from '../job/template.ts'
import { readJobFile, readJobText } from './read.ts'
import { awkwardText, jobDocuments } from './testing/arbitraries.ts'
import { writeJobFile, writeJobText } from './write.ts'

const RUNS = { seed: 7, numRuns: 250 }

/** As JSON text, which also sees a `__proto__` key and the order of a map of column types. */
function expectSame(read: JobDocument, written: JobDocument): void {
  expect(JSON.stringify(read, null, 1)).toBe(JSON.stringify(written, null, 1))
}

test('any document comes back from its text, and from its file', async () => {
  const kinds = new Set<string>()
  const property = fc.property(jobDocuments, (document) => {
    for (const node of document.nodes) kinds.add(node.kind === 'transform' ? node.transform : node.kind)
    const text = writeJobText(document)
    expectSame(readJobText(text).document, document)
    expectSame(readJobFile(writeJobFile(document, {}), {}, () => {}).document, document)
    // An editor or a clipboard could change these.
    expect(text).not.toMatch(/[^\P{Cc}\n\t]|[\p{Cs}\u2028\uFEFF]/u)
  })
  await fc.assert(property, RUNS)
  expect([...kinds].toSorted()).toEqual(['sink', 'source', ...TRANSFORM_KINDS].toSorted())
})

test('any text survives as a key and as a value, also for a reader of YAML 1.1', async () => {
  const property = fc.property(awkwardText, awkwardText, (key, value) => {
    const types = Object.fromEntries([[key, value]])
    const document = databaseSyncJob({ source: { options: { types, list: [value, types] } } })
    const text = writeJobText(document)
    expectSame(readJobText(text).document, document)
    expect(parse(text, { version: '1.1', logLevel: 'error' }).nodes[0].options.list[0]).toBe(value)
  })
  await fc.assert(property, { ...RUNS, numRuns: 1_000 })
})

test('the text is tidy, and leaves defaults out', () => {
  const document = jobDocumentSchema.parse({
    nodes: [
      { id: 'a', kind: 'source', connection: 'shop', tables: [{ name: 'no', query: 'select 1\nfrom t' }] },
      { id: 'v', kind: 'transform', transform: 'validate', options: { rules: [{ condition: 'id > 0' }] } },
      {
        id: 'b',
        kind: 'sink',
        naming: { prefix: 'ods_' },
        tables: [{ source: 'no', keys: ['id'], fields: [{ target: 'code', constant: '007' }] }],
      },
    ],
    edges: [{ from: 'v', fromPort: 'failed', to: 'b' }],
    layout: { a: { x: 0, y: 20 } },
  })
  expect(writeJobText(document)).toBe(`nodes:
  - id: a
    kind: source
    connection: shop
    tables:
      - name: "no"
        query: |-
          select 1
          from t
  - id: v
    kind: transform
    transform: validate
    options:
      rules:
        - { condition: id > 0 }
  - id: b
    kind: sink
    naming:
      prefix: ods_
    tables:
      - source: "no"
        fields:
          - { constant: "007", target: code }
        keys: [ id ]
edges:
  - { from: v, fromPort: failed, to: b }
layout:
  a: { x: 0, y: 20 }
`)
})
