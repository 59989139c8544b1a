import type { TableSummary } from '@penstock/core'
import { IconCode, IconEye, IconTable } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { catalogMessages } from './messages.ts'

const ICONS = { table: IconTable, view: IconEye, query: IconCode }

export function TableIcon({ kind }: { kind: TableSummary['kind'] }): ReactNode {
  const t = useMessages(catalogMessages)
  const Icon = ICONS[kind]
  // Most are tables, so only the others are announced.
  return (
    <Icon
      size={15}
      color="var(--mantine-color-dimmed)"
      {...(kind === 'table' ? { 'aria-hidden': true } : { role: 'img', title: t[kind] })}
    />
  )
}
