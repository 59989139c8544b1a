import { Button, Progress, Text } from '@mantine/core'
import type { Backfill } from '@penstock/studio/contract'
import { IconCalendarRepeat } from '@tabler/icons-react'
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { statusMessages } from '@/features/runs/messages.ts'
import { Status } from '@/features/runs/status.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Tag } from '@/ui/tag.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { backfillMessages } from './messages.ts'
import { formatInZone } from './time-words.ts'

const MOST_SHOWN = 200
const TONES = [
  ['succeeded', 'good'],
  ['failed', 'bad'],
  ['stopped', 'warn'],
  ['running', 'accent'],
] as const

function RunCounts({ runs }: Pick<Backfill, 'runs'>): ReactNode {
  const t = useMessages(backfillMessages)
  const statuses = useMessages(statusMessages)
  const total = Object.values(runs).reduce((sum, count) => sum + count, 0)
  return (
    <>
      <Progress.Root w={110} size={6} flex="none" mr={4}>
        {TONES.map(([status, tone]) => (
          <Progress.Section
            key={status}
            aria-label={statuses[status]}
            value={(100 * runs[status]) / (total || 1)}
            color={`var(--${tone})`}
          />
        ))}
      </Progress.Root>
      <Text truncate>{t.done(runs.succeeded, total)}</Text>
      {runs.failed > 0 && <Tag tone="bad">{t.failed(runs.failed)}</Tag>}
    </>
  )
}

function StopButton({ id }: { id: string }): ReactNode {
  const t = useMessages(backfillMessages)
  const queries = useQueryClient()
  const stop = useMutation({
    mutationFn: () => api.stopBackfill({ params: { id } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ['backfills'] }),
  })
  return (
    <Button
      variant="default"
      size="compact-sm"
      loading={stop.isPending || stop.isSuccess}
      onClick={() => stop.mutate()}
    >
      {t.stop}
    </Button>
  )
}

export function BackfillList({ jobId, zone, onNew }: { jobId: string; zone: string; onNew: () => void }): ReactNode {
  const t = useMessages(backfillMessages)
  const common = useMessages(commonMessages)
  const backfills = useQuery({
    queryKey: ['backfills', jobId],
    queryFn: () => api.listBackfills({ query: { jobId, limit: MOST_SHOWN } }),
    refetchInterval: ({ state }) => (state.data?.some(({ status }) => status === 'running') ? 1_000 : 5_000),
  })
  const columns: Column<Backfill>[] = [
    { title: common.status, width: 104, cell: ({ status }) => <Status status={status} /> },
    {
      title: `${t.range} (${zone})`,
      width: 320,
      cell: ({ id, from, to }) => (
        <RowLink href={`/runs?backfill=${id}`}>{`${formatInZone(from, zone)} – ${formatInZone(to, zone)}`}</RowLink>
      ),
    },
    { title: t.progress, width: '1fr', cell: ({ runs }) => <RunCounts runs={runs} /> },
    { title: t.parallelism, width: 80, align: 'end', cell: ({ parallelism }) => parallelism },
    {
      title: t.started,
      width: 180,
      align: 'end',
      cell: ({ startedBy, createdAt }) => (
        <>
          <Clipped dimmed>{startedBy}</Clipped>
          <TimeAgo time={createdAt} />
        </>
      ),
    },
    {
      title: t.stop,
      heading: null,
      width: 60,
      align: 'end',
      cell: ({ id, status }) => status === 'running' && <StopButton id={id} />,
    },
  ]
  return (
    <Loaded query={backfills}>
      {(rows) =>
        rows.length > 0 ? (
          <DataTable label={t.backfills} rows={rows} columns={columns} keyOf={({ id }) => id} />
        ) : (
          <Empty icon={IconCalendarRepeat} title={t.none} description={t.noneHelp}>
            <Button onClick={onNew}>{t.chooseTimes}</Button>
          </Empty>
        )
      }
    </Loaded>
  )
}
