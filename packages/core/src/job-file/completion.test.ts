import { expect, test } from 'vitest'
import * as z from 'zod'
import type { Manifest } from '../connector/manifest.ts'
import { option } from '../connector/options.ts'
import { say } from '../localized.ts'
import { suggest } from './completion.ts'

const options = z.strictObject({ format: option(z.enum(['csv', 'orc']), { label: say('Format', '格式') }) })
const connections = new Map([
  ['lake, raw', { title: 'Files', source: { options }, sink: { options } } as unknown as Manifest],
  ['robot', { title: 'Chat', sink: {} } as Manifest],
])

const NODES = `nodes:
  - { id: a, kind: source }
  - { id: v, kind: transform, transform: validate }
  - { id: b, kind: sink }
`
const node = (...lines: string[]) => `nodes:\n  - id: a\n${lines.map((line) => `    ${line}\n`).join('')}edges: []\n`

test.each<[string, string, string[]]>([
  ['a node with no kind', node('|'), ['label', 'kind', 'options']],
  ['a kind', node('kind: s|'), ['source', 'transform', 'sink']],
  ['keys not yet written', node('kind: transform', 'o|', 'transform: mask'), ['label', 'only', 'options']],
  ['a choice', node('kind: sink', 'create: |'), ['if-missing', 'recreate', 'never']],
  ['within braces', node('kind: sink', 'naming: { prefix: a, | }'), ['suffix', 'case']],
  ['connections that can be read', node('kind: source', 'connection: |'), ['"lake, raw"']],
  ['a transform’s options', node('kind: transform', 'transform: filter', 'options:', '  |'), ['condition']],
  ['a row of them', node('kind: transform', 'transform: copy', 'options:', '  columns:', '    - |'), ['column', 'as']],
  [
    'a list of choices',
    node('kind: transform', 'transform: row-kind-filter', 'options: { kinds: [insert, d|] }'),
    ['insert', 'update-before', 'update-after', 'delete'],
  ],
  [
    'a connector’s options, for a table',
    node('kind: source', 'connection: lake, raw', 'tables:', '  - name: t', '    options:', '      format: |'),
    ['csv', 'orc'],
  ],
  ['nodes with an output', `${NODES}edges:\n  - { from: | }`, ['a', 'v']],
  ['ports', `${NODES}edges:\n  - from: v\n    fromPort: |`, ['out', 'failed']],
  ['nothing within SQL', node('kind: transform', 'transform: sql', 'options:', '  query: >', '    select a, |'), []],
])('completes %s', (_, marked, expected) => {
  const found = suggest(marked.replace('|', ''), marked.indexOf('|'), connections)
  expect(found?.items.map(({ text }) => text) ?? []).toEqual(expected)
})
