import { Box, MultiSelect, Skeleton, Text } from '@mantine/core'
import { toProblem } from '@penstock/core'
import { IconPencil } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { routeMessages } from '@/features/route/messages.ts'
import { PlannedRoute } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import { withSinkTable, type RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMapping, useMappingInView, type TableInRoute } from '@/features/route/use-mapping.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Tag } from '@/ui/tag.tsx'
import { wizardMessages } from './messages.ts'

const MAX_KEYS = 32

function KeysCell(subject: TableInRoute): ReactNode {
  const t = useMessages(wizardMessages)
  const { locale } = useLocale()
  const own = subject.table.writing?.keys
  const { data, error } = useMappingInView(subject, !own)
  const keys = own ?? data?.keys
  if (!keys) return error ? <Clipped dimmed>{toProblem(error).message[locale]}</Clipped> : <Skeleton h={10} w={72} />
  return keys.length === 0 ? <Tag tone="bad">{t.noKey}</Tag> : <Clipped>{keys.join(', ')}</Clipped>
}

interface KeysDialogProps extends TableInRoute {
  readonly onApply: (keys: string[] | undefined) => void
  readonly onClose: () => void
}

function KeysDialog({ onApply, onClose, ...subject }: KeysDialogProps): ReactNode {
  const t = useMessages(wizardMessages)
  const [keys, setKeys] = useState(subject.table.writing?.keys ?? [])
  return (
    <FormDialog
      title={t.keysOf(subject.table.name)}
      onSubmit={() => onApply(keys.length > 0 ? keys : undefined)}
      onClose={onClose}
    >
      <Loaded query={useMapping(subject)}>
        {({ fields }) => (
          <MultiSelect
            label={t.keys}
            description={t.keysHelp}
            placeholder={keys.length === 0 ? t.primaryKey : undefined}
            data={[...new Set([...fields.map(({ target }) => target), ...keys])]}
            value={keys}
            onChange={setKeys}
            maxValues={MAX_KEYS}
            limit={200}
            searchable
          />
        )}
      </Loaded>
    </FormDialog>
  )
}

export function UpsertKeys({ route, settings, onChange }: RouteEditorProps): ReactNode {
  const t = useMessages(wizardMessages)
  const routeText = useMessages(routeMessages)
  const [editing, setEditing] = useState<PlannedTable>()
  const columns: Column<PlannedTable>[] = [
    { title: routeText.sourceTable, width: '1fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    { title: routeText.targetTable, width: '1fr', cell: ({ target }) => <Clipped>{target}</Clipped> },
    { title: t.keys, width: '1fr', cell: (table) => <KeysCell route={route} settings={settings} table={table} /> },
    {
      title: t.keys,
      heading: null,
      width: 26,
      cell: (table) => <IconButton icon={IconPencil} label={t.keysOf(table.name)} onClick={() => setEditing(table)} />,
    },
  ]
  return (
    <Box className={`${layout.card} ${layout.column}`} mah={300} flex="none">
      <PlannedRoute route={route}>
        {({ tables }) =>
          tables.length === 0 ? (
            <Text c="dimmed" p="md">
              {routeText.noTablesHelp}
            </Text>
          ) : (
            <DataTable label={t.keys} rows={tables} columns={columns} keyOf={({ name }) => name} rowHeight={34} />
          )
        }
      </PlannedRoute>
      {editing && (
        <KeysDialog
          route={route}
          settings={settings}
          table={editing}
          onClose={() => setEditing(undefined)}
          onApply={(keys) => {
            onChange(withSinkTable(route, editing.name, { keys }))
            setEditing(undefined)
          }}
        />
      )}
    </Box>
  )
}
