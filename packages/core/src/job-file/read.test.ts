import { expect, test } from 'vitest'
import { checkJob } from '../job/check.ts'
import { TextError, type TextFault } from './faults.ts'
import { locate, readJobFile, readJobText } from './read.ts'
import { MAX_NESTING, MAX_TEXT_LENGTH } from './yaml-source.ts'

function faultsOf(text: string): readonly TextFault[] {
  try {
    readJobText(text)
  } catch (error) {
    if (error instanceof TextError) return error.faults
    throw error
  }
  return []
}

const withOptions = (options: string) => `nodes:\n  - id: a\n    kind: source\n    options:\n      ${options}\n`

test.each<[string, string, number, RegExp]>([
  ['nothing', '', 1, /A job must be a set of keys/],
  ['a tab', 'nodes:\n\t- id: a', 2, /not valid YAML/],
  ['two documents', 'nodes: []\n---\nnodes: []', 2, /multiple docs/],
  ['a repeated key', 'nodes: []\nedges: []\nnodes: []', 3, /duplicate key/],
  ['an alias of itself', withOptions('a: &a [*a]'), 5, /no anchor/],
  ['an unknown key', 'nodes: []\nsettings:\n  timeZone: UTC\n  paralelism: 2', 4, /"paralelism" is not a key/],
  ['a missing key', 'nodes:\n  - { id: a, kind: sink }\n  - kind: sink', 3, /"id" is missing/],
  ['a wrong kind', 'nodes:\n  - id: a\n    kind: target', 3, /one of: source, transform, sink/],
  ['a wrong choice', 'nodes:\n  - id: a\n    kind: sink\n    mode: add', 4, /one of: append, overwrite/],
  ['a number for text', 'nodes:\n  - kind: sink\n    id: 1', 3, /put it in quotes/],
  ['a number out of range', 'nodes: []\nsettings:\n  parallelism: 65', 3, /at most 64/],
  ['connections', 'nodes: []\nconnections: {}', 2, /apart from jobs/],
  ['too much text', '#'.repeat(MAX_TEXT_LENGTH + 1), 1, /at most 8,000,000 characters/],
  ['deep brackets', withOptions(`a: ${'['.repeat(100_000)}`), 5, /nested at most 64/],
  ['deep lists', '- '.repeat(100_000), 1, /nested at most 64/],
])('%s is refused at its line', (_, text, line, message) => {
  expect(faultsOf(text)).toMatchObject([{ line, problem: { message: { en: expect.stringMatching(message) } } }])
})

test('aliases count as if they were written out', () => {
  const chain = (levels: number, width: number) =>
    withOptions(
      Array.from({ length: levels }, (_, at) => `a${at}: &a${at} [${at ? `*a${at - 1}, `.repeat(width) : 1}]`).join(
        '\n      ',
      ),
    )
  expect(faultsOf(chain(2, 5_000))).toEqual([])
  expect(faultsOf(chain(30, 2))[0]!.problem.message.en).toMatch(/aliases written out/)
  expect(faultsOf(chain(MAX_NESTING, 1))[0]!.problem.message.en).toMatch(/nested at most/)
})

test('a number in options stays text where a double would change it', () => {
  const text = withOptions(
    '{ max: 9223372036854775807, min: 0.12345678901234567890, step: 1.50, seed: 1e3, rows: [[007, 1.50, 7]], types: { 007: a } }',
  )
  expect(readJobText(text).document.nodes[0]!.options).toEqual({
    max: '9223372036854775807',
    min: '0.12345678901234567890',
    step: 1.5,
    seed: 1_000,
    rows: [['007', '1.50', 7]],
    types: { '007': 'a' },
  })
})

test('variables are filled as values, and the texts that they change name the job', () => {
  const { document, filled } = readJobFile(
    `connections: { db: '\${URL}' }
parameters: [{ name: day, value: '\${first}' }]
nodes:
  - { id: a, label: '\${label}', kind: source, connection: db, tables: [{ name: t, splits: '\${n}' }] }
  - id: b
    kind: sink
    options: { rows: [['\${n}']], headers: [{ value: '\${n}' }] }
    tables: [{ source: t, fields: [{ target: c, constant: '\${text} \${day} $\${kept}' }] }]`,
    { first: '1', n: '4', text: 'a: [${day}' },
  )
  expect(filled).toEqual(['1', '4', '4', '4', 'a: [$${day} ${day} $${kept}'])
  expect(document).toMatchObject({
    nodes: [
      { label: '${label}', tables: [{ splits: 4 }] },
      { tables: [{ fields: [{ constant: filled.at(-1), varies: true }] }] },
    ],
    edges: [{ from: 'a', to: 'b' }],
  })
  expect(document.nodes[1]!.options).toEqual({ rows: [['4']], headers: [{ value: '4' }] })
})

test('problems of the job are found in the text', () => {
  const text = `nodes:
  - { id: a, kind: source, connection: db, allTables: true }
  - id: f
    kind: transform
    transform: filter
    options:
      condition: |
        id > 0
        and id < 9
      keep: true
  - { id: b, kind: sink, connection: db }
edges:
  - { from: a, to: f }
  - { from: f, to: b }
  - { from: f, to: c }
`
  const read = readJobText(text)
  const marked = ({ line, from, to }: TextFault) => [line, text.slice(from, to)]
  expect(checkJob(read.document).map((problem) => marked(locate(read, problem)))).toEqual([
    [15, '{ from: f, to: c }'],
    [10, 'true'],
  ])
  const at = { node: 'f', path: ['options', 'condition'], offset: 11, length: 2 }
  expect(marked(locate(read, { ...checkJob(read.document)[0]!, at }))).toEqual([9, 'id'])
})
