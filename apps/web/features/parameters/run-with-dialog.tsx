import { Text, TextInput } from '@mantine/core'
import { MAX_PARAMETER_LENGTH } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import { JobParameters } from '@/data/job-parameters.ts'
import { editorMessages } from '@/features/editor/messages.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { instantOf } from '@/ui/wall-clock.ts'
import { FilledText } from './filled-text.tsx'
import { parameterMessages } from './messages.ts'

interface RunWithDialogProps {
  readonly parameters: JobParameters
  readonly starter: RunStarter
  readonly onClose: () => void
}

/** Starts one run with other values, or counting from another time. */
export function RunWithDialog({ parameters: own, starter, onClose }: RunWithDialogProps): ReactNode {
  const t = useMessages(parameterMessages)
  const { run } = useMessages(editorMessages)
  const now = useNow(1_000)
  const [wallClock, setWallClock] = useState('')
  const [values, setValues] = useState(own.declared)
  const time = wallClock ? instantOf(wallClock, own.timeZone) : now
  const parameters = new JobParameters(values, own.timeZone, { ...own.inputs, time: Number.isNaN(time) ? now : time })

  function start(): void {
    const changed = values.filter(({ value }, index) => value !== own.declared[index]?.value)
    onClose()
    starter.start({
      time: wallClock ? new Date(time).toISOString() : undefined,
      parameters: Object.fromEntries(changed.map(({ name, value }) => [name, value])),
    })
  }

  return (
    <FormDialog
      title={t.runWith}
      width={500}
      submitLabel={run}
      canSubmit={!starter.busy && !Number.isNaN(time) && !parameters.problem}
      onSubmit={start}
      onClose={onClose}
    >
      <Text c="dimmed">{t.runWithHelp}</Text>
      <TextInput
        type="datetime-local"
        step={1}
        max="9999-12-31T23:59:59"
        label={t.time}
        description={t.timeHelp(own.timeZone)}
        error={Number.isNaN(time) && t.badTime}
        data-autofocus
        value={wallClock}
        onChange={(event) => setWallClock(event.currentTarget.value)}
      />
      {values.map(({ name, value }, index) => (
        <TextInput
          key={name}
          label={name}
          description={<FilledText filled={parameters.before(index).preview(value)} lead={t.becomes} />}
          maxLength={MAX_PARAMETER_LENGTH}
          spellCheck={false}
          value={value}
          onChange={(event) => setValues(values.with(index, { name, value: event.currentTarget.value }))}
        />
      ))}
    </FormDialog>
  )
}
