import { Anchor, Stack } from '@mantine/core'
import type { TableMapping } from '@penstock/core'
import type { ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { Notice, ProblemNotice } from '@/ui/notice.tsx'
import { takesField, type TargetRow } from './field-model.ts'
import { fieldMappingMessages } from './messages.ts'

interface FindingsProps {
  readonly mapping: TableMapping
  readonly targets: readonly TargetRow[]
  /** Why the latest edit could not be checked. */
  readonly error: Error | null
  readonly onRetry: () => unknown
  readonly onEdit: (target: TargetRow) => void
}

/** What would fail the table, then what each pair can lose, then what is merely good to know. */
export function Findings({
  mapping: { problems, notices },
  targets,
  error,
  onRetry,
  onEdit,
}: FindingsProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const { locale } = useLocale()
  const lossy = targets.filter(({ warnings }) => warnings.length > 0)
  if (!error && problems.length + lossy.length + notices.length === 0) return null
  return (
    <Stack
      component="section"
      aria-label={t.findings}
      tabIndex={0}
      gap={6}
      px="md"
      py={8}
      flex="none"
      mah="28%"
      fz="xs"
      style={{ overflow: 'auto', borderTop: '1px solid var(--line)' }}
    >
      <ErrorNotice error={error} onRetry={onRetry} />
      {problems.map((problem) => (
        <ProblemNotice key={problem.message.en} problem={problem} />
      ))}
      {lossy.length > 0 && (
        <Notice tone="warn">
          {lossy.map((row) => (
            <div key={row.name}>
              <Anchor
                component="button"
                type="button"
                inherit
                fw={500}
                mr={4}
                disabled={!takesField(row)}
                onClick={() => onEdit(row)}
              >
                {row.name}
              </Anchor>{' '}
              {row.warnings.map((warning) => warning[locale]).join(' ')}
            </div>
          ))}
        </Notice>
      )}
      {notices.length > 0 && (
        <Notice tone="accent">
          {notices.map((notice) => (
            <div key={notice.en}>{notice[locale]}</div>
          ))}
        </Notice>
      )}
    </Stack>
  )
}
