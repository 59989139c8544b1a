import type { Route, SourceTable } from '@penstock/core'
import type { ReactNode } from 'react'
import { ReadSettingsDialog } from '@/features/reading/read-settings-dialog.tsx'
import { DdlDialog } from '@/features/route/ddl-dialog.tsx'
import type { Plan } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import { withSelection, withSourceTable, type RouteEditorProps } from '@/features/route/route-edits.ts'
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

/** Whichever dialog of the table mapping is open. */
export function TableDialog({ dialog, plan, route, settings, onChange, onClose }: TableDialogProps): ReactNode {
  function apply(changed: Route): void {
    onChange(changed)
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
