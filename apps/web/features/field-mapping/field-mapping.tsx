import { Box } from '@mantine/core'
import { IconPointFilled, IconTable } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { TableList } from '@/features/catalog/table-list.tsx'
import { seriesModelOf } from '@/features/roles/series-model.ts'
import { TableRoles } from '@/features/roles/table-roles.tsx'
import { routeMessages } from '@/features/route/messages.ts'
import { PlannedRoute } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { fieldMappingMessages } from './messages.ts'
import { TableFields } from './table-fields.tsx'

interface FieldMappingProps extends RouteEditorProps {
  /** The source table to show; the first by default. */
  readonly tableName: string | undefined
  readonly incremental: boolean
  readonly onChooseTable: (name: string) => void
}

/** A route's tables, and how the fields of the chosen one reach the target. */
export function FieldMapping({ tableName, onChooseTable, ...editing }: FieldMappingProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const routeText = useMessages(routeMessages)
  const mark = ({ writing }: PlannedTable): ReactNode =>
    writing?.fields && (
      <IconPointFilled size={12} color="var(--accent)" style={{ marginLeft: 'auto' }} role="img" title={t.customized} />
    )
  return (
    <PlannedRoute route={editing.route}>
      {(plan) => {
        const { tables, target } = plan
        const table = tables.find(({ name }) => name === tableName) ?? tables[0]
        if (!table) return <Empty icon={IconTable} title={routeText.noTables} description={routeText.noTablesHelp} />
        const model = seriesModelOf(target, editing.route.sink, table)
        const { route, settings, onChange } = editing
        return (
          <div className={layout.row}>
            <Box className={layout.side} w={184}>
              <TableList tables={tables} current={table.name} onChoose={onChooseTable} mark={mark} />
            </Box>
            {model ? (
              <TableRoles key={table.name} {...{ plan, model, table, route, settings, onChange }} />
            ) : (
              <TableFields key={table.name} table={table} target={target} {...editing} />
            )}
          </div>
        )
      }}
    </PlannedRoute>
  )
}
