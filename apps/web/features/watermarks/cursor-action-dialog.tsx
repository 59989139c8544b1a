import { Group, Text, TextInput } from '@mantine/core'
import type { RunAction } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { watermarkMessages } from './messages.ts'

export type CursorActionKind = Exclude<RunAction['kind'], 'sync' | 'verify'>

export interface CursorTask {
  readonly kind: CursorActionKind
  /** All of them when left out. */
  readonly tables?: string[]
  readonly sharded: boolean
  /** The job has several targets. */
  readonly fansOut?: boolean
  /** The target takes messages. */
  readonly sends?: boolean
}

interface CursorActionDialogProps {
  readonly task: CursorTask
  readonly timeZone: string
  readonly starter: RunStarter
  readonly onClose: () => void
}

/** Explains an action on watermarks, and starts its run. */
export function CursorActionDialog({
  task: { kind, tables, sharded, fansOut, sends },
  timeZone,
  starter,
  onClose,
}: CursorActionDialogProps): ReactNode {
  const t = useMessages(watermarkMessages)
  const wording = sends && kind === 'adopt' ? 'skip' : sends && kind === 'reset' ? 'forget' : kind
  const [range, setRange] = useState({ from: '', through: '' })
  const action: RunAction =
    kind === 'reload'
      ? { kind, tables, from: range.from.trim() || undefined, through: range.through.trim() || undefined }
      : { kind, tables }
  return (
    <FormDialog
      title={t[wording]}
      width={500}
      submitLabel={t[`${wording}Submit`]}
      danger={kind === 'reset'}
      canSubmit={!starter.busy}
      onClose={onClose}
      onSubmit={() => {
        onClose()
        starter.start({ action })
      }}
    >
      <Text>{t[`${wording}Help`]}</Text>
      {kind === 'reload' && (
        <div>
          <Group gap="sm" grow>
            {(['from', 'through'] as const).map((end) => (
              <TextInput
                key={end}
                label={end === 'from' ? t.rangeFrom : t.rangeThrough}
                placeholder={t.noLimit}
                maxLength={64}
                spellCheck={false}
                data-autofocus={end === 'from' || undefined}
                value={range[end]}
                onChange={(event) => setRange({ ...range, [end]: event.currentTarget.value })}
              />
            ))}
          </Group>
          <Text size="xs" c="dimmed" mt={6}>
            {t.rangeHelp(timeZone)}
          </Text>
        </div>
      )}
      <Text c="dimmed">
        {t.appliesTo(tables)} {sharded && t.everyShard} {fansOut && t.everyTarget}
      </Text>
    </FormDialog>
  )
}
