'use client'

import { Anchor, Paper, SimpleGrid, Stack, Text } from '@mantine/core'
import { formatCount } from '@penstock/core'
import type { Overview } from '@penstock/studio/contract'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { useOverview } from '@/data/studio.ts'
import { RunsTable } from '@/features/runs/runs-table.tsx'
import { NoWorkerNotice } from '@/features/workers/no-worker-notice.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { Page, PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { Activity } from './activity-chart.tsx'
import { FirstSteps } from './first-steps.tsx'
import { LateTable } from './late-table.tsx'
import { overviewMessages } from './messages.ts'

interface ListingProps {
  readonly title: string
  readonly description?: string
  readonly shown: number
  readonly all: number
  readonly children: ReactNode
}

/** It takes no room while there is nothing to list. */
function Listing({ title, description, shown, all, children }: ListingProps): ReactNode {
  const t = useMessages(overviewMessages)
  if (shown === 0) return null
  const count = all > shown && <Text c="dimmed">{t.firstOf(shown, all)}</Text>
  return (
    <Section title={title} description={description} action={count}>
      <div className={layout.card}>{children}</div>
    </Section>
  )
}

function Dashboard({ overview }: { overview: Overview }): ReactNode {
  const t = useMessages(overviewMessages)
  const { counts, last24Hours, failingRuns, lateJobs, runningRuns, recentRuns } = overview
  const figures = [
    { label: t.runningNow, value: counts.running, href: '/runs?status=running' },
    { label: t.queued, value: counts.activeRuns - counts.running, href: '/runs?status=queued' },
    { label: t.succeededToday, value: last24Hours.succeeded, href: '/runs?status=succeeded' },
    { label: t.failedToday, value: last24Hours.failed, href: '/runs?status=failed', alarming: last24Hours.failed > 0 },
    { label: t.rowsToday, value: last24Hours.rowsWritten, href: '/runs' },
    { label: t.workersOnline, value: counts.workersOnline, href: '/workers', alarming: counts.workersOnline === 0 },
  ]
  return (
    <>
      <SimpleGrid cols={figures.length} spacing="sm">
        {figures.map(({ label, value, href, alarming }) => (
          <Paper key={label} component={Link} href={href} className={layout.card} c="inherit" px="md" py="sm">
            <Text size="xs" c="dimmed">
              {label}
            </Text>
            <Text size="xl" fw={600} mt={2} c={alarming ? 'var(--bad)' : undefined}>
              {formatCount(value)}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
      {counts.undeliveredAlerts > 0 && (
        <Notice
          tone="warn"
          action={
            <Anchor component={Link} href="/alerts?tab=deliveries" size="sm">
              {t.seeAlerts}
            </Anchor>
          }
        >
          {t.undelivered(counts.undeliveredAlerts)}
        </Notice>
      )}
      <Listing title={t.failing} description={t.failingHelp} shown={failingRuns.length} all={counts.failing}>
        <RunsTable label={t.failing} runs={failingRuns} figures={false} />
      </Listing>
      <Listing title={t.late} shown={lateJobs.length} all={counts.late}>
        <LateTable jobs={lateJobs} />
      </Listing>
      <Listing title={t.runningNow} shown={runningRuns.length} all={counts.running}>
        <RunsTable label={t.runningNow} runs={runningRuns} />
      </Listing>
      <Activity overview={overview} />
      <Section
        title={t.recent}
        action={
          <Anchor component={Link} href="/runs" size="sm">
            {t.allRuns}
          </Anchor>
        }
      >
        <div className={layout.card}>
          <RunsTable label={t.recent} runs={recentRuns} />
        </div>
      </Section>
    </>
  )
}

export function OverviewPage(): ReactNode {
  const common = useMessages(commonMessages)
  return (
    <Page title={common.overview}>
      <Loaded query={useOverview()}>
        {(overview) => (
          <PageBody width={overview.recentRuns.length > 0 ? 1200 : undefined}>
            <Stack gap={24}>
              {overview.counts.workersOnline === 0 && <NoWorkerNotice />}
              {overview.recentRuns.length === 0 ? (
                <FirstSteps counts={overview.counts} />
              ) : (
                <Dashboard overview={overview} />
              )}
            </Stack>
          </PageBody>
        )}
      </Loaded>
    </Page>
  )
}
