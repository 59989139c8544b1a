import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Notice } from '@/ui/notice.tsx'
import { workerMessages } from './messages.ts'

export function NoWorkerNotice(): ReactNode {
  const t = useMessages(workerMessages)
  return (
    <Notice tone="warn">
      <Text fw={500}>{t.none}</Text>
      <Text>{t.noneHelp}</Text>
    </Notice>
  )
}
