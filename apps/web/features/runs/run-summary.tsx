import { Box, Button, Group, Text } from '@mantine/core'
import { formatCount } from '@penstock/core'
import { isActive, type Run } from '@penstock/studio/contract'
import { IconPlayerStopFilled } from '@tabler/icons-react'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useRunsScript } from '@/features/script/use-runs-script.ts'
import { formatDuration } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Tag } from '@/ui/tag.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { ActionTag } from './action-tag.tsx'
import { runMessages } from './messages.ts'
import { runSeconds } from './run-time.ts'
import { shownStatus, Status } from './status.tsx'

function StopButton({ run }: { run: Run }): ReactNode {
  const t = useMessages(runMessages)
  const queries = useQueryClient()
  const stop = useMutation({
    mutationFn: () => api.stopRun({ params: { id: run.id } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ['run', run.id], exact: true }),
  })
  const stopping = run.stopRequested || stop.isPending
  return (
    <Button
      variant="default"
      c={stopping ? undefined : 'var(--bad)'}
      h={26}
      flex="none"
      leftSection={<IconPlayerStopFilled size={13} />}
      disabled={stopping}
      onClick={() => stop.mutate()}
    >
      {stopping ? t.stopping : t.stop}
    </Button>
  )
}

/** A run's status and figures on one line, with Stop while it lasts. */
export function RunSummary({ run }: { run: Run }): ReactNode {
  const t = useMessages(runMessages)
  const { locale } = useLocale()
  const seconds = runSeconds(run, useNow(500))
  const { tables, tablesDone, read, written, rejected, skipped, merged } = run.totals
  const ofRows = [
    [t.tables, `${formatCount(tablesDone)} / ${formatCount(tables)}`],
    // Rows count as written only when their table lands, so a live run shows what it has read.
    isActive(run.status) ? [t.rowsRead, formatCount(read)] : [t.rowsWritten, formatCount(written)],
    ...(rejected > 0 ? [[t.rejected, formatCount(rejected)]] : []),
    ...(skipped ? [[t.skipped, formatCount(skipped), t.skippedHelp]] : []),
    ...(merged ? [[t.merged, formatCount(merged), t.mergedHelp]] : []),
    [t.rate, seconds ? formatCount(Math.round(read / seconds)) : '–'],
  ]
  const duration = [t.duration, seconds === undefined ? '–' : formatDuration(seconds, locale)]
  const isScript = useRunsScript(run)
  const figures = isScript ? [duration] : [...ofRows, duration]
  return (
    <Group gap={18} wrap="nowrap" flex={1} miw={0}>
      <Box role="status" aria-label={t.run} data-run={run.id} fw={600} flex="none">
        <Status status={shownStatus(run)} />
      </Box>
      {!isScript && <ActionTag action={run.action} />}
      {run.timedOut && <Tag tone="warn">{t.timedOut}</Tag>}
      {run.attempt > 1 && <Tag tone="warn">{t.attempt(run.attempt)}</Tag>}
      <Group gap={18} wrap="nowrap" flex={1} miw={0} style={{ overflow: 'hidden', fontVariantNumeric: 'tabular-nums' }}>
        {figures.map(([label, value, help]) => (
          <Text key={label} flex="none" fw={500} title={help}>
            <Text span c="dimmed" size="xs" mr={2}>
              {label}
            </Text>{' '}
            {value}
          </Text>
        ))}
      </Group>
      {isActive(run.status) && <StopButton run={run} />}
    </Group>
  )
}
