// It brings CodeMirror with it, so whatever imports it should be loaded on demand.
import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete'
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { bracketMatching, foldGutter, foldKeymap, indentOnInput } from '@codemirror/language'
import { lintGutter, setDiagnostics, type Diagnostic } from '@codemirror/lint'
import { search, searchKeymap } from '@codemirror/search'
import { Annotation, Compartment, EditorState, type ChangeSpec, type Extension } from '@codemirror/state'
import * as cm from '@codemirror/view'
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import classes from './code-editor.module.css'
import { codeTheme } from './code-theme.ts'

const { EditorView, keymap } = cm

/** CodeMirror looks its own words up by their English. */
const CHINESE = {
  Find: '查找',
  Replace: '替换',
  next: '下一个',
  previous: '上一个',
  all: '全部',
  'match case': '区分大小写',
  regexp: '正则表达式',
  'by word': '全词匹配',
  replace: '替换',
  'replace all': '全部替换',
  close: '关闭',
  'Go to line': '跳转到行',
  go: '跳转',
  'Fold line': '折叠',
  'Unfold line': '展开',
  unfold: '展开',
  Completions: '补全建议',
}

const LAYOUTS = {
  field: (): Extension => EditorView.lineWrapping,
  page: (): Extension => [
    lintGutter(),
    cm.lineNumbers(),
    foldGutter(),
    cm.highlightActiveLine(),
    cm.highlightActiveLineGutter(),
    search({ top: true }),
    keymap.of([...searchKeymap, ...foldKeymap]),
  ],
}

const ofProps = new Compartment()
const fromOutside = Annotation.define<true>()

/** Only the part that differs, so that the cursor, folds and scrolling elsewhere stay. */
function difference(before: string, after: string): ChangeSpec {
  const most = Math.min(before.length, after.length)
  let start = 0
  while (start < most && before[start] === after[start]) start++
  let end = 0
  while (end < most - start && before.at(-1 - end) === after.at(-1 - end)) end++
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) }
}

export interface CodeEditorProps {
  readonly label: string
  readonly value: string
  readonly onChange: (value: string) => void
  /** The language, its completions and the like. A new value reconfigures the editor. */
  readonly extensions: Extension
  /** While it is undefined, those that are shown stay, and move with the text. */
  readonly diagnostics?: readonly Diagnostic[]
  readonly placeholder?: string
  /** A `field` grows with its text. A `page` fills a flex column, and has line numbers, folding and search. */
  readonly layout?: keyof typeof LAYOUTS
  readonly minLines?: number
  readonly invalid?: boolean
  readonly onView?: (view: cm.EditorView) => void
}

export function CodeEditor(props: CodeEditorProps): ReactNode {
  const { label, value, extensions, diagnostics, placeholder, layout = 'field', minLines = 1, invalid } = props
  const { locale } = useLocale()
  const parent = useRef<HTMLDivElement>(null)
  const editor = useRef<cm.EditorView>(null)

  const report = useEffectEvent((text: string) => props.onChange(text))
  const create = useEffectEvent(() => {
    const view = new EditorView({
      parent: parent.current!,
      doc: value,
      extensions: [
        ofProps.of([]),
        LAYOUTS[layout](),
        codeTheme,
        history(),
        cm.dropCursor(),
        cm.highlightSpecialChars(),
        // Outside the editor, so that a form which scrolls does not cut them off.
        cm.tooltips({ parent: document.body }),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        autocompletion({ icons: false }),
        keymap.of([{ key: 'Tab', run: acceptCompletion }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((made) => made.annotation(fromOutside))) report(state.doc.toString())
        }),
      ],
    })
    props.onView?.(view)
    return view
  })

  useEffect(() => {
    const view = (editor.current = create())
    return () => view.destroy()
  }, [])

  useEffect(() => {
    editor.current!.dispatch({
      effects: ofProps.reconfigure([
        extensions,
        EditorView.contentAttributes.of({ 'aria-label': label }),
        placeholder ? cm.placeholder(placeholder) : [],
        locale === 'zh' ? EditorState.phrases.of(CHINESE) : [],
      ]),
    })
  }, [extensions, label, placeholder, locale])

  useEffect(() => {
    const view = editor.current!
    const [shown, wanted] = [view.state.doc.toString(), view.state.toText(value).toString()]
    if (shown !== wanted) view.dispatch({ changes: difference(shown, wanted), annotations: fromOutside.of(true) })
  }, [value])

  useEffect(() => {
    const view = editor.current!
    const within = (place: number): number => Math.min(place, view.state.doc.length)
    const shown = diagnostics?.map((fault) => ({ ...fault, from: within(fault.from), to: within(fault.to) }))
    if (shown) view.dispatch(setDiagnostics(view.state, shown))
  }, [diagnostics])

  return (
    <div ref={parent} className={classes[layout]} data-invalid={invalid || undefined} style={{ '--lines': minLines }} />
  )
}
