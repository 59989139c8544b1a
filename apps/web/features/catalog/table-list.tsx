import { Text } from '@mantine/core'
import type { TableSummary } from '@penstock/core'
import { useMemo, useState, type ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { catalogMessages } from './messages.ts'
import { TableIcon } from './table-icon.tsx'

interface TableListProps<Table> {
  readonly tables: readonly Table[]
  readonly current: string | undefined
  readonly onChoose: (name: string) => void
  /** Drawn at the end of a table's line. */
  readonly mark?: (table: Table) => ReactNode
}

/** A searchable list to choose one table from. */
export function TableList<Table extends TableSummary>({
  tables,
  current,
  onChoose,
  mark,
}: TableListProps<Table>): ReactNode {
  const t = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const [search, setSearch] = useState('')
  const shown = useMemo(() => matching(tables, search, ({ name }) => name), [tables, search])
  return (
    <>
      <SearchInput label={t.searchTables} value={search} onChange={setSearch} mx={10} my={7} />
      {shown.length === 0 && (
        <Text c="dimmed" ta="center" p="md">
          {search ? common.noMatch : t.noTables}
        </Text>
      )}
      <VirtualList label={t.tables} items={shown} rowHeight={30} keyOf={({ name }) => name}>
        {(table) => (
          <button
            type="button"
            className={layout.item}
            aria-current={table.name === current}
            onClick={() => onChoose(table.name)}
          >
            <TableIcon kind={table.kind} />
            <Clipped>{table.name}</Clipped>
            {mark?.(table)}
          </button>
        )}
      </VirtualList>
    </>
  )
}
