'use client'

import { Button, Tooltip } from '@mantine/core'
import { isActive, type RunProgress } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import Link from 'next/link'
import { useParams, useRouter } from 'next/navigation'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { parameterMessages } from '@/features/parameters/messages.ts'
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
import { runMessages } from './messages.ts'
import { RunDetail } from './run-detail.tsx'
import { RunGraph } from './run-graph.tsx'
import { noteStartedRun, useRun } from './run-queries.ts'
import { followingUp, type RunOptions } from './run-starter.ts'
import { RunSummary } from './run-summary.tsx'

function RunView({ run, pollError }: { run: RunProgress; pollError: Error | null }): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const parameterText = useMessages(parameterMessages)
  const { locale } = useLocale()
  const router = useRouter()
  const queries = useQueryClient()
  const start = useMutation({
    mutationFn: (options: RunOptions) =>
      api.startRun({ params: { id: run.jobId }, body: { version: run.version ?? undefined, ...options } }),
    onSuccess: async (started) => {
      await noteStartedRun(queries, started)
      router.push(`/runs/${started.id}`)
    },
  })
  const busy = isActive(run.status) || start.isPending || start.isSuccess
  const starter = { busy, start: start.mutate }
  const facts = [formatDateTime(run.queuedAt, locale), run.startedBy && t.startedBy(run.startedBy), run.worker]
  const detail = (
    <>
      <Tag>{run.version === null ? t.draft : `v${run.version}`}</Tag>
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
          {run.action.kind === 'sync' && (
            <Tooltip label={parameterText.runAgainHelp}>
              <Button variant="default" disabled={busy} onClick={() => followingUp(run, starter).start({})}>
                {parameterText.runAgain}
              </Button>
            </Tooltip>
          )}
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
