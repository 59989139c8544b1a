import { Text } from '@mantine/core'
import type { TableReport } from '@penstock/core'
import type { ReactNode } from 'react'
import { TableName } from '@/features/shards/table-name.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { runMessages } from './messages.ts'
import { shownStatus, Status } from './status.tsx'

export interface SchemaChange {
  readonly table: TableReport
  readonly text: NonNullable<TableReport['schemaChanges']>[number]
}

export function awaitsAcceptance({ status, error }: TableReport): boolean {
  return status === 'failed' && error?.code === 'schema-change'
}

/** One entry for each change. A table that stopped before listing any tells of them in its error. */
export function schemaChangesOf(tables: readonly TableReport[]): SchemaChange[] {
  return tables.flatMap((table) => {
    const listed = table.schemaChanges ?? []
    const texts = listed.length === 0 && table.error && awaitsAcceptance(table) ? [table.error.message] : listed
    return texts.map((text) => ({ table, text }))
  })
}

export function SchemaChanges({ changes }: { changes: readonly SchemaChange[] }): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const columns: Column<SchemaChange>[] = [
    { title: t.sourceTable, width: '1fr', cell: ({ table }) => <TableName name={table.name} shard={table.shard} /> },
    { title: common.status, width: 140, cell: ({ table }) => <Status status={shownStatus(table)} /> },
    {
      title: t.change,
      width: '4fr',
      cell: ({ text }) => (
        <Text lineClamp={2} lh={1.25} title={text[locale]}>
          {text[locale]}
        </Text>
      ),
    },
  ]
  return <DataTable label={t.schemaChanges} rows={changes} columns={columns} rowHeight={40} />
}
