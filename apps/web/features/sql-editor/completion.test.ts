import { CompletionContext } from '@codemirror/autocomplete'
import { EditorState, type TransactionSpec } from '@codemirror/state'
import type { EditorView } from '@codemirror/view'
import type { FlowTable, TableSchema } from '@penstock/core'
import { expect, test } from 'vitest'
import { sqlCompletions, sqlLanguage, type SqlScope } from './completion.ts'
import { faultRange } from './fault-range.ts'

const table = (name: string, ...columns: string[]): FlowTable => ({
  name,
  schema: { columns: columns.map((column) => ({ name: column, type: { kind: 'text' } })) } as unknown as TableSchema,
})
const tables = [table('orders', 'id', 'unit price', 'Order', '金额', 'a"b'), table('people.csv', 'id', 'email')]

/** The caret is at `|`. */
function offered(text: string, kind: SqlScope['kind'] = 'query') {
  const scope = { kind, tables, parameters: ['dt'] }
  const at = text.indexOf('|')
  const state = EditorState.create({
    doc: text.replace('|', ''),
    selection: { anchor: at },
    extensions: sqlLanguage(scope),
  })
  const result = sqlCompletions(scope)(new CompletionContext(state, at, false))
  function pick(label: string): string {
    const option = result!.options.find((each) => each.label === label)!
    let after = state
    const view = { state, dispatch: (change: TransactionSpec) => void (after = state.update(change).state) }
    if (typeof option.apply === 'function') option.apply(view as unknown as EditorView, option, result!.from, at)
    return after.doc.toString()
  }
  return { labels: result?.options.map(({ label }) => label), pick }
}

test.each([
  ['i| > 0', 'id', 'id > 0'],
  ['金| > 0', '金额', '金额 > 0'],
  ['un| > 0', 'unit price', '"unit price" > 0'],
  ['or| > 0', 'Order', '"Order" > 0'],
  ['a| > 0', 'a"b', '"a""b" > 0'],
  ['"unit p|" > 0', 'unit price', '"unit price" > 0'],
  ['select * from pe|', 'people.csv', 'select * from "people.csv"'],
])('completes %s with %s, quoted only where it must be', (text, label, expected) => {
  expect(offered(text).pick(label)).toBe(expected)
})

test('offers what fits the place', () => {
  expect(offered('select * from |').labels).toEqual(['orders', 'people.csv'])
  expect(offered('select p.| from orders o join "people.csv" as p').labels).toEqual(['id', 'email'])
  expect(offered('select o.| from orders o join "people.csv" as p').labels).not.toContain('email')
  expect(offered("id = '${|'").labels).toEqual(['dt'])
  expect(offered('id is null|').labels).toContain('null')
  expect(offered('id IS NU|').labels).toContain('NULL')
  expect(offered('su|').labels).toContain('sum')
  expect(offered('su|', 'expression').labels).not.toContain('sum')
  for (const text of ["id = 'i|'", '-- i|', 'id > 1|', '"id"|']) expect(offered(text).labels).toBeUndefined()
})

test.each([
  [{ offset: 2, length: 3 }, 'pri'],
  [{ offset: 2 }, 'price'],
  [{ offset: 40 }, '>'],
  [{}, 'price >'],
])('underlines a fault at %o as "%s"', (at, expected) => {
  const text = '  price > \n'
  const { from, to } = faultRange(text, at)
  expect(text.slice(from, to)).toBe(expected)
})
