import { Box, Stack, Text } from '@mantine/core'
import type { JobNode, Namespace, SourceNodeInput } from '@penstock/core'
import { IconArrowLeft, IconDatabase, IconPencil } from '@tabler/icons-react'
import { useMemo, useState, type ReactNode } from 'react'
import { usePlace, useTables, type Place } from '@/data/catalog.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { NamespaceError, NamespacePicker } from '@/features/catalog/namespace-picker.tsx'
import { TableIcon } from '@/features/catalog/table-icon.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { matching } from '@/ui/search-input.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { carrying, type OnCarry } from './choice-list.tsx'
import { draftNode } from './choices.ts'
import { canvasMessages } from './messages.ts'

const LINE_HEIGHT = 30

type Reading = Pick<SourceNodeInput, 'tables' | 'allTables'>
type Line = (title: string, icon: ReactNode, reading: Reading) => ReactNode

function Tables({ place, search, line }: { place: Place; search: string; line: Line }): ReactNode {
  const t = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const query = useTables(place)
  const shown = useMemo(() => matching(query.data ?? [], search, ({ name }) => name), [query.data, search])
  return (
    <Loaded query={query}>
      {() =>
        shown.length === 0 ? (
          <Text c="dimmed" ta="center" p="md">
            {search ? common.noMatch : t.noTables}
          </Text>
        ) : (
          <VirtualList label={t.tables} items={shown} rowHeight={LINE_HEIGHT} keyOf={({ name }) => name}>
            {({ name, kind }) => line(name, <TableIcon kind={kind} />, { tables: [{ name }] })}
          </VirtualList>
        )
      }
    </Loaded>
  )
}

interface TableBrowserProps {
  readonly connection: string
  readonly search: string
  readonly onAdd: (node: JobNode) => void
  readonly onCarry: OnCarry
  readonly onBack: () => void
}

/** The tables of one connection, each of which makes a source. */
export function TableBrowser({ connection, search, onAdd, onCarry, onBack }: TableBrowserProps): ReactNode {
  const t = useMessages(canvasMessages)
  const [namespace, setNamespace] = useState<Namespace>({})
  const place = usePlace({ connection, ...namespace })
  if (!place) return null

  const line: Line = (title, icon, reading) => {
    const node = (): JobNode => draftNode({ kind: 'source', connection, ...namespace, ...reading })
    return (
      <button type="button" className={layout.item} onClick={() => onAdd(node())} {...carrying(node, onCarry)}>
        {icon}
        <Clipped>{title}</Clipped>
      </button>
    )
  }
  const quiet = { size: 15, color: 'var(--mantine-color-dimmed)' }
  return (
    <div className={layout.column}>
      <Box className={layout.bar} mih={38} px={6} fw={500} style={{ gap: 6 }}>
        <IconButton icon={IconArrowLeft} label={t.allConnections} onClick={onBack} />
        <ConnectorIcon connector={place.connection.connector} size={16} />
        <Clipped>{place.connection.name}</Clipped>
      </Box>
      {place.manifest.levels.length > 0 && (
        <Stack gap={6} px={10} py={8} flex="none">
          <NamespacePicker place={place} onChange={setNamespace} />
          {!place.complete && <NamespaceError place={place} />}
        </Stack>
      )}
      <div className={layout.column}>{place.complete && <Tables place={place} search={search} line={line} />}</div>
      <Box flex="none" py={2} style={{ borderTop: '1px solid var(--line)' }}>
        {!place.manifest.source?.definesTables && (
          <Box h={LINE_HEIGHT}>{line(t.everyTable, <IconDatabase {...quiet} />, { allTables: true })}</Box>
        )}
        <Box h={LINE_HEIGHT}>{line(t.ownSource, <IconPencil {...quiet} />, {})}</Box>
      </Box>
    </div>
  )
}
