import type { Route, SourceTable } from '@penstock/core'
import type { ReactNode } from 'react'
import { ReadSettingsDialog } from '@/features/reading/read-settings-dialog.tsx'
import type { SourcePlan } from '@/features/route/planned-route.tsx'
import { withSelection, withSourceTable } from '@/features/route/route-edits.ts'
import { SeriesSourceDialog } from '@/features/series/series-source-dialog.tsx'
import { DefineTableDialog } from '@/features/table-options/define-table-dialog.tsx'
import { AddTablesDialog } from './add-tables-dialog.tsx'
import { SourceTableDialog } from './source-table-dialog.tsx'

export type OpenSourceDialog =
  | { readonly kind: 'add' }
  | {
      readonly kind: 'source' | 'define' | 'reading' | 'series'
      readonly table: SourceTable
      readonly forAll?: boolean
    }

interface SourceDialogProps {
  readonly dialog: OpenSourceDialog
  readonly plan: SourcePlan
  readonly route: Route
  readonly onApply: (route: Route) => void
  readonly onClose: () => void
}

/** Whichever dialog for a source's tables is open. */
export function SourceDialog({ dialog, plan, route, onApply: apply, onClose }: SourceDialogProps): ReactNode {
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
    case 'define':
      return (
        <DefineTableDialog
          place={plan.source}
          table={dialog.table}
          takenNames={plan.tables.map(({ name }) => name)}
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
  }
}
