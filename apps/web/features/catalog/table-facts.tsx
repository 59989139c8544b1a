import { Group, Text } from '@mantine/core'
import type { TableSchema } from '@penstock/core'
import type { ReactNode } from 'react'
import { formatTitle } from '@/features/table-options/formats.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Notice } from '@/ui/notice.tsx'
import { catalogMessages } from './messages.ts'

/** How a table that is kept in files is stored. */
export function StorageFacts({ table: { files, partitionKeys } }: { table: TableSchema }): ReactNode {
  const t = useMessages(catalogMessages)
  if (!files) return null
  const fact = (label: string, value: string, shrinks = false): ReactNode => (
    <Group gap={6} wrap="nowrap" miw={0} flex={shrinks ? 1 : 'none'} fz="xs">
      <Text span inherit c="dimmed" flex="none">
        {label}
      </Text>
      <Clipped>{value}</Clipped>
    </Group>
  )
  return (
    <Group gap={18} wrap="nowrap" miw={0}>
      {fact(t.format, formatTitle(files.format))}
      {Boolean(partitionKeys?.length) && fact(t.partitionKeys, partitionKeys!.join(' / '))}
      {fact(t.location, files.location, true)}
    </Group>
  )
}

/** What was found out by looking at a table's files. */
export function InferredNotes({ table: { notes = [] } }: { table: TableSchema }): ReactNode {
  const t = useMessages(catalogMessages)
  const { locale } = useLocale()
  if (notes.length === 0) return null
  return (
    <section aria-label={t.found}>
      <Notice tone="accent">
        {notes.map((note) => (
          <Text key={note.en} size="xs">
            {note[locale]}
          </Text>
        ))}
      </Notice>
    </section>
  )
}
