import { Button } from '@mantine/core'
import { formatCount } from '@penstock/core'
import type { Run } from '@penstock/studio/contract'
import { IconHistory } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { formatDuration } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, RowLink, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { TimeAgo, useNow } from '@/ui/time-ago.tsx'
import { ActionTag } from './action-tag.tsx'
import { filterMessages, runMessages, triggerMessages } from './messages.ts'
import { useRuns, type RunFilter } from './run-queries.ts'
import { runSeconds } from './run-time.ts'
import { shownStatus, Status } from './status.tsx'

interface RunsTableProps {
  readonly label: string
  readonly runs: readonly Run[]
  /** False leaves their room to the cause of a failure. */
  readonly figures?: boolean
}

export function RunsTable({ label, runs, figures = true }: RunsTableProps): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const triggers = useMessages(triggerMessages)
  const filters = useMessages(filterMessages)
  const { locale } = useLocale()
  const now = useNow(1_000)
  const duration = (run: Run): string => {
    const seconds = runSeconds(run, now)
    return seconds === undefined ? '–' : formatDuration(seconds, locale)
  }
  const columns: Column<Run>[] = [
    { title: common.status, width: 136, cell: (run) => <Status status={shownStatus(run)} /> },
    { title: t.action, width: 116, cell: ({ action }) => <ActionTag action={action} /> },
    {
      title: t.job,
      width: '1fr',
      cell: ({ id, jobName, error, status, waiting }) => (
        <>
          <RowLink href={`/runs/${id}`}>{jobName}</RowLink>
          {/* A finding's message is about one table, and would be taken for the whole run's. */}
          {shownStatus({ status, error }) === 'failed' && <Clipped dimmed>{error?.message[locale]}</Clipped>}
          {waiting && <Clipped dimmed>{waiting.message[locale]}</Clipped>}
        </>
      ),
    },
    {
      title: filters.trigger,
      width: 84,
      cell: ({ trigger, businessDate }) => (
        <span title={businessDate ? t.businessDate(businessDate) : undefined}>{triggers[trigger]}</span>
      ),
    },
    { title: t.ranFrom, width: 56, cell: ({ version }) => (version === null ? t.draft : `v${version}`) },
    {
      title: t.tables,
      width: 64,
      align: 'end',
      cell: ({ totals }) => `${formatCount(totals.tablesDone)} / ${formatCount(totals.tables)}`,
    },
    { title: t.rowsWritten, width: 104, align: 'end', cell: ({ totals }) => formatCount(totals.written) },
    { title: t.duration, width: 90, align: 'end', cell: duration },
    { title: t.started, width: 104, align: 'end', cell: ({ queuedAt }) => <TimeAgo time={queuedAt} /> },
  ]
  const hidden = figures ? [] : [t.tables, t.rowsWritten, t.duration]
  const shown = columns.filter(({ title }) => !hidden.includes(title))
  return <DataTable label={label} rows={runs} columns={shown} keyOf={({ id }) => id} />
}

/** Every run that fits the filter, newest first, a page at a time. */
export function RunHistory({ filter }: { filter: RunFilter }): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const filters = useMessages(filterMessages)
  const history = useRuns(filter)
  const isFiltered = Object.values(filter).some(Boolean)
  return (
    <Loaded query={history}>
      {(runs) =>
        runs.length === 0 ? (
          <Empty
            icon={IconHistory}
            title={isFiltered ? common.noMatch : t.none}
            description={isFiltered ? filters.noneHelp : t.noneHelp}
          />
        ) : (
          <>
            <RunsTable label={common.runs} runs={runs} />
            {history.hasNextPage && (
              <Button
                variant="subtle"
                flex="none"
                radius={0}
                loading={history.isFetchingNextPage}
                onClick={() => void history.fetchNextPage()}
              >
                {t.loadMore}
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  )
}
