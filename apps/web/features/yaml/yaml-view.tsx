import type { EditorView } from '@codemirror/view'
import { useDebouncedCallback } from '@mantine/hooks'
import { problemText, type JobDocument } from '@penstock/core'
import { locate, MOST_FAULTS, sameValue, type TextFault } from '@penstock/core/job-file'
import type { SavedConnection } from '@penstock/studio/contract'
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { jobProblems, useConnections } from '@/data/studio.ts'
import { useShapes } from '@/features/node-panel/use-shapes.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { CodeEditor } from '@/ui/code-editor.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { jobLanguage } from './completion.ts'
import { FaultList } from './fault-list.tsx'
import { readingOf, textOf } from './job-text.ts'
import { yamlMessages } from './messages.ts'
import type { YamlDraft } from './use-yaml-draft.tsx'

const PAUSE_MILLISECONDS = 400

interface YamlViewProps {
  readonly document: JobDocument
  /** Hears only of text that is a whole document. */
  readonly onChange: (document: JobDocument) => void
  readonly draft: YamlDraft
}

function Editor(props: YamlViewProps & { readonly connections: readonly SavedConnection[] }): ReactNode {
  const { document, onChange, draft, connections } = props
  const t = useMessages(yamlMessages)
  const { locale } = useLocale()
  const view = useRef<EditorView>(null)
  const [reading, setReading] = useState(() =>
    readingOf(draft.text ?? textOf(document, connections), connections, document),
  )
  const [text, setText] = useState(reading.text)

  // The text is written anew only when the job has changed from outside, so it stays as it was typed.
  const [followed, setFollowed] = useState({ document, kept: draft.text })
  if (followed.document !== document || followed.kept !== draft.text) {
    setFollowed({ document, kept: draft.text })
    if (!draft.unapplied && !sameValue(reading.job?.document, document)) {
      const fresh = readingOf(textOf(document, connections), connections, document)
      setReading(fresh)
      setText(fresh.text)
    }
  }

  function apply(typed: string): void {
    const read = readingOf(typed, connections, document)
    setReading(read)
    draft.keep(read.job ? undefined : typed)
    if (read.job && !sameValue(read.job.document, document)) onChange(read.job.document)
  }
  const applySoon = useDebouncedCallback(apply, { delay: PAUSE_MILLISECONDS, flushOnUnmount: true })
  // Kept text may have been waiting for a connection that now exists.
  const applyKept = useEffectEvent(() => {
    if (draft.unapplied && readingOf(text, connections, document).job) applySoon(text)
  })
  useEffect(() => applyKept(), [connections])

  const shapes = useShapes(document)
  const faults = useMemo(() => {
    const { job } = reading
    if (!job) return reading.faults
    const ofNodes = Object.values(shapes.data.nodes).flatMap(({ problems }) => problems)
    const others = jobProblems(job.document, connections).filter(
      ({ at }) => !at || !Object.hasOwn(shapes.data.nodes, at.node),
    )
    return [...ofNodes, ...others]
      .slice(0, MOST_FAULTS)
      .map((problem) => locate(job, problem))
      .toSorted((one, other) => one.from - other.from)
  }, [reading, shapes.data, connections])
  const diagnostics = useMemo(
    () =>
      faults.map(({ from, to, problem }) => ({
        from,
        to,
        severity: 'error' as const,
        message: problemText(problem, locale),
      })),
    [faults, locale],
  )
  const language = useMemo(() => jobLanguage(connections, locale), [connections, locale])

  function show({ from }: TextFault): void {
    const anchor = Math.min(from, view.current!.state.doc.length)
    view.current!.dispatch({ selection: { anchor }, scrollIntoView: true })
    view.current!.focus()
  }

  return (
    <div className={layout.column}>
      {/* A click or a shortcut may save or run the job, which must then hold the last keystroke. */}
      <div
        className={layout.column}
        onBlur={() => applySoon.flush()}
        onKeyDownCapture={({ ctrlKey, metaKey }) => (ctrlKey || metaKey) && flushSync(() => applySoon.flush())}
      >
        <CodeEditor
          layout="page"
          label={t.editor}
          value={text}
          extensions={language}
          diagnostics={text === reading.text ? diagnostics : undefined}
          onView={(made) => (view.current = made)}
          onChange={(typed) => {
            setText(typed)
            applySoon(typed)
          }}
        />
      </div>
      <FaultList
        faults={faults}
        shapes={shapes}
        hint={reading.job?.source.hasComments ? t.commentHint : t.suggestHint}
        onShow={show}
        onDiscard={draft.unapplied ? () => draft.keep(undefined) : undefined}
      />
    </div>
  )
}

/** Any job as text. It brings CodeMirror and a YAML parser with it, so load it on demand. */
export function YamlView(props: YamlViewProps): ReactNode {
  return <Loaded query={useConnections()}>{(connections) => <Editor {...props} connections={connections} />}</Loaded>
}
