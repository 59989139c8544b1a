import { Anchor, Box, Button, Loader, Text, Tooltip } from '@mantine/core'
import { cursorChoices, type Field, type Route, type TableMapping } from '@penstock/core'
import { IconLink, IconPlus, IconUnlink, IconWand } from '@tabler/icons-react'
import type { UseQueryResult } from '@tanstack/react-query'
import { useMemo, useState, type ReactNode } from 'react'
import type { Place } from '@/data/catalog.ts'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { CursorBar } from '@/features/cursor/cursor-bar.tsx'
import { cursorRows, withSuggestions, type CursorRow } from '@/features/cursor/cursor-model.ts'
import { DdlDialog } from '@/features/route/ddl-dialog.tsx'
import { routeMessages } from '@/features/route/messages.ts'
import { columnNamesOf, shardColumnOf } from '@/features/route/planned-tables.ts'
import { withSinkTable } from '@/features/route/route-edits.ts'
import { useMapping, type TableInRoute } from '@/features/route/use-mapping.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Tag } from '@/ui/tag.tsx'
import { FieldDialog } from './field-dialog.tsx'
import { buildFieldModel, freeTargetName, withField, withLink, withSameNames, type TargetRow } from './field-model.ts'
import { Findings } from './findings.tsx'
import { MappingBoard, type Picked } from './mapping-board.tsx'
import { fieldMappingMessages } from './messages.ts'

interface TableFieldsProps extends TableInRoute {
  readonly target: Place
  /** The job needs a cursor for this table. */
  readonly incremental: boolean
  readonly onChange: (route: Route) => void
}

interface FieldEditorProps extends TableFieldsProps {
  readonly mapping: TableMapping
  readonly query: UseQueryResult<TableMapping>
}

