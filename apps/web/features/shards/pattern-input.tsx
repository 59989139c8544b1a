import { Box, SimpleGrid, Text, TextInput } from '@mantine/core'
import type { TableSummary } from '@penstock/core'
import type { ReactNode } from 'react'
import type { Place } from '@/data/catalog.ts'
import { TableIcon } from '@/features/catalog/table-icon.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { shardMessages } from './messages.ts'

interface PatternInputProps {
  readonly place: Place
  readonly pattern: string
  readonly matches: readonly TableSummary[]
  readonly onChange: (pattern: string) => void
}

/** A pattern of table names, with what it matches as it is typed. */
export function PatternInput({ place, pattern, matches, onChange }: PatternInputProps): ReactNode {
  const t = useMessages(shardMessages)
  return (
    <SimpleGrid cols={2} spacing="sm">
      <TextInput
        label={t.pattern}
        description={t.patternHelp}
        placeholder="orders_*"
        maxLength={255}
        spellCheck={false}
        value={pattern}
        onChange={(event) => onChange(event.currentTarget.value)}
      />
      <Box className={`${layout.card} ${layout.column}`} h={136} flex="none">
        <Box className={layout.bar} mih={30} px={12} bg="var(--sunken)">
          <Text size="xs" role="status" c={pattern && matches.length === 0 ? 'var(--warn)' : 'dimmed'} truncate>
            {pattern ? t.matches(matches.length, Object.values(place.namespace).join('.')) : t.matching}
          </Text>
        </Box>
        <VirtualList label={t.matching} items={matches} rowHeight={26} keyOf={({ name }) => name}>
          {({ name, kind }) => (
            <Box display="flex" h="100%" px={12} style={{ alignItems: 'center', gap: 8 }}>
              <TableIcon kind={kind} />
              <Clipped>{name}</Clipped>
            </Box>
          )}
        </VirtualList>
      </Box>
    </SimpleGrid>
  )
}
