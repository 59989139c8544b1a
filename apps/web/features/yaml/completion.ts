import { insertCompletionText, startCompletion, type Completion, type CompletionSource } from '@codemirror/autocomplete'
import { yaml, yamlLanguage } from '@codemirror/lang-yaml'
import type { Extension } from '@codemirror/state'
import { manifestOf } from '@penstock/connectors/manifests'
import type { Locale } from '@penstock/core'
import { suggest, TextError, type Suggestion, type Suggestions } from '@penstock/core/job-file'
import type { SavedConnection } from '@penstock/studio/contract'
import { yamlMessages } from './messages.ts'

/** Suggesting parses the whole text, so in a longer one it waits to be asked. */
const LONGEST_UNASKED = 200_000

/** Writes what follows a key too, and goes on to suggest its value. */
function applyKey({ text, opens }: Suggestion): Completion['apply'] {
  return (view, _, from, to) => {
    const line = view.state.doc.lineAt(from)
    const [before, after] = [line.text.slice(0, from - line.from), line.text.slice(to - line.from)]
    const rest = /^[\w-]*(?=:)/.exec(after)?.[0]
    if (rest !== undefined) return view.dispatch(insertCompletionText(view.state, text, from, to + rest.length))
    const below = `\n${' '.repeat(before.length + 2)}${opens === 'list' ? '- ' : ''}`
    const staysOnLine = opens === 'value' || /[^ -]/.test(before)
    view.dispatch(insertCompletionText(view.state, `${text}:${staysOnLine ? ' ' : below}`, from, to))
    startCompletion(view)
  }
}

export function jobLanguage(connections: readonly SavedConnection[], locale: Locale): Extension {
  const manifests = new Map(connections.map(({ name, connector }) => [name, manifestOf(connector)]))
  const autocomplete: CompletionSource = (context) => {
    const { state, pos, explicit } = context
    if (!explicit && (state.doc.length > LONGEST_UNASKED || !context.matchBefore(/[\p{L}\p{N}]|: /u))) return null
    let found: Suggestions | undefined
    try {
      found = suggest(state.doc.toString(), pos, manifests)
    } catch (error) {
      if (!(error instanceof TextError)) throw error
    }
    if (!found) return null
    const options = found.items.map((item, place): Completion => ({
      label: item.label,
      detail: [item.title?.[locale], item.required && yamlMessages.required[locale]].filter(Boolean).join(' · '),
      info: item.help?.[locale],
      apply: item.opens ? applyKey(item) : item.text,
      boost: item.required ? 1 : 0,
      sortText: String(place).padStart(5, '0'),
    }))
    return { from: found.from, options, validFor: /^[^\s:,[\]{}]*$/ }
  }
  return [yaml(), yamlLanguage.data.of({ autocomplete })]
}
