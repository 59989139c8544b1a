'use client'

import { Button, Tabs } from '@mantine/core'
import { useSessionStorage } from '@mantine/hooks'
import type { ScheduledJob } from '@penstock/studio/contract'
import { IconCalendarRepeat, IconPlayerPlayFilled } from '@tabler/icons-react'
import Link from 'next/link'
import { useParams } from 'next/navigation'
import { useState, type ReactNode } from 'react'
import { RunHistory } from '@/features/runs/runs-table.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { BackLink } from '@/ui/back-link.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { BackfillDialog } from './backfill-dialog.tsx'
import { BackfillList } from './backfill-list.tsx'
import { backfillMessages, schedulerMessages } from './messages.ts'
import { LastResults, ScheduleSwitch } from './schedule-cells.tsx'
import type { ScheduleDraft } from './schedule-draft.ts'
import { ScheduleForm } from './schedule-form.tsx'
import { useJobZone, useRunNow, useSchedule } from './schedule-queries.ts'

const TABS = ['schedule', 'runs', 'backfills'] as const
const NO_EDITS: Partial<ScheduleDraft> = {}

function JobSchedule({ job }: { job: ScheduledJob }): ReactNode {
  const t = useMessages(schedulerMessages)
  const backfill = useMessages(backfillMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  // Following a link, as to an upstream job, loses no edit.
  const [edits, setEdits] = useSessionStorage({
    key: `penstock-schedule-${job.jobId}`,
    defaultValue: NO_EDITS,
    getInitialValueInEffect: false,
  })
  const [backfilling, setBackfilling] = useState(false)
  const jobZone = useJobZone(job)
  const run = useRunNow(job.jobId)
  const tab = TABS.find((known) => known === inUrl('tab')) ?? 'schedule'
  const showTab = (next: string | null): void => setInUrl({ tab: next && next !== 'schedule' ? next : undefined })
  const actions = (
    <>
      {job.lastRuns.length > 0 && <LastResults job={job} />}
      <Button variant="subtle" color="gray" component={Link} href={`/jobs/${job.jobId}`}>
        {t.openJob}
      </Button>
      <Button variant="default" leftSection={<IconCalendarRepeat size={15} />} onClick={() => setBackfilling(true)}>
        {backfill.backfill}
      </Button>
      <Button
        variant="default"
        leftSection={<IconPlayerPlayFilled size={13} />}
        loading={run.isPending}
        onClick={() => run.mutate()}
      >
        {t.runNow}
      </Button>
    </>
  )
  return (
    <Page
      title={job.jobName}
      lead={<BackLink href="/scheduler">{common.scheduler}</BackLink>}
      detail={<ScheduleSwitch job={job} labelled />}
      actions={actions}
    >
      <Tabs className={layout.column} value={tab} onChange={showTab}>
        <Tabs.List px={4}>
          <Tabs.Tab value="schedule">{t.schedule}</Tabs.Tab>
          <Tabs.Tab value="runs">{common.runs}</Tabs.Tab>
          <Tabs.Tab value="backfills">{backfill.backfills}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value={tab} className={layout.column}>
          <Loaded query={jobZone}>
            {(zone) => (
              <>
                {tab === 'schedule' && <ScheduleForm job={job} jobZone={zone} edits={edits} onEdits={setEdits} />}
                {tab === 'runs' && <RunHistory filter={{ jobId: job.jobId }} />}
                {tab === 'backfills' && (
                  <BackfillList
                    jobId={job.jobId}
                    zone={job.schedule?.timeZone ?? zone}
                    onNew={() => setBackfilling(true)}
                  />
                )}
              </>
            )}
          </Loaded>
        </Tabs.Panel>
      </Tabs>
      {backfilling && (
        <BackfillDialog job={job} onStarted={() => showTab('backfills')} onClose={() => setBackfilling(false)} />
      )}
    </Page>
  )
}

export function SchedulePage(): ReactNode {
  const { id } = useParams<{ id: string }>()
  return <Loaded query={useSchedule(id)}>{(job) => <JobSchedule key={job.jobId} job={job} />}</Loaded>
}
