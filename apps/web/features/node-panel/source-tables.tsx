import { Box, Group, Stack, Text, UnstyledButton } from '@mantine/core'
import { IconX } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useFilled } from '@/data/job-parameters.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import type { PreviewState } from '@/features/node-preview/use-node-preview.ts'
import type { SourcePlan } from '@/features/route/planned-route.tsx'
import { wholeOf } from '@/features/route/planned-tables.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { AddButtons } from '@/features/table-mapping/add-buttons.tsx'
import { tableMappingMessages } from '@/features/table-mapping/messages.ts'
import { SharedSettings } from '@/features/table-mapping/shared-settings.tsx'
import { dialogOf, EditSourceButton, SourceMark, withoutTable } from '@/features/table-mapping/source-actions.tsx'
import { SourceDialog, type OpenSourceDialog } from '@/features/table-mapping/source-dialog.tsx'
import { SourceCell } from '@/features/table-mapping/table-cells.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { Tag } from '@/ui/tag.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { panelMessages } from './messages.ts'

const ROW_HEIGHT = 34
const FEW_TABLES = 6

interface SourceTablesProps extends Pick<RouteEditorProps, 'route' | 'onChange'> {
  readonly plan: SourcePlan
  readonly preview: PreviewState
}

/** The tables, queries and patterns that a source reads. Choosing one previews it. */
export function SourceTables({ plan, route, preview, onChange }: SourceTablesProps): ReactNode {
  const t = useMessages(panelMessages)
  const mapping = useMessages(tableMappingMessages)
  const catalog = useMessages(catalogMessages)
  const [dialog, setDialog] = useState<OpenSourceDialog>()
  const [search, setSearch] = useState('')
  const { source: place, tables } = plan
  const isLong = tables.length > FEW_TABLES
  const shown = matching(tables, isLong ? search : '', ({ name }) => name)
  const filled = useFilled(
    Object.fromEntries(shown.filter(({ name }) => name.includes('$')).map(({ name }) => [name, name])),
  )
  const whole = wholeOf(place.manifest)
  return (
    <Stack gap={8}>
      <Group gap={8} wrap="nowrap">
        <Text fw={500}>{t.tables}</Text>
        {route.source.allTables && (
          <Tag tone="accent" title={mapping[`${whole}Help`]}>
            {mapping[whole]}
          </Tag>
        )}
        {isLong && <SearchInput label={catalog.searchTables} value={search} onChange={setSearch} w={170} ml="auto" />}
      </Group>
      {tables.length > 0 && (
        <Box className={`${layout.card} ${layout.column}`} flex="none">
          <SharedSettings plan={plan} route={route} onOpen={(asked) => setDialog(asked as OpenSourceDialog)} />
          <Box className={layout.column} flex="none" h={Math.min(tables.length, FEW_TABLES + 0.5) * ROW_HEIGHT}>
            <VirtualList label={t.tables} items={shown} rowHeight={ROW_HEIGHT} keyOf={({ name }) => name}>
              {(table) => {
                const name = Object.hasOwn(filled, table.name) ? filled[table.name]! : table.name
                const actions = { place, table, onOpen: setDialog }
                return (
                  <Box
                    className={layout.item}
                    aria-current={tables.length > 1 && name === preview.data?.table}
                    pr={4}
                    style={{ gap: 2 }}
                  >
                    <UnstyledButton className={layout.item} p={0} fz="sm" onClick={() => preview.chooseTable(name)}>
                      <SourceCell table={table} mark={null} />
                    </UnstyledButton>
                    <SourceMark {...actions} />
                    <EditSourceButton {...actions} />
                    <IconButton
                      icon={IconX}
                      label={mapping.remove(table.name)}
                      onClick={() => onChange(withoutTable(route, tables, table))}
                    />
                  </Box>
                )
              }}
            </VirtualList>
          </Box>
        </Box>
      )}
      <Group gap={6}>
        <AddButtons
          plan={plan}
          onAddTables={() => setDialog({ kind: 'add' })}
          onAdd={(table) => setDialog(dialogOf(place, table))}
        />
      </Group>
      {dialog && (
        <SourceDialog
          dialog={dialog}
          plan={plan}
          route={route}
          onApply={(changed) => {
            onChange(changed)
            setDialog(undefined)
          }}
          onClose={() => setDialog(undefined)}
        />
      )}
    </Stack>
  )
}
