import { Text } from '@mantine/core'
import type { ScheduledJob } from '@penstock/studio/contract'
import { IconCalendarRepeat, IconPlayerPlay } from '@tabler/icons-react'
import { memo, useMemo, useState, type ReactNode } from 'react'
import { useRouter } from 'next/navigation'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import { Tag } from '@/ui/tag.tsx'
import { BackfillDialog } from './backfill-dialog.tsx'
import { backfillMessages, schedulerMessages } from './messages.ts'
import { LastResults, NextFiring, ScheduleSwitch, ScheduleWords } from './schedule-cells.tsx'
import { useRunNow } from './schedule-queries.ts'

function RunNowButton({ job }: { job: ScheduledJob }): ReactNode {
  const t = useMessages(schedulerMessages)
  const run = useRunNow(job.jobId)
  return (
    <IconButton
      icon={IconPlayerPlay}
      label={t.runNowOf(job.jobName)}
      loading={run.isPending}
      onClick={() => run.mutate()}
    />
  )
}

/** The table draws itself again at each step of a scroll, and the rows that stay in view have not changed. */
const Steady = memo(({ cell, job }: { cell: Column<ScheduledJob>['cell']; job: ScheduledJob }) => cell(job))

const steadied = (column: Column<ScheduledJob>): Column<ScheduledJob> => ({
  ...column,
  cell: (job) => <Steady cell={column.cell} job={job} />,
})

export function SchedulesTable({
  jobs,
  shown,
}: {
  jobs: readonly ScheduledJob[]
  shown: readonly ScheduledJob[]
}): ReactNode {
  const t = useMessages(schedulerMessages)
  const backfill = useMessages(backfillMessages)
  const common = useMessages(commonMessages)
  const router = useRouter()
  const [backfilled, setBackfilled] = useState<ScheduledJob>()
  const names = useMemo(() => new Map(jobs.map((job) => [job.jobId, job.jobName])), [jobs])
  const columns: Column<ScheduledJob>[] = [
    { title: t.on, width: 44, cell: (job) => <ScheduleSwitch job={job} /> },
    {
      title: t.job,
      width: '2fr',
      cell: ({ jobId, jobName, activeBackfills }) => (
        <>
          <RowLink href={`/scheduler/${jobId}`}>{jobName}</RowLink>
          {activeBackfills > 0 && <Tag tone="accent">{backfill.backfilling}</Tag>}
        </>
      ),
    },
    {
      title: t.schedule,
      width: '3fr',
      cell: ({ schedule }) => <ScheduleWords schedule={schedule} nameOf={(id) => names.get(id) ?? id} />,
    },
    {
      title: t.version,
      width: 104,
      cell: ({ schedule, latestVersion }) =>
        schedule?.version ? (
          <Tag tone={schedule.version < latestVersion ? 'warn' : undefined} title={t.latest(latestVersion)}>
            {t.pinned(schedule.version)}
          </Tag>
        ) : (
          <Text>{t.latest(latestVersion)}</Text>
        ),
    },
    { title: t.lastResults, width: 172, cell: (job) => <LastResults job={job} /> },
    { title: t.nextFiring, width: 132, cell: ({ schedule }) => <NextFiring schedule={schedule} /> },
    {
      title: t.actions,
      heading: null,
      width: 58,
      cell: (job) => (
        <>
          <RunNowButton job={job} />
          <IconButton
            icon={IconCalendarRepeat}
            label={backfill.title(job.jobName)}
            onClick={() => setBackfilled(job)}
          />
        </>
      ),
    },
  ]
  return (
    <>
      <DataTable
        label={common.scheduler}
        rows={shown}
        columns={columns.map(steadied)}
        keyOf={({ jobId }) => jobId}
        rowHeight={48}
      />
      {backfilled && (
        <BackfillDialog
          job={backfilled}
          onStarted={() => router.push(`/scheduler/${backfilled.jobId}?tab=backfills`)}
          onClose={() => setBackfilled(undefined)}
        />
      )}
    </>
  )
}
