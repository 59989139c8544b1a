import { Autocomplete, Group, Stack, Text } from '@mantine/core'
import { COMMON_TYPES, parseTypeText, type ColumnSchema } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { readingMessages } from './messages.ts'

const ROW_HEIGHT = 34

export type Types = Readonly<Record<string, string>>

interface ColumnTypesProps {
  readonly columns: readonly ColumnSchema[]
  readonly types: Types
  readonly onChange: (types: Types | undefined) => void
}

/** Each column's inferred type, which another can be typed over. */
export function ColumnTypes({ columns, types, onChange }: ColumnTypesProps): ReactNode {
  const t = useMessages(readingMessages)
  const own = new Map(Object.entries(types))
  const inferred = new Map(columns.map(({ name, nativeType }) => [name, nativeType]))
  // A type for a column that has gone stays in sight, so that it can be cleared.
  const names = [...new Set([...inferred.keys(), ...own.keys()])]
  const isBad = (type: string | undefined): boolean => type !== undefined && !parseTypeText(type)
  function change(name: string, type: string): void {
    const changed = [...new Map([...own, [name, type]])].filter(([, text]) => text !== '')
    onChange(changed.length > 0 ? Object.fromEntries(changed) : undefined)
  }
  return (
    <Stack gap={2} w={236} flex="none">
      <Text fw={500}>{t.columnTypes}</Text>
      {[...own.values()].some(isBad) && (
        <Text size="xs" c="var(--bad)">
          {t.badType}
        </Text>
      )}
      {names.length === 0 && (
        <Text size="xs" c="dimmed">
          {t.noTypes}
        </Text>
      )}
      <VirtualList label={t.columnTypes} items={names} rowHeight={ROW_HEIGHT} keyOf={(name) => name}>
        {(name) => (
          <Group h="100%" gap={8} wrap="nowrap" justify="space-between">
            <Clipped>{name}</Clipped>
            <Autocomplete
              size="xs"
              w={124}
              comboboxProps={{ width: 160, position: 'bottom-end' }}
              flex="none"
              aria-label={t.typeOf(name)}
              placeholder={inferred.get(name)}
              data={COMMON_TYPES}
              error={isBad(own.get(name))}
              spellCheck={false}
              value={own.get(name) ?? ''}
              onChange={(type) => change(name, type)}
            />
          </Group>
        )}
      </VirtualList>
    </Stack>
  )
}
