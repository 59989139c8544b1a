import { Button, Text, Tooltip } from '@mantine/core'
import type { Run } from '@penstock/studio/contract'
import { useMutation } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { scriptMessages } from '@/features/script/messages.ts'
import { useRunsScript } from '@/features/script/use-runs-script.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { runMessages } from './messages.ts'

interface RerunButtonsProps {
  readonly run: Run
  readonly busy: boolean
  readonly onStarted: (run: Run) => Promise<void>
}

export function RerunButtons({ run, busy, onStarted }: RerunButtonsProps): ReactNode {
  const t = useMessages(runMessages)
  const script = useMessages(scriptMessages)
  const isScript = useRunsScript(run)
  const [label, help] = isScript ? [script.rerun, script.rerunHelp] : [t.rerunAll, t.rerunAllHelp]
  const [asking, setAsking] = useState(false)
  const rerun = useMutation({
    mutationFn: (tables: 'failed' | 'all') => api.rerun({ params: { id: run.id }, body: { tables } }),
    onSuccess: onStarted,
  })
  if (run.action.kind !== 'sync' && run.action.kind !== 'reload') return null
  const disabled = busy || rerun.isPending || rerun.isSuccess
  const isUnfinished = (run.status === 'failed' || run.status === 'stopped') && run.attempt > 0
  return (
    <>
      {isUnfinished && !isScript && (
        <Tooltip label={t.rerunFailedHelp}>
          <Button disabled={disabled} onClick={() => rerun.mutate('failed')}>
            {t.rerunFailed}
          </Button>
        </Tooltip>
      )}
      <Button variant="default" disabled={disabled} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {asking && (
        <FormDialog
          title={label}
          submitLabel={t.run}
          onClose={() => setAsking(false)}
          onSubmit={() => {
            setAsking(false)
            rerun.mutate('all')
          }}
        >
          <Text>{help}</Text>
        </FormDialog>
      )}
    </>
  )
}
