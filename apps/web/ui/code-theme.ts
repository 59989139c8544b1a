import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import type { Extension } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { tags } from '@lezer/highlight'

const DIMMED = 'var(--mantine-color-dimmed)'
const BORDER = '1px solid var(--mantine-color-default-border)'
const wash = (color: string, percent: number): string => `color-mix(in srgb, var(--${color}) ${percent}%, transparent)`
const interfaceText = { fontFamily: 'var(--mantine-font-family)', fontSize: 'var(--mantine-font-size-xs)' }
const control = { ...interfaceText, background: 'var(--mantine-color-default)', border: BORDER, borderRadius: '4px' }

const colors = HighlightStyle.define([
  { tag: [tags.keyword, tags.propertyName], color: 'var(--accent)' },
  { tag: [tags.typeName, tags.standard(tags.name)], color: 'light-dark(#7b3fc4, #c4a1f5)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: tags.special(tags.string), color: 'inherit' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warn)' },
  { tag: tags.comment, color: DIMMED, fontStyle: 'italic' },
  { tag: [tags.punctuation, tags.meta], color: DIMMED },
])

const parts = EditorView.theme({
  '&': { fontSize: 'var(--mantine-font-size-xs)' },
  '&.cm-focused, .cm-content:focus-visible': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mantine-font-family-monospace)', lineHeight: '19px', overflow: 'auto' },
  '.cm-content': { padding: '6px 0', caretColor: 'var(--mantine-color-text)' },
  '.cm-line': { padding: '0 10px' },
  '.cm-dropCursor': { borderColor: 'var(--accent)' },
  '.cm-placeholder': { color: 'var(--mantine-color-placeholder)' },
  '.cm-gutters': { background: 'var(--sunken)', color: DIMMED, border: 'none' },
  '.cm-activeLine, .cm-activeLineGutter': { background: wash('accent', 6) },
  '&.cm-focused .cm-matchingBracket': { background: wash('accent', 20) },
  '.cm-searchMatch': { background: wash('warn', 25) },
  '.cm-foldPlaceholder': { background: 'var(--hover)', border: 'none', color: DIMMED, padding: '0 6px' },
  '.cm-lintRange-error': {
    background: wash('bad', 10),
    textDecoration: 'underline wavy var(--bad)',
    textDecorationSkipInk: 'none',
    textUnderlineOffset: '3px',
  },
  '.cm-panels': { ...interfaceText, background: 'var(--sunken)', color: 'inherit', borderColor: 'var(--line)' },
  '.cm-textfield, .cm-button, .cm-button:active': control,
  '.cm-tooltip': {
    background: 'var(--mantine-color-default)',
    border: BORDER,
    borderRadius: '6px',
    boxShadow: 'var(--mantine-shadow-md)',
  },
  '.cm-diagnostic': { ...interfaceText, maxWidth: '420px', padding: '6px 10px', border: 'none' },
  '.cm-tooltip.cm-completionInfo': interfaceText,
  '.cm-tooltip.cm-tooltip-autocomplete > ul': {
    fontFamily: 'var(--mantine-font-family-monospace)',
    maxHeight: '224px',
    padding: '4px',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': {
    display: 'flex',
    gap: '16px',
    padding: '4px 8px',
    borderRadius: '4px',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': {
    background: 'var(--accent-wash)',
    color: 'inherit',
  },
  '.cm-completionMatchedText': { textDecoration: 'none', color: 'var(--accent)', fontWeight: '600' },
  '.cm-completionDetail': { ...interfaceText, marginLeft: 'auto', color: DIMMED, fontStyle: 'normal' },
})

/** Its colours are the page's variables, so it follows light and dark by itself. */
export const codeTheme: Extension = [parts, syntaxHighlighting(colors)]
