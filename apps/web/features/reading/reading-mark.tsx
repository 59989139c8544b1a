import { UnstyledButton } from '@mantine/core'
import { problemText, toProblem, type SourceTable } from '@penstock/core'
import type { ReactNode } from 'react'
import { useTableSchema, type Place } from '@/data/catalog.ts'
import { formatTitle } from '@/features/table-options/formats.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Tag } from '@/ui/tag.tsx'
import { useSettled } from '@/ui/use-settled.ts'
import { readingMessages } from './messages.ts'

interface ReadingMarkProps {
  readonly place: Place
  readonly table: SourceTable
  readonly onFix: () => void
}

/** On a table's line: the format of its files, or that they cannot be read. */
export function ReadingMark({ place, table, onFix }: ReadingMarkProps): ReactNode {
  const t = useMessages(readingMessages)
  const { locale } = useLocale()
  const { data, error } = useTableSchema(place, table, useSettled())
  const problem = error ? toProblem(error) : data?.unreadable
  if (!problem) return data?.files && <Tag>{formatTitle(data.files.format)}</Tag>
  return (
    <UnstyledButton flex="none" lh={1} onClick={onFix}>
      <Tag tone="bad" title={problemText(problem, locale)}>
        {t.unreadable}
      </Tag>
    </UnstyledButton>
  )
}
