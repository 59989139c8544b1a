import { Button, Stack, Switch, Tabs, Text } from '@mantine/core'
import { formatCount } from '@penstock/core'
import { isActive, type RunProgress } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Notice, ProblemNotice } from '@/ui/notice.tsx'
import { Tag } from '@/ui/tag.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { runMessages } from './messages.ts'
import { RejectedRows } from './rejected-rows.tsx'
import { RunLog } from './run-log.tsx'
import { RunTables } from './run-tables.tsx'
import { RunHistory } from './runs-table.tsx'

const TABS = ['log', 'tables', 'rejected', 'history'] as const

interface RunDetailProps {
  readonly run: RunProgress
  /** Runs the job again, skipping nothing. */
  readonly onStartOver: () => void
}

function Outcome({ run, onStartOver }: RunDetailProps): ReactNode {
  const t = useMessages(runMessages)
  const [asking, setAsking] = useState(false)
  const skipped = isActive(run.status) ? 0 : run.tables.filter(({ status }) => status === 'skipped').length
  const error = run.status === 'failed' ? run.error : null
  const failed = run.tables.filter(({ status }) => status === 'failed')
  const culprit = failed.find((table) => table.error?.message.en === error?.message.en)
  if (!error && skipped === 0) return null
  const again = (
    <Button variant="default" size="compact-sm" flex="none" onClick={() => setAsking(true)}>
      {t.startOver}
    </Button>
  )
  return (
    <Stack gap={6} px="md" pt={8} flex="none" mah="45%" style={{ overflow: 'auto' }}>
      {error && <ProblemNotice problem={error} subject={culprit && t.failedTable(culprit.name, failed.length)} />}
      {skipped > 0 && (
        <Notice tone="accent" action={again}>
          {t.skippedTables(skipped)}
        </Notice>
      )}
      {asking && (
        <FormDialog
          title={t.startOver}
          submitLabel={t.run}
          onClose={() => setAsking(false)}
          onSubmit={() => {
            setAsking(false)
            onStartOver()
          }}
        >
          <Text>{t.startOverHelp}</Text>
        </FormDialog>
      )}
    </Stack>
  )
}

/** What went wrong, then the log, tables and rejected rows of a run, and the job's other runs. */
export function RunDetail({ run, onStartOver }: RunDetailProps): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const [inUrl, setInUrl] = useUrlState()
  const tab = TABS.find((known) => known === inUrl('tab')) ?? 'log'
  const [errorsOnly, setErrorsOnly] = useState(false)
  const { rejected } = run.totals
  return (
    <div className={layout.column}>
      <Outcome run={run} onStartOver={onStartOver} />
      <Tabs
        value={tab}
        onChange={(next) => setInUrl({ tab: next ?? undefined })}
        className={layout.column}
        pos="relative"
      >
        <Tabs.List px={4}>
          <Tabs.Tab value="log">{t.log}</Tabs.Tab>
          <Tabs.Tab value="tables">{t.progress}</Tabs.Tab>
          <Tabs.Tab value="rejected" rightSection={rejected > 0 && <Tag tone="warn">{formatCount(rejected)}</Tag>}>
            {t.rejectedRows}
          </Tabs.Tab>
          <Tabs.Tab value="history">{common.runs}</Tabs.Tab>
        </Tabs.List>
        {(tab === 'log' || tab === 'tables') && (
          <Switch
            size="xs"
            pos="absolute"
            top={10}
            right={16}
            label={t.errorsOnly}
            checked={errorsOnly}
            onChange={(event) => setErrorsOnly(event.currentTarget.checked)}
          />
        )}
        <Tabs.Panel key={tab} value={tab} className={layout.column}>
          {tab === 'log' && <RunLog run={run} errorsOnly={errorsOnly} />}
          {tab === 'tables' && <RunTables run={run} failedOnly={errorsOnly} />}
          {tab === 'rejected' && <RejectedRows run={run} />}
          {tab === 'history' && <RunHistory filter={{ jobId: run.jobId }} />}
        </Tabs.Panel>
      </Tabs>
    </div>
  )
}
