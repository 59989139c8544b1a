import { wantedTableName, type Route, type SourceTable } from '@penstock/core'
import type { ReactNode } from 'react'
import { seriesModelAt } from '@/data/catalog.ts'
import { ReadSettingsDialog } from '@/features/reading/read-settings-dialog.tsx'
import { DdlDialog } from '@/features/route/ddl-dialog.tsx'
import type { Plan } from '@/features/route/planned-route.tsx'
import { isSeriesPath, type PlannedTable } from '@/features/route/planned-tables.ts'
import {
  freeName,
  withSelection,
  withSinkTable,
  withSourceTable,
  type RouteEditorProps,
} from '@/features/route/route-edits.ts'
import { SeriesSourceDialog } from '@/features/series/series-source-dialog.tsx'
import { StorageDialog } from '@/features/storage/storage-dialog.tsx'
import { AddTablesDialog } from './add-tables-dialog.tsx'
import { SourceTableDialog } from './source-table-dialog.tsx'

export type OpenDialog =
  | { readonly kind: 'add' }
  | { readonly kind: 'source' | 'reading' | 'series'; readonly table: SourceTable; readonly forAll?: boolean }
  | { readonly kind: 'ddl' | 'storage'; readonly table: PlannedTable; readonly forAll?: boolean }

interface TableDialogProps extends RouteEditorProps {
  readonly dialog: OpenDialog
  readonly plan: Plan
  readonly onClose: () => void
}

/** A path is no name for a table, so the target of a new one is called after its last plain level. */
function withPathTargets(route: Route, before: readonly PlannedTable[]): Route {
  const known = new Set([...before.map(({ name }) => name), ...route.sink.tables.map(({ source }) => source)])
  const taken = before.map(({ target }) => target)
  let named = route
  for (const table of route.source.tables.filter(({ name }) => isSeriesPath(name) && !known.has(name))) {
    const level = table.name.split('.').findLast((node) => /^[^*`]+$/.test(node)) ?? 'series'
    const name = freeName(wantedTableName(level, route.sink.naming), taken)
    taken.push(name)
    named = withSinkTable(named, table.name, { name })
  }
  return named
}

/** Whichever dialog of the table mapping is open. */
export function TableDialog({ dialog, plan, route, settings, onChange, onClose }: TableDialogProps): ReactNode {
  function apply(changed: Route): void {
    onChange(seriesModelAt(plan.source) === 'tree' ? withPathTargets(changed, plan.tables) : changed)
    onClose()
  }
  switch (dialog.kind) {
    case 'add':
      return (
        <AddTablesDialog
          plan={plan}
          allTables={route.source.allTables}
          onApply={(selection) => apply(withSelection(route, selection))}
          onClose={onClose}
        />
      )
    case 'source':
      return (
        <SourceTableDialog
          plan={plan}
          initial={dialog.table}
          onApply={(table) => apply(withSourceTable(route, table, dialog.table.name || table.name))}
          onClose={onClose}
        />
      )
    case 'reading':
      return (
        <ReadSettingsDialog
          place={plan.source}
          table={dialog.table}
          forAll={dialog.forAll}
          takenNames={plan.tables.map(({ name }) => name)}
          onApply={(name, options) =>
            apply(
              dialog.forAll
                ? { ...route, source: { ...route.source, options } }
                : withSourceTable(route, { ...dialog.table, name, options }, dialog.table.name || name),
            )
          }
          onClose={onClose}
        />
      )
    case 'series':
      return (
        <SeriesSourceDialog
          place={plan.source}
          table={dialog.table}
          forAll={dialog.forAll}
          takenNames={plan.tables.map(({ name }) => name)}
          onApply={(table) =>
            apply(
              dialog.forAll
                ? { ...route, source: { ...route.source, options: table.options } }
                : withSourceTable(route, table, dialog.table.name || table.name),
            )
          }
          onClose={onClose}
        />
      )
    case 'storage':
      return (
        <StorageDialog
          route={route}
          settings={settings}
          table={dialog.table}
          forAll={dialog.forAll}
          manifest={plan.target.manifest}
          onApply={apply}
          onClose={onClose}
        />
      )
    case 'ddl':
      return <DdlDialog route={route} settings={settings} table={dialog.table} onClose={onClose} />
  }
}
