'use client'

import { Anchor, Button } from '@mantine/core'
import { isActive, type Run, type RunProgress } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import Link from 'next/link'
import { useParams, useRouter } from 'next/navigation'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { generalMessages } from '@/features/general/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { formatDateTime } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { BackLink } from '@/ui/back-link.tsx'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { Tag } from '@/ui/tag.tsx'
import { runMessages, triggerMessages } from './messages.ts'
import { RerunButtons } from './rerun-buttons.tsx'
import { RunDetail } from './run-detail.tsx'
import { RunGraph } from './run-graph.tsx'
import { noteStartedRun, useRun } from './run-queries.ts'
import type { RunOptions } from './run-starter.ts'
import { RunSummary } from './run-summary.tsx'

function RunView({ run, pollError }: { run: RunProgress; pollError: Error | null }): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const general = useMessages(generalMessages)
  const triggers = useMessages(triggerMessages)
  const { locale } = useLocale()
  const router = useRouter()
  const queries = useQueryClient()
  async function open(started: Run): Promise<void> {
    await noteStartedRun(queries, started)
    router.push(`/runs/${started.id}`)
  }
  const start = useMutation({
    mutationFn: (options: RunOptions) =>
      api.startRun({ params: { id: run.jobId }, body: { version: run.version ?? undefined, ...options } }),
    onSuccess: open,
  })
  const busy = isActive(run.status) || start.isPending || start.isSuccess
  const starter = { busy, start: start.mutate }
  const facts = [
    formatDateTime(run.queuedAt, locale),
    run.startedBy && t.startedBy(run.startedBy),
    run.businessDate && t.businessDate(run.businessDate),
    t.priority(general[run.priority]),
    run.workerGroup !== 'default' && t.inGroup(run.workerGroup),
    run.worker,
  ]
  const detail = (
    <>
      <Tag>{run.version === null ? t.draft : `v${run.version}`}</Tag>
      <Tag>{triggers[run.trigger]}</Tag>
      {run.rerunOf && (
        <Anchor component={Link} href={`/runs/${run.rerunOf}`} size="sm" flex="none">
          {t.earlierRun}
        </Anchor>
      )}
      <Clipped dimmed>{facts.filter(Boolean).join(' · ')}</Clipped>
    </>
  )
  return (
    <Page
      title={run.jobName}
      lead={<BackLink href="/runs">{common.runs}</BackLink>}
      detail={detail}
      actions={
        <>
          <RerunButtons run={run} busy={busy} onStarted={open} />
          <Button variant="default" component={Link} href={`/jobs/${run.jobId}`}>
            {t.openJob}
          </Button>
        </>
      }
    >
      <div className={layout.bar}>
        <RunSummary run={run} />
      </div>
      <ErrorNotice error={pollError} />
      <RunGraph run={run}>
        <RunDetail run={run} starter={starter} />
      </RunGraph>
    </Page>
  )
}

export function RunPage(): ReactNode {
  const { id } = useParams<{ id: string }>()
  const query = useRun(id)
  return <Loaded query={query}>{(run) => <RunView key={id} run={run} pollError={query.error} />}</Loaded>
}
