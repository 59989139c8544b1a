import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Tag } from '@/ui/tag.tsx'
import { catalogMessages } from './messages.ts'

/** NULL, empty text and the word "NULL" each look different. */
export function CellValue({ value }: { value: string | null }): ReactNode {
  const t = useMessages(catalogMessages)
  if (value === null) return <Tag>NULL</Tag>
  if (value === '')
    return (
      <Text span size="xs" c="dimmed" fs="italic">
        {t.emptyText}
      </Text>
    )
  return <Clipped>{value.replaceAll('\0', '␀')}</Clipped>
}
