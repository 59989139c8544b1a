import { Anchor, Autocomplete, Group, Stack, Text, TextInput } from '@mantine/core'
import { COMMON_TYPES, parseTypeText, repeatedNames, typeText, type ColumnSchema } from '@penstock/core'
import type { ReactNode } from 'react'
import { readingMessages } from '@/features/reading/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { seriesMessages } from './messages.ts'

/** What was typed over each column, by position. */
export type Overrides = readonly ({ readonly name: string; readonly type: string } | undefined)[]

export function overridesOf(schema: unknown): Overrides {
  return Object.entries((schema ?? {}) as Record<string, string>).map(([name, type]) => ({ name, type }))
}

/** Every column's name and type; none where nothing was typed. */
export function entriesOf(overrides: Overrides, columns: readonly ColumnSchema[]): [name: string, type: string][] {
  if (!overrides.some((own) => own?.name || own?.type)) return []
  return Array.from({ length: columns.length || overrides.length }, (_, place) => {
    const [own, column] = [overrides[place], columns[place]]
    return [own?.name.trim() || (column?.name ?? ''), own?.type.trim() || (column ? typeText(column.type) : '')]
  })
}

/** An object keeps the order of its keys, unless they are numbers. */
export function hasBadNames(entries: readonly (readonly [string, string])[]): boolean {
  const names = entries.map(([name]) => name)
  return repeatedNames(names).length > 0 || names.some((name) => /^\d+$/.test(name))
}

interface ResultColumnsProps {
  readonly title: string
  /** As the server gives them. */
  readonly columns: readonly ColumnSchema[]
  readonly overrides: Overrides
  readonly onChange: (overrides: Overrides) => void
}

/** A name and a type for each column of a result. An empty one is the server's. */
export function ResultColumns({ title, columns, overrides, onChange }: ResultColumnsProps): ReactNode {
  const t = useMessages(seriesMessages)
  const reading = useMessages(readingMessages)
  const entries = entriesOf(overrides, columns)
  const fault = hasBadNames(entries) ? t.badNames : entries.some(([, type]) => !parseTypeText(type)) && reading.badType
  const change = (place: number, changes: Partial<Overrides[number]>): void =>
    onChange(columns.map((_, i) => (i === place ? { name: '', type: '', ...overrides[i], ...changes } : overrides[i])))
  return (
    <Stack gap={2} flex={1} mih={110}>
      <Group justify="space-between">
        <Text fw={500}>{title}</Text>
        {entries.length > 0 && (
          <Anchor component="button" type="button" fz="xs" onClick={() => onChange([])}>
            {t.reset}
          </Anchor>
        )}
      </Group>
      {fault && (
        <Text size="xs" c="var(--bad)">
          {fault}
        </Text>
      )}
      <VirtualList label={title} items={[...columns.entries()]} rowHeight={34} keyOf={([place]) => place}>
        {([place, { name, type }]) => (
          <Group h="100%" gap={6} wrap="nowrap">
            <TextInput
              size="xs"
              flex={1}
              aria-label={t.nameOf(name)}
              placeholder={name}
              maxLength={255}
              spellCheck={false}
              value={overrides[place]?.name ?? ''}
              onChange={(event) => change(place, { name: event.currentTarget.value })}
            />
            <Autocomplete
              size="xs"
              w={120}
              aria-label={reading.typeOf(name)}
              placeholder={typeText(type)}
              data={COMMON_TYPES}
              spellCheck={false}
              value={overrides[place]?.type ?? ''}
              onChange={(typed) => change(place, { type: typed })}
            />
          </Group>
        )}
      </VirtualList>
    </Stack>
  )
}
