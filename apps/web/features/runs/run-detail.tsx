import { Group, Switch, Tabs } from '@mantine/core'
import { formatCount } from '@penstock/core'
import type { RunProgress } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import { parameterMessages } from '@/features/parameters/messages.ts'
import { RunParameters } from '@/features/parameters/run-parameters.tsx'
import { useRunsScript } from '@/features/script/use-runs-script.ts'
import { verificationMessages } from '@/features/verification/messages.ts'
import { VerificationTable } from '@/features/verification/verification-table.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { SearchInput } from '@/ui/search-input.tsx'
import { Tag } from '@/ui/tag.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { runMessages, timelineMessages } from './messages.ts'
import { RejectedActions } from './rejected-actions.tsx'
import { RejectedRows } from './rejected-rows.tsx'
import { RunLog } from './run-log.tsx'
import { RunOutcome } from './run-outcome.tsx'
import { followingUp, type RunStarter } from './run-starter.ts'
import { RunTables } from './run-tables.tsx'
import { RunTimeline } from './run-timeline.tsx'
import { RunHistory } from './runs-table.tsx'
import { awaitsAcceptance, SchemaChanges, schemaChangesOf } from './schema-changes.tsx'

function Count({ of }: { of: number }): ReactNode {
  return <Tag tone="warn">{formatCount(of)}</Tag>
}

/** A run's outcome, then its findings, log, tables and rejected rows, and the job's other runs. */
export function RunDetail({ run, starter: ofJob }: { run: RunProgress; starter: RunStarter }): ReactNode {
  const starter = followingUp(run, ofJob)
  const { parameters } = useMessages(parameterMessages)
  const t = useMessages(runMessages)
  const verification = useMessages(verificationMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  const [errorsOnly, setErrorsOnly] = useState(false)
  const [search, setSearch] = useState('')
  const { timeline } = useMessages(timelineMessages)
  const { rejected } = run.totals
  const changes = schemaChangesOf(run.tables)
  const isVerify = run.action.kind === 'verify'
  const verifies = isVerify || run.tables.some((table) => table.verification)
  const movesRows = !useRunsScript(run)
  const tabs = [
    verifies && 'verification',
    'log',
    movesRows && 'tables',
    'timeline',
    changes.length > 0 && 'schema',
    movesRows && 'rejected',
    'parameters',
    'history',
  ] as const
  const first = isVerify ? 'verification' : run.tables.some(awaitsAcceptance) ? 'schema' : 'log'
  const tab = tabs.find((known) => known === inUrl('tab')) || first
  return (
    <div className={layout.column}>
      <RunOutcome run={run} starter={starter} />
      <Tabs value={tab} onChange={(next) => setInUrl({ tab: next ?? undefined })} className={layout.column}>
        <Group gap={0} wrap="nowrap" align="stretch" flex="none">
          <Tabs.List px={4} flex="1 0 auto">
            {verifies && <Tabs.Tab value="verification">{verification.result}</Tabs.Tab>}
            <Tabs.Tab value="log">{t.log}</Tabs.Tab>
            {movesRows && <Tabs.Tab value="tables">{t.progress}</Tabs.Tab>}
            <Tabs.Tab value="timeline">{timeline}</Tabs.Tab>
            {changes.length > 0 && (
              <Tabs.Tab value="schema" rightSection={<Count of={changes.length} />}>
                {t.schemaChanges}
              </Tabs.Tab>
            )}
            {movesRows && (
              <Tabs.Tab value="rejected" rightSection={rejected > 0 && <Count of={rejected} />}>
                {t.rejectedRows}
              </Tabs.Tab>
            )}
            <Tabs.Tab value="parameters">{parameters}</Tabs.Tab>
            <Tabs.Tab value="history">{common.runs}</Tabs.Tab>
          </Tabs.List>
          <Group gap={12} wrap="nowrap" pr={16} miw={0} style={{ borderBottom: '1px solid var(--tab-border-color)' }}>
            {tab === 'log' && (
              <SearchInput label={t.searchLog} value={search} onChange={setSearch} flex="0 1 200px" miw={0} />
            )}
            {(tab === 'log' || tab === 'tables') && (
              <Switch
                size="xs"
                flex="none"
                label={t.errorsOnly}
                checked={errorsOnly}
                onChange={(event) => setErrorsOnly(event.currentTarget.checked)}
              />
            )}
            {tab === 'rejected' && rejected > 0 && <RejectedActions run={run} starter={starter} />}
          </Group>
        </Group>
        <Tabs.Panel key={tab} value={tab} className={layout.column}>
          {tab === 'verification' && <VerificationTable run={run} starter={starter} />}
          {tab === 'log' && <RunLog run={run} errorsOnly={errorsOnly} search={search} />}
          {tab === 'tables' && <RunTables run={run} failedOnly={errorsOnly} />}
          {tab === 'timeline' && <RunTimeline key={run.id} run={run} />}
          {tab === 'schema' && <SchemaChanges changes={changes} />}
          {tab === 'rejected' && <RejectedRows run={run} />}
          {tab === 'parameters' && <RunParameters run={run} />}
          {tab === 'history' && <RunHistory filter={{ jobId: run.jobId }} />}
        </Tabs.Panel>
      </Tabs>
    </div>
  )
}
