import type { Route } from '@penstock/core'
import type { ReactNode } from 'react'
import { DdlDialog } from '@/features/route/ddl-dialog.tsx'
import type { Plan } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { StorageDialog } from '@/features/storage/storage-dialog.tsx'
import { SourceDialog, type OpenSourceDialog } from './source-dialog.tsx'

export type OpenDialog =
  | OpenSourceDialog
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
    default: {
      const { source, tables } = plan
      return (
        source && (
          <SourceDialog dialog={dialog} plan={{ source, tables }} route={route} onApply={apply} onClose={onClose} />
        )
      )
    }
  }
}
