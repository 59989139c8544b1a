import { Group, Input, Select } from '@mantine/core'
import { cursorChoices, findByName, type SourceNode, type SourceTable, type TableSchema } from '@penstock/core'
import { useEffect, type ReactNode } from 'react'
import { LookbackInput } from '@/features/cursor/cursor-cells.tsx'
import { cursorMessages } from '@/features/cursor/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { alertMessages } from './messages.ts'

interface CursorChoiceProps {
  readonly source: SourceNode
  readonly table: SourceTable
  readonly schema: TableSchema
  readonly onChange: (table: SourceTable) => void
}

export function CursorChoice({ source, table, schema, onChange }: CursorChoiceProps): ReactNode {
  const t = useMessages(alertMessages)
  const cursorText = useMessages(cursorMessages)
  const { columns, suggested } = cursorChoices(table.name, schema)
  const cursor = table.cursor ?? source.cursor
  const column = cursor === undefined ? undefined : findByName(columns, cursor)
  const times = columns.filter(({ unit }) => unit === 'seconds')
  const obvious = cursor === undefined ? (suggested ?? (times.length === 1 ? times[0]!.name : undefined)) : undefined
  useEffect(() => {
    if (obvious !== undefined) onChange({ ...table, cursor: obvious })
  }, [obvious, onChange, table])
  return (
    <Group gap="sm" align="flex-start" wrap="nowrap">
      <Select
        w={260}
        size="xs"
        label={cursorText.cursor}
        description={t.cursorHelp}
        placeholder={cursorText.choose}
        data={columns.map(({ name }) => name)}
        value={column?.name ?? null}
        error={columns.length === 0 ? t.noCursor : cursor !== undefined && !column && t.cursorGone}
        allowDeselect={false}
        // A lookback means nothing in another unit.
        onChange={(name) => name && onChange({ ...table, cursor: name, lookback: undefined })}
      />
      {column && (
        <Input.Wrapper size="xs" label={cursorText.lookback} description={t.lookbackHelp} descriptionProps={{ mt: 5 }}>
          <LookbackInput
            label={cursorText.lookback}
            unit={column.unit}
            value={table.lookback}
            fallback={source.lookback[column.unit]}
            onChange={(lookback) => onChange({ ...table, lookback })}
          />
        </Input.Wrapper>
      )}
    </Group>
  )
}
