import { Group, Loader } from '@mantine/core'
import type { Problem, TableStatus } from '@penstock/core'
import { isFinding, type RunStatus } from '@penstock/studio/contract'
import {
  IconAlertTriangleFilled,
  IconCircleCheckFilled,
  IconCircleDashed,
  IconCircleXFilled,
  IconPlayerPauseFilled,
  IconPlayerSkipForward,
  IconPlayerStop,
} from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { statusMessages } from './messages.ts'

type AnyStatus = RunStatus | TableStatus | 'differences' | 'schema-change'

/** Findings that wait for the user fail a run, but are not shown as a fault of it. */
export function shownStatus({ status, error }: { status: RunStatus | TableStatus; error?: Problem | null }): AnyStatus {
  return status === 'failed' && error && isFinding(error.code) ? error.code : status
}

const QUIET = 'var(--mantine-color-dimmed)'

/** Each status has a shape of its own, so colour is never the only sign. */
export function StatusIcon({ status, size = 15 }: { status: AnyStatus; size?: number }): ReactNode {
  switch (status) {
    case 'running':
    case 'committing':
      return <Loader size={size - 2} m={1} flex="none" aria-hidden />
    case 'succeeded':
    case 'done':
      return <IconCircleCheckFilled size={size} color="var(--good)" aria-hidden />
    case 'failed':
      return <IconCircleXFilled size={size} color="var(--bad)" aria-hidden />
    case 'differences':
      return <IconAlertTriangleFilled size={size} color="var(--warn)" aria-hidden />
    case 'schema-change':
      return <IconPlayerPauseFilled size={size} color="var(--warn)" aria-hidden />
    case 'stopped':
      return <IconPlayerStop size={size} color="var(--warn)" aria-hidden />
    case 'skipped':
      return <IconPlayerSkipForward size={size} color={QUIET} aria-hidden />
    case 'queued':
    case 'waiting':
      return <IconCircleDashed size={size} color={QUIET} aria-hidden />
  }
}

export function Status({ status }: { status: AnyStatus }): ReactNode {
  const t = useMessages(statusMessages)
  return (
    <Group component="span" gap={6} wrap="nowrap" flex="none">
      <StatusIcon status={status} />
      {t[status]}
    </Group>
  )
}
