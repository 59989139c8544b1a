import { Text } from '@mantine/core'
import { formatCount } from '@penstock/core'
import { IconListDetails, IconSearch, IconTable, IconX } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { seriesModelAt } from '@/data/catalog.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { roleMessages } from '@/features/roles/messages.ts'
import { RoleCell } from '@/features/roles/role-cell.tsx'
import { seriesModelOf } from '@/features/roles/series-model.ts'
import { SuggestAll } from '@/features/roles/suggest-all.tsx'
import { useFeed } from '@/features/route/feed.ts'
import { routeMessages } from '@/features/route/messages.ts'
import { PlannedRoute, type Plan } from '@/features/route/planned-route.tsx'
import { wholeOf, type PlannedTable } from '@/features/route/planned-tables.ts'
import { withSinkTable, type RouteEditorProps } from '@/features/route/route-edits.ts'
import { storageMessages } from '@/features/storage/messages.ts'
import { StorageCell } from '@/features/storage/storage-summary.tsx'
import { tableOptionMessages } from '@/features/table-options/messages.ts'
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
import { dialogOf, EditSourceButton, SourceMark, withoutTable } from './source-actions.tsx'
import { SourceCell, TargetNameCell, TargetStatusCell } from './table-cells.tsx'
import { TableDialog, type OpenDialog } from './table-dialog.tsx'

interface TableMappingProps extends RouteEditorProps {
  readonly onOpenFields: (table: string) => void
}

const isFaulty = ({ clashes, missing }: PlannedTable): boolean => clashes || missing

interface TallyProps {
  readonly tables: readonly PlannedTable[]
  readonly whole: ReturnType<typeof wholeOf> | false
  readonly sends: boolean
  readonly faultsOnly: boolean
  readonly onFaultsOnly: (only: boolean) => void
  readonly children: ReactNode
}

function Tally({ tables, whole, sends, faultsOnly, onFaultsOnly, children }: TallyProps): ReactNode {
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
        {sends
          ? t.tallySent(tables.length)
          : t.tally(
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
  const storage = useMessages(storageMessages)
  const { roles } = useMessages(roleMessages)
  const { defineHelp } = useMessages(tableOptionMessages)
  const catalog = useMessages(catalogMessages)
  const common = useMessages(commonMessages)
  const [search, setSearch] = useState('')
  const [faultsOnly, setFaultsOnly] = useState(false)
  const [dialog, setDialog] = useState<OpenDialog>()
  const { source, sink } = route
  // On the canvas, a source is edited in its own panel.
  const origin = useFeed() ? undefined : plan.source
  const fromFiles = origin && readsPaths(origin.manifest)
  const sends = plan.target.manifest.sink?.messages !== undefined
  const intoFiles = plan.target.manifest.sink?.options !== undefined && !sends && !seriesModelAt(plan.target)
  const intoSeries = plan.tables.some((table) => seriesModelOf(plan.target, sink, table))
  const candidates = faultsOnly && plan.tables.some(isFaulty) ? plan.tables.filter(isFaulty) : plan.tables
  const shown = matching(candidates, search, ({ name }) => name)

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
      cell: (table) => (
        <SourceCell table={table} mark={origin && <SourceMark place={origin} table={table} onOpen={setDialog} />} />
      ),
    },
    ...((intoFiles && intoSeries) || !plan.source ? [] : [rowsColumn]),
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
          sends={sends}
          onShowDdl={plan.target.manifest.sql && (() => setDialog({ kind: 'ddl', table }))}
        />
      ),
    },
    {
      title: t.actions,
      heading: null,
      width: origin ? 90 : 26,
      cell: (table) => (
        <>
          {origin && <EditSourceButton place={origin} table={table} onOpen={setDialog} />}
          <IconButton icon={IconListDetails} label={t.fieldsOf(table.name)} onClick={() => onOpenFields(table.name)} />
          {origin && (
            <IconButton
              icon={IconX}
              label={t.remove(table.name)}
              onClick={() => onChange(withoutTable(route, plan.tables, table))}
            />
          )}
        </>
      ),
    },
  ]
  const addButtons = origin && (
    <AddButtons
      plan={{ ...plan, source: origin }}
      onAddTables={() => setDialog({ kind: 'add' })}
      onAdd={(table) => setDialog(dialogOf(origin, table))}
    />
  )

  return (
    <>
      {plan.tables.length === 0 ? (
        <Empty
          icon={IconTable}
          title={routeText.noTables}
          description={origin?.manifest.source?.definesTables ? defineHelp : t.emptyHelp}
        >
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
          <SharedSettings plan={{ ...plan, source: origin }} route={route} onOpen={setDialog} />
          {shown.length === 0 ? (
            <Empty icon={IconSearch} title={common.noMatch} />
          ) : (
            <DataTable label={t.title} rows={shown} columns={columns} keyOf={({ name }) => name} rowHeight={42} />
          )}
          <Tally
            tables={plan.tables}
            whole={source.allTables && plan.source !== undefined && wholeOf(plan.source.manifest)}
            sends={sends}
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
