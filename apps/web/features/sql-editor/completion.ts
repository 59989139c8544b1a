import {
  closeCompletion,
  insertCompletionText,
  selectedCompletion,
  snippetCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete'
import { SQLDialect } from '@codemirror/lang-sql'
import { syntaxTree } from '@codemirror/language'
import { Prec, type Extension } from '@codemirror/state'
import { keymap, type EditorView } from '@codemirror/view'
import { typeText, type FlowTable } from '@penstock/core'
import * as words from './words.ts'

/** What a piece of SQL may name. */
export interface SqlScope {
  readonly kind: 'expression' | 'query'
  readonly tables: readonly FlowTable[]
  readonly parameters: readonly string[]
}

const DUCKDB = SQLDialect.define({
  keywords: [...words.RESERVED, 'between interval over partition exclude recursive'].join(' '),
  builtin: Object.keys({ ...words.FUNCTIONS, ...words.QUERY_FUNCTIONS }).join(' '),
  types: words.TYPES.join(' ').toLowerCase(),
})

const WORD = /[\p{L}\d_]*$/u
const WHOLE_WORD = /^[\p{L}\d_]*$/u

/** Within quotes, it also takes the place of the closing one, which the editor adds by itself. */
function nameOption(label: string, detail: string | undefined, boost: number): Completion {
  const apply: Completion['apply'] = (view, _, from, to) => {
    const { state } = view
    const inQuotes = state.sliceDoc(from - 1, from) === '"'
    const end = inQuotes && state.sliceDoc(to, to + 1) === '"' ? to + 1 : to
    const text = inQuotes ? words.quoted(label) : words.sqlName(label)
    view.dispatch(insertCompletionText(state, text, inQuotes ? from - 1 : from, end))
  }
  return { label, detail, boost, apply }
}

function columnOptions(tables: readonly FlowTable[]): Completion[] {
  const types = new Map(tables.flatMap(({ schema }) => schema?.columns.map(({ name, type }) => [name, type]) ?? []))
  return [...types].map(([name, type]) => nameOption(name, typeText(type), 2))
}

/** Keywords follow the case that is being typed, or `null` would rank `nullif` above NULL. */
function wordOptions(kind: SqlScope['kind'], lower: boolean): Completion[] {
  const isQuery = kind === 'query'
  const spelt = (word: string): string => (lower ? word.toLowerCase() : word)
  const functions = Object.entries({ ...words.FUNCTIONS, ...(isQuery && words.QUERY_FUNCTIONS) })
  return [
    ...functions.map(([label, takes]) =>
      snippetCompletion(`${label}(${takes && '#{}'})`, { label, detail: `(${takes})` }),
    ),
    ...[...words.EXPRESSION_KEYWORDS, ...(isQuery ? words.QUERY_KEYWORDS : [])].map((word) => ({
      label: spelt(word),
      boost: 1,
    })),
    ...words.TYPES.map((word) => ({ label: spelt(word), boost: -1 })),
  ]
}

/** The tables that `qualifier` may stand for: one of that name or alias, or else any. */
function tablesCalled(qualifier: string, text: string, tables: readonly FlowTable[]): readonly FlowTable[] {
  const tokens = text.toLowerCase().match(/"(?:[^"]|"")*"|[\p{L}\d_]+|\S/gu) ?? []
  const wanted = qualifier.toLowerCase()
  const uses = tokens.flatMap((token, at) =>
    token === wanted ? [token, tokens[at - (tokens[at - 1] === 'as' ? 2 : 1)]] : [],
  )
  const named = tables.filter(({ name }) =>
    [name, words.quoted(name)].some((spelt) => uses.includes(spelt.toLowerCase())),
  )
  return named.length > 0 ? named : tables
}

export function sqlCompletions({
  kind,
  tables,
  parameters,
}: SqlScope): (context: CompletionContext) => CompletionResult | null {
  const columns = columnOptions(tables)
  const tableNames = kind === 'query' ? tables.map(({ name }) => nameOption(name, undefined, 1)) : []
  return (context) => {
    const { state, pos, explicit } = context
    const parameter = context.matchBefore(/\$\{[\w.]*/)
    if (parameter) return { from: parameter.from + 2, options: parameters.map((label) => ({ label })) }

    const token = syntaxTree(state).resolveInner(pos, -1)
    if (/String|Comment/.test(token.name)) return null
    const inQuotes = token.name === 'QuotedIdentifier'
    if (inQuotes && /^".*"$/.test(state.sliceDoc(token.from, pos))) return null
    const from = inQuotes ? token.from + 1 : context.matchBefore(WORD)!.from
    if (!inQuotes && /^\d/.test(state.sliceDoc(from, pos))) return null

    const before = state.sliceDoc(Math.max(0, from - 300), inQuotes ? from - 1 : from)
    const offer = (options: Completion[]): CompletionResult => ({ from, options, validFor: WHOLE_WORD })
    const qualifier = /("[^"]*"|[\p{L}_][\p{L}\d_]*)\.$/u.exec(before)?.[1]
    if (qualifier) return offer(columnOptions(tablesCalled(qualifier, state.doc.toString(), tables)))
    if (kind === 'query' && /\b(?:from|join)\s+$/i.test(before)) return offer(tableNames)
    if (inQuotes) return offer([...columns, ...tableNames])
    const others = wordOptions(kind, /^[a-z]/.test(state.sliceDoc(from, pos)))
    return from < pos || explicit ? offer([...columns, ...tableNames, ...others]) : null
  }
}

/** Enter after a word that is already complete starts a new line. */
function leaveWholeWord(view: EditorView): false {
  const { state } = view
  const { label = '', apply } = selectedCompletion(state) ?? {}
  const { head } = state.selection.main
  const isTyped = state.sliceDoc(Math.max(0, head - label.length), head).toLowerCase() === label.toLowerCase()
  if (isTyped && (!apply || words.sqlName(label) === label)) closeCompletion(view)
  return false
}

export function sqlLanguage(scope: SqlScope): Extension {
  const { language } = DUCKDB
  return [
    language,
    language.data.of({ autocomplete: sqlCompletions(scope) }),
    Prec.highest(keymap.of([{ key: 'Enter', run: leaveWholeWord }])),
  ]
}
