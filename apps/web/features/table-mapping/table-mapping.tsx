import { Text } from '@mantine/core'
import { formatCount, type SourceTable } from '@penstock/core'
import { IconAdjustmentsHorizontal, IconListDetails, IconSearch, IconTable, IconX } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { seriesModelAt } from '@/data/catalog.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { readingMessages } from '@/features/reading/messages.ts'
import { ReadingMark } from '@/features/reading/reading-mark.tsx'
import { roleMessages } from '@/features/roles/messages.ts'
import { RoleCell } from '@/features/roles/role-cell.tsx'
import { seriesModelOf } from '@/features/roles/series-model.ts'
import { SuggestAll } from '@/features/roles/suggest-all.tsx'
import { routeMessages } from '@/features/route/messages.ts'
import { PlannedRoute, type Plan } from '@/features/route/planned-route.tsx'
import { isDefined, wholeOf, type PlannedTable } from '@/features/route/planned-tables.ts'
import { withSelection, withSinkTable, type RouteEditorProps } from '@/features/route/route-edits.ts'
import { shardMessages } from '@/features/shards/messages.ts'
import { storageMessages } from '@/features/storage/messages.ts'
import { StorageCell } from '@/features/storage/storage-summary.tsx'
import { readsPaths } from '@/features/table-options/table-options.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { FaultFilter } from '@/ui/fault-filter.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { Tag } from '@/ui/tag.tsx'
import { AddButtons } from './add-buttons.tsx'
import { tableMappingMessages } from './messages.ts'
import { NamingControls } from './naming-controls.tsx'
import { SharedSettings } from './shared-settings.tsx'
import { SourceCell, TargetNameCell, TargetStatusCell } from './table-cells.tsx'
import { TableDialog, type OpenDialog } from './table-dialog.tsx'

interface TableMappingProps extends RouteEditorProps {
  readonly onOpenFields: (table: string) => void
}

const isFaulty = ({ clashes, missing }: PlannedTable): boolean => clashes || missing

interface TallyProps {
  readonly tables: readonly PlannedTable[]
  readonly whole: ReturnType<typeof wholeOf> | false
  readonly faultsOnly: boolean
  readonly onFaultsOnly: (only: boolean) => void
  readonly children: ReactNode
}

function Tally({ tables, whole, faultsOnly, onFaultsOnly, children }: TallyProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const count = (test: (table: PlannedTable) => boolean): number => tables.filter(test).length
  const clashes = count((table) => table.clashes)
  const missing = count((table) => table.missing)
  const faults = [clashes > 0 && t.clashCount(clashes), missing > 0 && t.missingCount(missing)].filter(Boolean)
  return (
    <div className={layout.footer}>
      {whole && (
        <Tag tone="accent" title={t[`${whole}Help`]}>
          {t[whole]}
        </Tag>
      )}
      <Text size="xs" c="dimmed" role="status">
        {t.tally(
          tables.length,
          count(({ exists }) => exists === false),
        )}
      </Text>
      {faults.length > 0 && (
        <FaultFilter on={faultsOnly} onChange={onFaultsOnly}>
          {faults.join(' · ')}
        </FaultFilter>
      )}
      {children}
    </div>
  )
}

