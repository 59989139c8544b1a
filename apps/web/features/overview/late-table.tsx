import type { LateJob } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { runMessages } from '@/features/runs/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { overviewMessages } from './messages.ts'

export function LateTable({ jobs }: { jobs: readonly LateJob[] }): ReactNode {
  const t = useMessages(overviewMessages)
  const { job } = useMessages(runMessages)
  const columns: Column<LateJob>[] = [
    {
      title: job,
      width: '1fr',
      cell: ({ jobId, jobName, runId }) => (
        <RowLink href={runId ? `/runs/${runId}` : `/runs?job=${jobId}`}>{jobName}</RowLink>
      ),
    },
    { title: t.why, width: '2fr', cell: ({ reason }) => <Clipped>{t[reason]}</Clipped> },
    { title: t.since, width: 120, align: 'end', cell: ({ since }) => <TimeAgo time={since} /> },
  ]
  return <DataTable label={t.late} rows={jobs} columns={columns} keyOf={({ jobId }) => jobId} />
}
