import type { Diagnostic } from '@codemirror/lint'
import { EditorView } from '@codemirror/view'
import { problemText, type Problem } from '@penstock/core'
import { useMemo, type ReactNode } from 'react'
import { useJobParameters } from '@/data/job-parameters.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { CodeEditor, type CodeEditorProps } from '@/ui/code-editor.tsx'
import { useSteady } from '@/ui/use-steady.ts'
import { SQL_NAME_TYPE } from './column-drag.ts'
import { sqlLanguage, type SqlScope } from './completion.ts'
import { faultRange } from './fault-range.ts'

export interface SqlEditorProps
  extends
    Pick<CodeEditorProps, 'label' | 'value' | 'onChange' | 'placeholder' | 'minLines'>,
    Omit<SqlScope, 'parameters'> {
  readonly problems: readonly Problem[]
  /** The problems are those of earlier text, so their offsets no longer hold. */
  readonly checking: boolean
}

const takesColumns = EditorView.domEventHandlers({
  drop(event, view) {
    const insert = event.dataTransfer?.getData(SQL_NAME_TYPE)
    if (!insert) return false
    const from = view.posAtCoords(event, false)
    view.dispatch({ changes: { from, insert }, selection: { anchor: from + insert.length } })
    view.focus()
    return true
  },
})

export function SqlEditor({ kind, tables, problems, checking, ...editor }: SqlEditorProps): ReactNode {
  const { locale } = useLocale()
  const declared = useJobParameters()?.declared
  // A new scope would close the list of completions, and new diagnostics their tooltip.
  const scope = useSteady({ kind, tables, parameters: declared?.map(({ name }) => name) ?? [] })
  const extensions = useMemo(() => [sqlLanguage(scope), takesColumns], [scope])
  const diagnostics = checking
    ? undefined
    : problems.map((problem): Diagnostic => ({
        ...faultRange(editor.value, problem.at),
        severity: 'error',
        message: problemText(problem, locale),
      }))
  const steady = useSteady(diagnostics)
  return <CodeEditor {...editor} extensions={extensions} diagnostics={steady} invalid={problems.length > 0} />
}
