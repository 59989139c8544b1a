import { Anchor, Group, Stack, Text, TextInput } from '@mantine/core'
import { IconArrowBackUp } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { TableIcon } from '@/features/catalog/table-icon.tsx'
import { routeMessages } from '@/features/route/messages.ts'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import { Tag } from '@/ui/tag.tsx'
import { tableMappingMessages } from './messages.ts'

export function SourceCell({ table, mark }: { table: PlannedTable; mark: ReactNode }): ReactNode {
  const t = useMessages(tableMappingMessages)
  const { filter, splitColumn, pattern, options } = table.reading
  const path = options?.['path']
  return (
    <>
      <TableIcon kind={table.kind} />
      <Clipped>{table.name}</Clipped>
      {pattern && <Tag tone="accent">{pattern}</Tag>}
      {mark}
      {typeof path === 'string' && <Clipped dimmed>{path}</Clipped>}
      {table.missing && <Tag tone="bad">{t.missing}</Tag>}
      {filter && (
        <Tag tone="accent" title={filter}>
          {t.filtered}
        </Tag>
      )}
      {splitColumn && <Clipped dimmed>{t.splitBy(splitColumn)}</Clipped>}
    </>
  )
}

export function TargetNameCell({
  table,
  onRename,
}: {
  table: PlannedTable
  onRename: (name: string | undefined) => void
}): ReactNode {
  const t = useMessages(tableMappingMessages)
  // Held here while it is typed, since an empty name would fall back to the naming rule.
  const [typed, setTyped] = useState<string>()
  return (
    <Stack gap={0} flex={1} miw={0}>
      <TextInput
        size="xs"
        styles={{ input: { height: 26, minHeight: 26 } }}
        aria-label={t.targetOf(table.name)}
        maxLength={255}
        spellCheck={false}
        error={table.clashes}
        placeholder={table.wanted}
        value={typed ?? table.wanted}
        onChange={(event) => {
          setTyped(event.currentTarget.value)
          onRename(event.currentTarget.value.trim() || undefined)
        }}
        onBlur={() => setTyped(undefined)}
        rightSection={
          table.writing?.name && (
            <IconButton icon={IconArrowBackUp} label={t.resetName} onClick={() => onRename(undefined)} />
          )
        }
      />
      {table.target !== table.wanted && (
        <Group gap={4} wrap="nowrap" fz={11} lh={1.2} c="var(--warn)" title={table.target}>
          <Text span inherit flex="none">
            {t.becomes}
          </Text>{' '}
          {/* The end of a shortened name is what tells it apart, so the start gives way. */}
          <Text span inherit truncate="start">
            <bdi>{table.target}</bdi>
          </Text>
        </Group>
      )}
    </Stack>
  )
}

interface TargetStatusCellProps {
  readonly table: PlannedTable
  /** The target takes messages. */
  readonly sends?: boolean
  readonly onShowDdl?: () => void
}

export function TargetStatusCell({ table, sends, onShowDdl }: TargetStatusCellProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const route = useMessages(routeMessages)
  if (table.clashes)
    return (
      <Tag tone="bad" title={t.clashHelp}>
        {t.clash}
      </Tag>
    )
  if (table.exists === undefined) return '–'
  if (table.exists) return <Tag>{route.exists}</Tag>
  return (
    <>
      <Tag tone="good">{sends ? route.willSend : route.willCreate}</Tag>
      {onShowDdl && (
        <Anchor component="button" type="button" fz="xs" aria-label={route.ddlOf(table.target)} onClick={onShowDdl}>
          {route.ddl}
        </Anchor>
      )}
    </>
  )
}
