import type { ColumnSchema, SourceTable, TableSchema } from '@penstock/core'
import type { ReactNode } from 'react'
import { useTableSchema, type Place } from '@/data/catalog.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable } from '@/ui/data-table.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Tag } from '@/ui/tag.tsx'
import { catalogMessages } from './messages.ts'

function Constraints({ table, column }: { table: TableSchema; column: ColumnSchema }): ReactNode {
  const t = useMessages(catalogMessages)
  const unique = table.uniqueKeys.find((key) => key.includes(column.name))
  const foreign = table.foreignKeys.find(
    (key) => key.table === table.name && !key.tableSchema && key.columns.includes(column.name),
  )
  const primary = table.primaryKey.includes(column.name)
  return (
    <>
      {table.series?.time === column.name && <Tag tone="accent">{t.time}</Tag>}
      {table.series?.device.includes(column.name) && <Tag tone="accent">{t.device}</Tag>}
      {column.perDevice && <Tag>{t.attribute}</Tag>}
      {primary && (
        <Tag tone="accent" title={table.primaryKey.join(', ')}>
          {t.primaryKey}
        </Tag>
      )}
      {unique && !primary && <Tag title={unique.join(', ')}>{t.unique}</Tag>}
      {!column.nullable && !primary && <Tag>{t.notNull}</Tag>}
      {table.partitionKeys?.includes(column.name) && <Tag tone="accent">{t.partition}</Tag>}
      {column.generated && <Tag>{t.generated}</Tag>}
      {foreign && <Clipped dimmed>{t.references(foreign.referencedTable)}</Clipped>}
    </>
  )
}

export function ColumnsTable({ place, reading }: { place: Place; reading: SourceTable }): ReactNode {
  const t = useMessages(catalogMessages)
  return (
    <Loaded query={useTableSchema(place, reading)}>
      {(table) => (
        <DataTable
          label={t.columns}
          rows={table.columns}
          rowHeight={34}
          columns={[
            { title: t.column, width: '2fr', cell: (column) => <Clipped>{column.name}</Clipped> },
            { title: t.type, width: '2fr', cell: (column) => <Clipped dimmed>{column.nativeType}</Clipped> },
            { title: t.constraints, width: '3fr', cell: (column) => <Constraints table={table} column={column} /> },
            { title: t.comment, width: '3fr', cell: (column) => <Clipped>{column.comment}</Clipped> },
          ]}
        />
      )}
    </Loaded>
  )
}
