import { listNames, type RunAction } from '@penstock/core'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Tag } from '@/ui/tag.tsx'
import { actionMessages } from './messages.ts'

/** What a run does. Hovering shows the tables and range that it was limited to. */
export function ActionTag({ action }: { action: RunAction }): ReactNode {
  const t = useMessages(actionMessages)
  if (action.kind === 'sync') return <Tag>{action.acceptSchemaChanges ? t.accepting : t.sync}</Tag>
  const range = action.kind === 'reload' && `${action.from ?? '…'} – ${action.through ?? '…'}`
  const scope = [action.tables ? listNames(action.tables) : t.allTables, range].filter(Boolean).join(' · ')
  const repair = action.kind === 'verify' && action.repair && (action.deleteExtras ? t.repairAndDelete : t.repair)
  return (
    <Tag tone="accent" title={scope}>
      {repair || t[action.kind]}
    </Tag>
  )
}
