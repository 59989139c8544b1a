import { Button, SegmentedControl } from '@mantine/core'
import { DELIVERY_STATUSES, type AlertDelivery } from '@penstock/studio/contract'
import { IconBellCheck } from '@tabler/icons-react'
import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { runMessages } from '@/features/runs/messages.ts'
import { StatusIcon } from '@/features/runs/status.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { alertsMessages } from './messages.ts'

const ICONS = { pending: 'waiting', sent: 'done', failed: 'failed' } as const

export function Deliveries(): ReactNode {
  const t = useMessages(alertsMessages)
  const { all, reason } = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const [inUrl, setInUrl] = useUrlState()
  const wanted = DELIVERY_STATUSES.find((known) => known === inUrl('status'))
  const query = useQuery({
    queryKey: ['alerts', 'deliveries', wanted],
    queryFn: () => api.listAlertDeliveries({ query: { status: wanted } }),
    refetchInterval: 2_000,
  })
  const resend = useMutation({
    mutationFn: (id: string) => api.resendAlert({ params: { id } }),
    onSuccess: () => query.refetch(),
  })
  const columns: Column<AlertDelivery>[] = [
    {
      title: common.status,
      width: 96,
      cell: ({ status, error }) => (
        <>
          <StatusIcon status={ICONS[status]} />
          {status === 'pending' && error ? t.retrying : t[status]}
        </>
      ),
    },
    {
      title: t.alert,
      width: '2fr',
      cell: ({ title, runId, jobId }) =>
        jobId ? (
          <RowLink href={runId ? `/runs/${runId}` : `/runs?job=${jobId}`}>{title[locale]}</RowLink>
        ) : (
          title[locale]
        ),
    },
    { title: t.channel, width: 130, cell: ({ channelName }) => <Clipped>{channelName}</Clipped> },
    {
      title: reason,
      width: '3fr',
      // Above the row's link, so that the whole text shows on hover.
      cell: ({ error }) =>
        error && (
          <span
            className={layout.truncate}
            style={{ position: 'relative' }}
            title={`${error.message[locale]} ${error.remedy?.[locale] ?? ''}`}
          >
            {error.message[locale]}
          </span>
        ),
    },
    { title: t.attempts, width: 60, align: 'end', cell: ({ attempts }) => attempts },
    { title: t.raised, width: 104, align: 'end', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
    {
      title: t.actions,
      heading: null,
      width: 92,
      align: 'end',
      cell: ({ id, status }) =>
        status === 'failed' && (
          <Button variant="default" size="compact-sm" onClick={() => resend.mutate(id)}>
            {t.resend}
          </Button>
        ),
    },
  ]
  return (
    <>
      <div className={layout.bar}>
        <SegmentedControl
          size="xs"
          aria-label={common.status}
          data={[{ value: 'all', label: all }, ...DELIVERY_STATUSES.map((value) => ({ value, label: t[value] }))]}
          value={wanted ?? 'all'}
          onChange={(next) => setInUrl({ status: next === 'all' ? undefined : next })}
        />
      </div>
      <Loaded query={query}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty
              icon={IconBellCheck}
              title={wanted ? common.noMatch : t.noDeliveries}
              description={t.noDeliveriesHelp}
            />
          ) : (
            <DataTable label={t.deliveries} rows={rows} columns={columns} keyOf={({ id }) => id} />
          )
        }
      </Loaded>
    </>
  )
}
