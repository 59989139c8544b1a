import { Box, Button, Group, SegmentedControl, Select, Stack, Textarea } from '@mantine/core'
import type { SourceNode, SourceTable } from '@penstock/core'
import { IconDatabase, IconEye, IconTable } from '@tabler/icons-react'
import { useQueryClient } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { usePlace, useTables, useTableSchema, type Place } from '@/data/catalog.ts'
import { PreviewTable } from '@/features/catalog/preview-table.tsx'
import { useFilledNote } from '@/features/parameters/filled-text.tsx'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { Section } from '@/ui/section.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { CursorChoice } from './cursor-choice.tsx'
import { alertMessages } from './messages.ts'

const QUERY_NAME = 'alerts'
const EXAMPLE = "SELECT host, message, created_at FROM alarms WHERE level = 'critical'"

/** Whether this step can show all that the source reads. */
export function watchesOneTable({ allTables, tables, onlyNewFiles }: SourceNode): boolean {
  return !allTables && !onlyNewFiles && tables.length <= 1 && !tables[0]?.pattern && !tables[0]?.filter
}

interface RowsProps {
  readonly place: Place
  readonly source: SourceNode
  readonly onChange: (table: SourceTable | undefined) => void
}

function Rows({ place, source, onChange }: RowsProps): ReactNode {
  const t = useMessages(alertMessages)
  const [table] = source.tables
  const canQuery = place.manifest.source?.queries === true
  const [wanted, setWanted] = useState(table && !table.query ? 'table' : 'query')
  const isQuery = canQuery && (table ? table.query !== undefined : wanted === 'query')
  const [otherKind, setOtherKind] = useState<SourceTable>()
  const queries = useQueryClient()
  // So that half-written SQL is not run at each key.
  const [checked, setChecked] = useState(table?.query)
  const shown = table && (isQuery ? checked !== undefined && { ...table, query: checked } : table)
  const schema = useTableSchema(place, shown || { name: QUERY_NAME }, Boolean(shown))
  const tables = useTables(place)
  const note = useFilledNote(table?.query, place.manifest.sql)
  const sql = useTyped(table?.query ?? '', (typed) =>
    onChange(typed.trim() ? { name: QUERY_NAME, ...table, query: typed.trim() } : undefined),
  )
  const kinds = canQuery && (
    <SegmentedControl
      size="xs"
      aria-label={t.rows}
      data={(['query', 'table'] as const).map((value) => ({ value, label: t[value] }))}
      value={isQuery ? 'query' : 'table'}
      onChange={(kind) => {
        setWanted(kind)
        // What was there comes back with the switch.
        setOtherKind(table)
        setChecked(otherKind?.query)
        onChange(otherKind)
      }}
    />
  )
  return (
    <Stack className={layout.scroll} gap="sm" px={24} py={16}>
      <Section title={t.rows} description={t.rowsHelp} action={kinds}>
        {isQuery ? (
          <Textarea
            {...sql}
            aria-label={t.sql}
            description={note ?? t.sqlHelp}
            className="code-input"
            rows={4}
            resize="vertical"
            spellCheck={false}
            placeholder={EXAMPLE}
            onChange={(event) => sql.onChange(event.currentTarget.value)}
          />
        ) : (
          <Select
            maw={400}
            aria-label={t.tableLabel}
            placeholder={t.chooseTable}
            data={[...new Set([...(table ? [table.name] : []), ...(tables.data?.map(({ name }) => name) ?? [])])]}
            value={table?.name ?? null}
            error={tables.error?.message}
            limit={200}
            searchable
            allowDeselect={false}
            onChange={(name) => name && name !== table?.name && onChange({ name })}
          />
        )}
      </Section>
      <Group justify="space-between" align="flex-start" wrap="nowrap">
        <div>
          {table && shown && schema.data && (
            <CursorChoice source={source} table={table} schema={schema.data} onChange={onChange} />
          )}
        </div>
        {isQuery && (
          <Button
            variant={checked === table?.query ? 'default' : 'filled'}
            leftSection={<IconEye size={15} />}
            disabled={!table}
            onClick={() =>
              checked === table?.query
                ? void queries.invalidateQueries({ queryKey: ['catalog', place.connection.id] })
                : setChecked(table?.query)
            }
          >
            {t.check}
          </Button>
        )}
      </Group>
      <Box className={`${layout.card} ${layout.column}`} mih={160}>
        {shown ? <PreviewTable place={place} table={shown} /> : <Empty icon={IconTable} title={t.noPreview} />}
      </Box>
    </Stack>
  )
}

/** What an alert watches: one query or table, and its cursor. */
export function RowsStep({ route: { source, sink }, onChange }: RouteEditorProps): ReactNode {
  const t = useMessages(alertMessages)
  const place = usePlace(source)
  if (!place?.complete) return <Empty icon={IconDatabase} title={t.needsSource} description={t.needsSourceHelp} />
  const change = (table: SourceTable | undefined): void =>
    onChange({
      source: { ...source, tables: table ? [table] : [] },
      sink: { ...sink, tables: sink.tables.filter((mapped) => mapped.source === table?.name) },
    })
  return <Rows place={place} source={source} onChange={change} />
}