function Tables({ plan, route, settings, onChange, onOpenFields }: TableMappingProps & { plan: Plan }): ReactNode {
  const t = useMessages(tableMappingMessages)
  const routeText = useMessages(routeMessages)
  const shardText = useMessages(shardMessages)
  const reading = useMessages(readingMessages)
  const storage = useMessages(storageMessages)
  const { roles } = useMessages(roleMessages)
  const catalog = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const [search, setSearch] = useState('')
  const [faultsOnly, setFaultsOnly] = useState(false)
  const [dialog, setDialog] = useState<OpenDialog>()
  const { source, sink } = route
  const fromFiles = readsPaths(plan.source.manifest)
  const fromSeries = seriesModelAt(plan.source)
  const intoFiles = plan.target.manifest.sink?.options !== undefined && !seriesModelAt(plan.target)
  const intoSeries = plan.tables.some((table) => seriesModelOf(plan.target, sink, table))
  const candidates = faultsOnly && plan.tables.some(isFaulty) ? plan.tables.filter(isFaulty) : plan.tables
  const shown = matching(candidates, search, ({ name }) => name)

  // "Every table but one" can only be said by listing the rest.
  function remove(table: PlannedTable): void {
    const allTables = source.allTables && (table.kind !== 'table' || table.missing || isDefined(table.reading))
    const rest = plan.tables.filter((other) => other !== table)
    const implied = rest.filter(({ kind, missing }) => allTables && kind === 'table' && !missing)
    onChange(
      withSelection(route, {
        allTables,
        names: new Set(rest.map(({ name }) => name)),
        implied: new Set(implied.map(({ name }) => name)),
      }),
    )
  }

  // A query, pattern or filter that files cannot have must still be within reach, to be changed.
  const hasReadSettings = ({ query, pattern, filter }: SourceTable): boolean =>
    fromFiles && !(query ?? pattern ?? filter)
  const openSource = (table: SourceTable): void => {
    const isSeries = fromSeries && table.pattern === undefined
    setDialog({ kind: isSeries ? 'series' : hasReadSettings(table) ? 'reading' : 'source', table })
  }
  function sourceTitle(table: SourceTable): string {
    if (hasReadSettings(table) || (fromSeries && !table.pattern)) return reading.settingsOf(table.name)
    return (table.pattern ? shardText.editPattern : table.query ? t.editQuery : t.optionsOf)(table.name)
  }
  const markOf = ({ reading: table, missing }: PlannedTable): ReactNode =>
    hasReadSettings(table) &&
    !missing && <ReadingMark place={plan.source} table={table} onFix={() => openSource(table)} />

  const storageColumn: Column<PlannedTable> = {
    title: storage.storage,
    width: '4fr',
    cell: (table) => (
      <StorageCell
        route={route}
        settings={settings}
        table={table}
        manifest={plan.target.manifest}
        onEdit={() => setDialog({ kind: 'storage', table })}
      />
    ),
  }
  const rowsColumn: Column<PlannedTable> = {
    title: t.estimatedRows,
    width: 84,
    align: 'end',
    cell: ({ estimatedRows }) => (
      <Text c="dimmed" pr={8}>
        {estimatedRows === undefined ? '–' : formatCount(estimatedRows)}
      </Text>
    ),
  }
  const rolesColumn: Column<PlannedTable> = {
    title: roles,
    width: '4fr',
    cell: (table) => {
      const model = seriesModelOf(plan.target, sink, table)
      return (
        model && (
          <RoleCell plan={plan} sink={sink} table={table} model={model} onEdit={() => onOpenFields(table.name)} />
        )
      )
    },
  }
  const columns: Column<PlannedTable>[] = [
    {
      title: routeText.sourceTable,
      width: fromFiles ? '6fr' : '4fr',
      cell: (table) => <SourceCell table={table} mark={markOf(table)} />,
    },
    ...(intoFiles && intoSeries ? [] : [rowsColumn]),
    {
      title: routeText.targetTable,
      width: '5fr',
      cell: (table) => (
        <TargetNameCell table={table} onRename={(name) => onChange(withSinkTable(route, table.name, { name }))} />
      ),
    },
    ...(intoFiles ? [storageColumn] : []),
    ...(intoSeries ? [rolesColumn] : []),
    {
      title: common.status,
      width: 140,
      cell: (table) => (
        <TargetStatusCell
          table={table}
          onShowDdl={plan.target.manifest.sql && (() => setDialog({ kind: 'ddl', table }))}
        />
      ),
    },
    {
      title: t.actions,
      heading: null,
      width: 90,
      cell: (table) => (
        <>
          <IconButton
            icon={IconAdjustmentsHorizontal}
            label={sourceTitle(table.reading)}
            onClick={() => openSource(table.reading)}
          />
          <IconButton icon={IconListDetails} label={t.fieldsOf(table.name)} onClick={() => onOpenFields(table.name)} />
          <IconButton icon={IconX} label={t.remove(table.name)} onClick={() => remove(table)} />
        </>
      ),
    },
  ]
  const addButtons = <AddButtons plan={plan} onAddTables={() => setDialog({ kind: 'add' })} onAdd={openSource} />

  return (
    <>
      {plan.tables.length === 0 ? (
        <Empty icon={IconTable} title={routeText.noTables} description={t.emptyHelp}>
          {addButtons}
        </Empty>
      ) : (
        <>
          <div className={layout.bar}>
            {addButtons}
            <SearchInput label={catalog.searchTables} value={search} onChange={setSearch} w={170} />
            <RefreshButton />
            <NamingControls
              naming={sink.naming}
              onChange={(naming) => onChange({ source, sink: { ...sink, naming } })}
            />
          </div>
          <SharedSettings plan={plan} route={route} onOpen={setDialog} />
          {shown.length === 0 ? (
            <Empty icon={IconSearch} title={common.noMatch} />
          ) : (
            <DataTable label={t.title} rows={shown} columns={columns} keyOf={({ name }) => name} rowHeight={42} />
          )}
          <Tally
            tables={plan.tables}
            whole={source.allTables && wholeOf(plan.source.manifest)}
            faultsOnly={faultsOnly}
            onFaultsOnly={setFaultsOnly}
          >
            <SuggestAll plan={plan} route={route} onChange={onChange} />
          </Tally>
        </>
      )}
      {dialog && (
        <TableDialog
          dialog={dialog}
          plan={plan}
          route={route}
          settings={settings}
          onChange={onChange}
          onClose={() => setDialog(undefined)}
        />
      )}
    </>
  )
}

/** Which tables a route takes, and what each is called in the target. */
export function TableMapping(props: TableMappingProps): ReactNode {
  return <PlannedRoute route={props.route}>{(plan) => <Tables plan={plan} {...props} />}</PlannedRoute>
}