function FieldEditor({
  route,
  settings,
  table,
  target: { manifest },
  mapping,
  query,
  incremental,
  onChange,
}: FieldEditorProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const routeText = useMessages(routeMessages)
  const [picked, setPicked] = useState<Picked>({})
  const [editing, setEditing] = useState<{ readonly row?: TargetRow }>()
  const [showingDdl, setShowingDdl] = useState(false)
  const own = table.writing?.fields
  const shardColumn = shardColumnOf(route.source, table)
  const model = useMemo(
    () => buildFieldModel(mapping, own, columnNamesOf(manifest), shardColumn),
    [mapping, own, manifest, shardColumn],
  )
  const { fields } = model
  const { exists } = mapping

  function setFields(next: Field[] | undefined, keys = table.writing?.keys): void {
    onChange(withSinkTable(route, table.name, { fields: next, keys }))
    setPicked({})
  }
  function applyField(field: Field): void {
    const oldName = editing?.row?.name
    setFields(
      withField(fields, field, oldName),
      table.writing?.keys?.map((key) => (key === oldName ? field.target : key)),
    )
    setEditing(undefined)
  }
  const [cursorRow] = cursorRows(route.source, [table], [cursorChoices(table.name, mapping.source)]) as [CursorRow]
  // Mapping a table for the first time also gives it its likeliest cursor, which the bar below shows.
  function autoMap(): void {
    const source = incremental && !cursorRow.cursor ? withSuggestions(route.source, [cursorRow]) : route.source
    onChange(withSinkTable({ ...route, source }, table.name, { fields: withSameNames(model) }))
    setPicked({})
  }
  const link = (source: string, target = freeTargetName(fields, source)): void =>
    setFields(withLink(fields, source, target))
  const paired = picked.source !== undefined && picked.target !== undefined

  return (
    <>
      <div className={layout.bar}>
        <Button variant="default" leftSection={<IconWand size={15} />} onClick={autoMap}>
          {t.autoMap}
        </Button>
        <Tooltip label={t.manualMapHelp} disabled={paired}>
          {/* Not `disabled`, which would also hide the tooltip that says what is missing. */}
          <Button
            variant={paired ? 'filled' : 'default'}
            data-disabled={!paired || undefined}
            aria-disabled={!paired}
            leftSection={<IconLink size={15} />}
            onClick={() => picked.source && picked.target && link(picked.source, picked.target)}
          >
            {t.manualMap}
          </Button>
        </Tooltip>
        {!exists && (
          <Button variant="default" leftSection={<IconPlus size={15} />} onClick={() => setEditing({})}>
            {t.addField}
          </Button>
        )}
        <Button
          variant="default"
          leftSection={<IconUnlink size={15} />}
          disabled={fields.length === 0}
          onClick={() => setFields([])}
        >
          {t.removeAll}
        </Button>
        <Box flex={1} />
        <Tag tone={exists ? undefined : 'good'}>
          {exists ? routeText.exists : manifest.sink?.messages ? routeText.willSend : routeText.willCreate}
        </Tag>
        {!exists && manifest.sql && (
          <Anchor component="button" type="button" fz="xs" onClick={() => setShowingDdl(true)}>
            {routeText.ddl}
          </Anchor>
        )}
        <RefreshButton />
      </div>
      {incremental && (
        <CursorBar
          route={route}
          settings={settings}
          row={cursorRow}
          names={columnNamesOf(manifest)}
          onChange={onChange}
        />
      )}
      <MappingBoard
        model={model}
        mapping={mapping}
        automatic={!own}
        picked={picked}
        onPick={setPicked}
        onLink={link}
        onEdit={(row) => setEditing({ row })}
        onRemove={({ name }) => setFields(fields.filter(({ target }) => target !== name))}
      />
      <Findings
        mapping={mapping}
        targets={model.targets}
        error={query.error}
        onRetry={query.refetch}
        onEdit={(row) => setEditing({ row })}
      />
      <div className={layout.footer}>
        <Tag tone={own ? undefined : 'accent'}>{own ? t.custom : t.automatic}</Tag>
        <Clipped dimmed>{own ? t.customHelp(fields.length) : t.automaticHelp}</Clipped>
        {own && (
          <Anchor component="button" type="button" fz="xs" onClick={() => setFields(undefined)}>
            {t.backToAutomatic}
          </Anchor>
        )}
        {query.isFetching && <Loader size={11} />}
        <Text size="xs" c="dimmed" ml="auto" flex="none" title={t.timeZoneHelp}>
          {t.timeZone(settings.timeZone)}
        </Text>
      </div>
      {editing && (
        <FieldDialog
          model={model}
          row={editing.row}
          exists={exists}
          manifest={manifest}
          onApply={applyField}
          onClose={() => setEditing(undefined)}
        />
      )}
      {showingDdl && <DdlDialog route={route} settings={settings} table={table} onClose={() => setShowingDdl(false)} />}
    </>
  )
}

/** The field mapping of one table. Give it the table's name as its key. */
export function TableFields(props: TableFieldsProps): ReactNode {
  const t = useMessages(fieldMappingMessages)
  const { route, table, onChange } = props
  const query = useMapping(props)
  // The last answer stays while the next is on its way, and when it fails, so that the edit can be undone.
  const [answer, setAnswer] = useState(query.data)
  if (query.data && query.data !== answer) setAnswer(query.data)
  const stuck = !answer && query.isError && table.writing?.fields
  return (
    <div className={layout.column}>
      <Loaded query={{ data: answer, error: query.error, refetch: query.refetch }}>
        {(mapping) => <FieldEditor {...props} mapping={mapping} query={query} />}
      </Loaded>
      {stuck && (
        <div className={layout.footer}>
          <Anchor
            component="button"
            type="button"
            fz="xs"
            onClick={() => onChange(withSinkTable(route, table.name, { fields: undefined }))}
          >
            {t.backToAutomatic}
          </Anchor>
        </div>
      )}
    </div>
  )
}
