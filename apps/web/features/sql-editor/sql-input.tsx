import { Input, Skeleton } from '@mantine/core'
import { lazy, Suspense, type ReactNode } from 'react'
import { useFilledNote } from '@/features/parameters/filled-text.tsx'
import type { SqlEditorProps } from './sql-editor.tsx'

const SqlEditor = lazy(async () => ({ default: (await import('./sql-editor.tsx')).SqlEditor }))

const DUCKDB_RULES = { backslashEscapes: false }

interface SqlInputProps extends SqlEditorProps {
  readonly description?: string
  readonly error?: ReactNode
  readonly required?: boolean
}

/** A labelled SQL editor, which is loaded when first shown. */
export function SqlInput({ description, error, required, ...editor }: SqlInputProps): ReactNode {
  const filled = useFilledNote(editor.value, DUCKDB_RULES)
  return (
    <Input.Wrapper
      label={editor.label}
      labelElement="div"
      description={filled ?? description}
      error={error}
      required={required}
    >
      <div style={{ marginBottom: (filled ?? description ?? error) ? 5 : 0 }}>
        <Suspense fallback={<Skeleton h={(editor.minLines ?? 1) * 19 + 14} />}>
          <SqlEditor {...editor} />
        </Suspense>
      </div>
    </Input.Wrapper>
  )
}
