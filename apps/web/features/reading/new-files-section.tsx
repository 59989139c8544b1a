import { Button, Group, Switch, Text } from '@mantine/core'
import type { SourceNode } from '@penstock/core'
import { useState, type ReactNode } from 'react'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { watermarkMessages } from '@/features/watermarks/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Section } from '@/ui/section.tsx'
import { readingMessages } from './messages.ts'

const ACTIONS = ['adopt', 'reset'] as const

interface NewFilesSectionProps {
  readonly source: SourceNode
  readonly starter: RunStarter
  readonly onChange: (source: SourceNode) => void
}

/** Whether runs skip the files that are loaded, and the runs that change which those are. */
export function NewFilesSection({ source, starter, onChange }: NewFilesSectionProps): ReactNode {
  const t = useMessages(readingMessages)
  const { appliesTo } = useMessages(watermarkMessages)
  const [kind, setKind] = useState<(typeof ACTIONS)[number]>()
  return (
    <Section title={t.files}>
      <Group gap={8} align="flex-start" wrap="nowrap">
        <Switch
          flex={1}
          label={t.onlyNew}
          description={t.onlyNewHelp}
          checked={source.onlyNewFiles === true}
          onChange={(event) => onChange({ ...source, onlyNewFiles: event.currentTarget.checked || undefined })}
        />
        {source.onlyNewFiles &&
          ACTIONS.map((action) => (
            <Button key={action} variant="default" disabled={starter.busy} onClick={() => setKind(action)}>
              {t[action]}
            </Button>
          ))}
      </Group>
      {kind && (
        <FormDialog
          title={t[kind]}
          danger={kind === 'reset'}
          canSubmit={!starter.busy}
          onClose={() => setKind(undefined)}
          onSubmit={() => {
            setKind(undefined)
            starter.start({ action: { kind } })
          }}
        >
          <Text>{t[`${kind}Help`]}</Text>
          <Text c="dimmed">{appliesTo(undefined)}</Text>
        </FormDialog>
      )}
    </Section>
  )
}
