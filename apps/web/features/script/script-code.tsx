import { Cassandra, MySQL, PostgreSQL, StandardSQL, type SQLDialect } from '@codemirror/lang-sql'
import type { Manifest } from '@penstock/core'
import { type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { CodeEditor } from '@/ui/code-editor.tsx'
import { scriptMessages } from './messages.ts'

interface ScriptCodeProps {
  readonly manifest: Manifest | undefined
  readonly value: string
  readonly onChange: (value: string) => void
}

/** The one whose quotes and comments are nearest. */
function dialectOf(rules: Manifest['sql']): SQLDialect {
  if (rules?.backslashEscapes) return MySQL
  if (rules?.nestedComments) return PostgreSQL
  return rules?.lineComment ? Cassandra : StandardSQL
}

export function ScriptCode({ manifest, value, onChange }: ScriptCodeProps): ReactNode {
  const t = useMessages(scriptMessages)

  // The language alone: with completion of keywords, Enter after a table's name would change it.
  const extensions = dialectOf(manifest?.sql).language
  return (
    <CodeEditor
      layout="page"
      label={t.sql}
      placeholder={t.placeholder}
      extensions={extensions}
      value={value}
      onChange={onChange}
    />
  )
}
