import { Box, Checkbox, Group, Switch, Text } from '@mantine/core'
import { formatCount, type TableSummary } from '@penstock/core'
import { useMemo, useState, type ReactNode } from 'react'
import { useTables } from '@/data/catalog.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { TableIcon } from '@/features/catalog/table-icon.tsx'
import type { SourcePlan } from '@/features/route/planned-route.tsx'
import { wholeOf } from '@/features/route/planned-tables.ts'
import type { Selection } from '@/features/route/route-edits.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { Tag } from '@/ui/tag.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { tableMappingMessages } from './messages.ts'

interface AddTablesDialogProps {
  readonly plan: SourcePlan
  readonly allTables: boolean
  readonly onApply: (selection: Selection) => void
  readonly onClose: () => void
}

function namesOf(tables: readonly TableSummary[]): Set<string> {
  return new Set(tables.map(({ name }) => name))
}

export function AddTablesDialog({ plan, allTables: wasWhole, onApply, onClose }: AddTablesDialogProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const catalog = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const listing = useTables(plan.source)
  const whole = wholeOf(plan.source.manifest)
  const [search, setSearch] = useState('')
  const [allTables, setAllTables] = useState(wasWhole)
  const [ticked, setTicked] = useState(() => namesOf(plan.tables))

  const all = useMemo(() => listing.data ?? [], [listing.data])
  const shown = useMemo(() => matching(all, search, ({ name }) => name), [all, search])
  const implied = useMemo(() => namesOf(allTables ? all.filter(({ kind }) => kind === 'table') : []), [all, allTables])
  const names = ticked.union(implied)
  const countChosen = (tables: readonly TableSummary[]): number => tables.filter(({ name }) => names.has(name)).length
  const shownChosen = countChosen(shown)
  const tick = (tables: readonly TableSummary[], on: boolean): void =>
    setTicked(on ? ticked.union(namesOf(tables)) : ticked.difference(namesOf(tables)))

  return (
    <FormDialog
      title={t.addTables}
      width={640}
      canSubmit={listing.isSuccess}
      aside={
        <Text c="dimmed" role="status">
          {t.selected(countChosen(all), all.length)}
        </Text>
      }
      onSubmit={() => onApply({ allTables, names, implied })}
      onClose={onClose}
    >
      <Group gap={8} wrap="nowrap">
        <SearchInput
          label={catalog.searchTables}
          value={search}
          onChange={setSearch}
          flex={1}
          data-autofocus
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
        <RefreshButton />
      </Group>
      <Box className={`${layout.card} ${layout.column}`} h="min(360px, 48vh)" flex="none">
        <Box className={layout.bar} mih={34} px={12} bg="var(--sunken)">
          <Checkbox
            label={search ? t.selectMatches(shown.length) : t.selectAll}
            checked={shown.length > 0 && shownChosen === shown.length}
            indeterminate={shownChosen > 0 && shownChosen < shown.length}
            disabled={shown.length === 0}
            onChange={() => tick(shown, shownChosen < shown.length)}
          />
          <Text size="xs" c="dimmed" ml="auto">
            {t.estimatedRows}
          </Text>
        </Box>
        <Loaded query={listing}>
          {() =>
            shown.length === 0 ? (
              <Text c="dimmed" ta="center" p="xl">
                {search ? common.noMatch : catalog.noTables}
              </Text>
            ) : (
              <VirtualList label={catalog.tables} items={shown} rowHeight={30} keyOf={({ name }) => name}>
                {(table) => (
                  <label className={layout.item}>
                    <Checkbox
                      aria-label={table.name}
                      checked={names.has(table.name)}
                      disabled={implied.has(table.name)}
                      onChange={(event) => tick([table], event.currentTarget.checked)}
                    />
                    <TableIcon kind={table.kind} />
                    <Clipped>{table.name}</Clipped>
                    {table.kind === 'view' && <Tag>{catalog.view}</Tag>}
                    <Text span size="xs" c="dimmed" flex={1} truncate>
                      {table.comment}
                    </Text>
                    <Text span size="xs" c="dimmed" className={layout.number}>
                      {table.estimatedRows === undefined ? '' : formatCount(table.estimatedRows)}
                    </Text>
                  </label>
                )}
              </VirtualList>
            )
          }
        </Loaded>
      </Box>
      <Switch
        label={t[whole]}
        description={t[`${whole}Help`]}
        checked={allTables}
        onChange={(event) => setAllTables(event.currentTarget.checked)}
      />
    </FormDialog>
  )
}
