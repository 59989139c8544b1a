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
import { Page, PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { ActivityChart } from './activity-chart.tsx'
import { FirstSteps } from './first-steps.tsx'
import { overviewMessages } from './messages.ts'

function Dashboard({ overview }: { overview: Overview }): ReactNode {
  const t = useMessages(overviewMessages)
  const { counts, last24Hours, days, failingRuns, recentRuns } = overview
  const figures = [
    { label: t.runningNow, value: counts.activeRuns, href: '/runs?status=running' },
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
      {failingRuns.length > 0 && (
        <Section title={t.failing} description={t.failingHelp}>
          <div className={layout.card}>
            <RunsTable label={t.failing} runs={failingRuns} />
          </div>
        </Section>
      )}
      <Section title={t.activity}>
        <ActivityChart days={days} />
      </Section>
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
          <PageBody>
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
