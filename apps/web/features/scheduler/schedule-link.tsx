import { ActionIcon, Anchor, Group, Tooltip } from '@mantine/core'
import { IconCalendarTime } from '@tabler/icons-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { schedulerMessages } from './messages.ts'

export function ScheduleLink({ jobId }: { jobId: string }): ReactNode {
  const t = useMessages(schedulerMessages)
  return (
    <Tooltip label={t.schedule}>
      <ActionIcon component={Link} href={`/scheduler/${jobId}`} prefetch={false} aria-label={t.schedule}>
        <IconCalendarTime size={16} />
      </ActionIcon>
    </Tooltip>
  )
}

export function ScheduleOffer({ jobId, children }: { jobId: string; children: string }): ReactNode {
  const t = useMessages(schedulerMessages)
  return (
    <Group justify="space-between" wrap="nowrap">
      <span>{children}</span>
      <Anchor component={Link} href={`/scheduler/${jobId}`} prefetch={false} inherit fw={500}>
        {t.scheduleIt}
      </Anchor>
    </Group>
  )
}
