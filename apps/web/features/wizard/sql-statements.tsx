import { Box, Button, Group, Stack, Text, Textarea } from '@mantine/core'
import { IconPencil, IconPlus, IconX } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import type { SqlRules } from '@/data/job-parameters.ts'
import { useFilledNote } from '@/features/parameters/filled-text.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import { wizardMessages } from './messages.ts'

const MAX_STATEMENTS = 100

interface SqlStatementsProps {
  readonly when: 'sqlBefore' | 'sqlAfter'
  readonly statements: readonly string[]
  readonly help: string
  readonly rules: SqlRules | undefined
  readonly onChange: (statements: string[]) => void
}

/** The statements that run in the target before or after a load, in their order. */
export function SqlStatements({ when, statements, help, rules, onChange }: SqlStatementsProps): ReactNode {
  const t = useMessages(wizardMessages)
  const [editing, setEditing] = useState<{ readonly index: number; readonly sql: string }>()
  const note = useFilledNote(editing?.sql, rules)
  return (
    <Stack role="group" aria-label={t[when]} className={layout.card} gap={0}>
      <Group px={12} h={38} justify="space-between" bg="var(--sunken)">
        <Text fw={500}>{t[when]}</Text>
        <Button
          variant="subtle"
          size="compact-sm"
          leftSection={<IconPlus size={14} />}
          disabled={statements.length >= MAX_STATEMENTS}
          onClick={() => setEditing({ index: statements.length, sql: '' })}
        >
          {t.addStatement}
        </Button>
      </Group>
      {statements.length === 0 && (
        <Text c="dimmed" px={12} py={8}>
          {t.noStatements}
        </Text>
      )}
      {statements.map((sql, index) => (
        // oxlint-disable-next-line react/no-array-index-key -- the same statement may be listed twice
        <Group key={index} px={12} h={36} gap={6} wrap="nowrap">
          <Box ff="monospace" fz="xs" display="flex" flex={1} miw={0}>
            <Clipped>{sql}</Clipped>
          </Box>
          <Tag>{sql.includes('@table') ? t.eachTable : t.once}</Tag>
          <IconButton icon={IconPencil} label={t.editStatement(index + 1)} onClick={() => setEditing({ index, sql })} />
          <IconButton
            icon={IconX}
            label={t.removeStatement(index + 1)}
            onClick={() => onChange(statements.toSpliced(index, 1))}
          />
        </Group>
      ))}
      {editing && (
        <FormDialog
          title={t[when]}
          width={640}
          canSubmit={editing.sql.trim() !== ''}
          onClose={() => setEditing(undefined)}
          onSubmit={() => {
            onChange(statements.toSpliced(editing.index, 1, editing.sql.trim()))
            setEditing(undefined)
          }}
        >
          <Textarea
            label={t.statement}
            description={note ?? help}
            className="code-input"
            rows={6}
            resize="vertical"
            spellCheck={false}
            placeholder={help.includes('@table') ? 'DELETE FROM @table WHERE …' : undefined}
            data-autofocus
            value={editing.sql}
            onChange={(event) => setEditing({ ...editing, sql: event.currentTarget.value })}
          />
        </FormDialog>
      )}
    </Stack>
  )
}
