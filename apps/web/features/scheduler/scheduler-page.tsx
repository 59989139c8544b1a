'use client'

import { Box, Button, SegmentedControl, Text } from '@mantine/core'
import { isActive, type ScheduledJob } from '@penstock/studio/contract'
import { IconCalendarTime, IconSearch } from '@tabler/icons-react'
import Link from 'next/link'
import { useState, type ReactNode } from 'react'
import { useWorkers } from '@/data/studio.ts'
import { NoWorkerNotice } from '@/features/workers/no-worker-notice.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { chainOf, dependenciesOf } from './dependencies.ts'
import { DependencyGraph } from './dependency-graph.tsx'
import { schedulerMessages } from './messages.ts'
import { useSchedules } from './schedule-queries.ts'
import { SchedulesTable } from './schedules-table.tsx'

const VIEWS = ['list', 'graph'] as const
const FILTERS = ['all', 'on', 'off', 'failing'] as const
const PASSES: Readonly<Record<(typeof FILTERS)[number], (job: ScheduledJob) => boolean>> = {
  all: () => true,
  on: ({ schedule }) => schedule?.enabled === true,
  off: ({ schedule }) => !schedule?.enabled,
  failing: ({ lastRuns }) => lastRuns.find(({ status }) => !isActive(status))?.status === 'failed',
}

function SubmittedJobs({ jobs, pollError }: { jobs: readonly ScheduledJob[]; pollError: Error | null }): ReactNode {
  const t = useMessages(schedulerMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  const [search, setSearch] = useState(inUrl('search') ?? '')
  const noWorker = useWorkers().data?.some(({ online }) => online) === false
  const filter = FILTERS.find((known) => known === inUrl('show')) ?? 'all'
  const view = VIEWS.find((known) => known === inUrl('view')) ?? 'list'
  const shown = matching(jobs.filter(PASSES[filter]), search, ({ jobName }) => jobName)
  function searchFor(text: string): void {
    setSearch(text)
    setInUrl({ search: text || undefined })
  }
  return (
    <>
      <div className={layout.bar}>
        <SearchInput w={240} label={t.search} value={search} onChange={searchFor} />
        <SegmentedControl
          size="xs"
          aria-label={common.status}
          data={FILTERS.map((value) => ({ value, label: t[value] }))}
          value={filter}
          onChange={(next) => setInUrl({ show: next === 'all' ? undefined : next })}
        />
        <SegmentedControl
          size="xs"
          ml="auto"
          aria-label={t.view}
          data={VIEWS.map((value) => ({ value, label: t[value] }))}
          value={view}
          onChange={(next) => setInUrl({ view: next === 'list' ? undefined : next })}
        />
      </div>
      {(pollError || noWorker) && (
        <Box p="sm">{pollError ? <ErrorNotice error={pollError} /> : <NoWorkerNotice />}</Box>
      )}
      {shown.length === 0 ? (
        <Empty icon={IconSearch} title={common.noMatch} />
      ) : view === 'list' ? (
        <SchedulesTable jobs={jobs} shown={shown} />
      ) : (
        <DependencyGraph
          jobs={jobs}
          chain={chainOf(
            dependenciesOf(jobs),
            shown.map(({ jobId }) => jobId),
          )}
        />
      )}
      <div className={layout.footer}>
        <Text size="xs" c="dimmed">
          {t.counts(shown.length, shown.filter(PASSES.on).length)}
        </Text>
      </div>
    </>
  )
}

export function SchedulerPage(): ReactNode {
  const t = useMessages(schedulerMessages)
  const common = useMessages(commonMessages)
  const schedules = useSchedules()
  return (
    <Page title={common.scheduler}>
      <Loaded query={schedules}>
        {(jobs) =>
          jobs.length > 0 ? (
            <SubmittedJobs jobs={jobs} pollError={schedules.error} />
          ) : (
            <Empty icon={IconCalendarTime} title={t.none} description={t.noneHelp}>
              <Button component={Link} href="/jobs">
                {t.toJobs}
              </Button>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}
