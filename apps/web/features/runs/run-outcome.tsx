import { Button, Stack, Text } from '@mantine/core'
import { isActive, type RunProgress } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import { VerificationNotice } from '@/features/verification/verification-notice.tsx'
import { tableNames } from '@/features/verification/verified-tables.ts'
import { formatDateTime } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Notice, ProblemNotice } from '@/ui/notice.tsx'
import { runMessages } from './messages.ts'
import type { RunOptions, RunStarter } from './run-starter.ts'
import { awaitsAcceptance } from './schema-changes.tsx'
import { shownStatus } from './status.tsx'

interface ConfirmedRunProps {
  readonly label: string
  readonly help: string
  readonly options: RunOptions
  readonly starter: RunStarter
}

function ConfirmedRun({ label, help, options, starter }: ConfirmedRunProps): ReactNode {
  const t = useMessages(runMessages)
  const [asking, setAsking] = useState(false)
  return (
    <>
      <Button variant="default" size="compact-sm" flex="none" disabled={starter.busy} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {asking && (
        <FormDialog
          title={label}
          submitLabel={t.run}
          onClose={() => setAsking(false)}
          onSubmit={() => {
            setAsking(false)
            starter.start(options)
          }}
        >
          <Text>{help}</Text>
        </FormDialog>
      )}
    </>
  )
}

function WhyWaiting({
  waiting: { reason, message, until },
}: {
  waiting: NonNullable<RunProgress['waiting']>
}): ReactNode {
  const t = useMessages(runMessages)
  const { locale } = useLocale()
  // Most runs pass through this in a moment, and the notice would only flash.
  if (reason === 'starting') return null
  return (
    <Stack px="md" pt={8} flex="none">
      <Notice tone={reason === 'no-worker' ? 'warn' : 'accent'}>
        {message[locale]} {until && t.dueAt(formatDateTime(until, locale))}
      </Notice>
    </Stack>
  )
}

/** Why a run waits, or what an ended one leaves for the user to know or decide. */
export function RunOutcome({ run, starter }: { run: RunProgress; starter: RunStarter }): ReactNode {
  const t = useMessages(runMessages)
  if (isActive(run.status)) return run.waiting && <WhyWaiting waiting={run.waiting} />
  const skipped = run.tables.filter(({ status }) => status === 'skipped').length
  const error = shownStatus(run) === 'failed' ? run.error : null
  const failed = run.tables.filter((table) => shownStatus(table) === 'failed')
  const culprit = failed.find((table) => table.error?.message.en === error?.message.en)
  const changed = tableNames(run.tables.filter(awaitsAcceptance))
  const verified = run.tables.some(({ verification }) => verification)
  if (!error && skipped === 0 && changed.length === 0 && !verified) return null
  const accept = (
    <ConfirmedRun
      label={t.accept}
      help={t.acceptHelp}
      options={{ action: { kind: 'sync', acceptSchemaChanges: true } }}
      starter={starter}
    />
  )
  const again = (
    <ConfirmedRun label={t.startOver} help={t.startOverHelp} options={{ startOver: true }} starter={starter} />
  )
  return (
    <Stack gap={6} px="md" pt={8} flex="none" mah="45%" style={{ overflow: 'auto' }}>
      {error && (
        <ProblemNotice
          problem={error}
          subject={culprit && t.failedTable(culprit.shard ?? culprit.name, failed.length)}
        />
      )}
      {changed.length > 0 && (
        <Notice tone="warn" action={accept}>
          {t.changedTables(changed)}
        </Notice>
      )}
      {verified && <VerificationNotice run={run} starter={starter} />}
      {skipped > 0 && (
        <Notice tone="accent" action={again}>
          {t.skippedTables(skipped)}
        </Notice>
      )}
    </Stack>
  )
}
