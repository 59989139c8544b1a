import { Anchor, Box, Button, Loader, Text } from '@mantine/core'
import type { Route, TableMapping, TableOptions, TableSchema } from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'
import { DATA_TYPES } from '@penstock/formats/series/types'
import { IconPlus, IconWand } from '@tabler/icons-react'
import type { UseQueryResult } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import { useTables, useTableSchema } from '@/data/catalog.ts'
import { useFilled } from '@/data/job-parameters.ts'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { FieldDialog } from '@/features/field-mapping/field-dialog.tsx'
import { buildFieldModel, type TargetRow } from '@/features/field-mapping/field-model.ts'
import { Findings } from '@/features/field-mapping/findings.tsx'
import { fieldMappingMessages } from '@/features/field-mapping/messages.ts'
import { DdlDialog } from '@/features/route/ddl-dialog.tsx'
import { useFeed } from '@/features/route/feed.ts'
import { routeMessages } from '@/features/route/messages.ts'
import type { Plan } from '@/features/route/planned-route.tsx'
import { columnNamesOf, patternMatches } from '@/features/route/planned-tables.ts'
import { withSinkTable } from '@/features/route/route-edits.ts'
import { useMapping, type TableInRoute } from '@/features/route/use-mapping.ts'
import { tidyOptions } from '@/features/table-options/table-options.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { Tag } from '@/ui/tag.tsx'
import { roleMessages } from './messages.ts'
import { RoleBoard } from './role-board.tsx'
import { RoleExample } from './role-example.tsx'
import {
  followsSource,
  hasRoles,
  itemsOf,
  readRoles,
  withEditedField,
  withRole,
  writeRoles,
  type Roles,
  type SeriesModel,
} from './role-model.ts'
import { RoleSettings } from './role-settings.tsx'
import { useSchemaFile } from './schema-file-actions.tsx'
import { sinkOptionsOf } from './series-model.ts'
import { suggestRoles } from './suggest-roles.ts'

interface TableRolesProps extends TableInRoute {
  readonly plan: Plan
  readonly model: SeriesModel
  readonly onChange: (route: Route) => void
}

interface RoleEditorProps extends TableRolesProps {
  /** What is read: the table, or the first match of its pattern. */
  readonly reading: TableInRoute['table']['reading']
  readonly source: TableSchema
  readonly mapping: TableMapping | undefined
  readonly query: UseQueryResult<TableMapping>
}

function RoleEditor({
  plan,
  model,
  reading,
  source,
  mapping,
  query,
  onChange,
  ...subject
}: RoleEditorProps): ReactNode {
  const t = useMessages(roleMessages)
  const routeText = useMessages(routeMessages)
  const fieldText = useMessages(fieldMappingMessages)
  const [editing, setEditing] = useState<{ readonly row?: TargetRow }>()
  const [showingDdl, setShowingDdl] = useState(false)
  const { route, settings, table } = subject
  const { manifest } = plan.target
  const { fields, options: own } = table.writing ?? {}
  const options = sinkOptionsOf(route.sink, table)
  const roles = readRoles(model, source, fields, options)
  const items = itemsOf(roles, source)
  const fieldModel = mapping && buildFieldModel({ ...mapping, exists: false }, roles.fields, columnNamesOf(manifest))
  const schemaFile = useSchemaFile({ ...subject, place: plan.source, source, roles, onChange })

  const setRoles = (next: Roles): void => onChange(withSinkTable(route, table.name, writeRoles(next, source, own)))
  const setOptions = (changes: TableOptions): void =>
    onChange(withSinkTable(route, table.name, { options: tidyOptions({ ...own, ...changes }) }))
  const suggest = (): void => setRoles(suggestRoles(roles, source))
  // What the board shows is what runs, so suggestions go into the job. A target that exists is left as it is written.
  const awaitsSuggestion = !hasRoles(model, options) && !followsSource(model, source) && table.exists === false
  const suggestFirst = useEffectEvent(suggest)
  useEffect(() => {
    if (awaitsSuggestion) suggestFirst()
  }, [awaitsSuggestion])

  const { database } = plan.target.namespace
  const usual: Record<string, string | undefined> =
    model === 'tsfile'
      ? { tableName: parseFileName(table.target).stem, timePrecision: 'ms' }
      : { storageGroup: model === 'tree' ? `${database}.${table.target}` : database }
  const orUsual = (from: TableOptions = {}): typeof usual =>
    Object.fromEntries(
      Object.entries(usual).map(([name, value]) => [name, (from[name] as string | undefined) ?? value]),
    )
  const { storageGroup, tableName = table.target } = orUsual(useFilled(options))
  return (
    <>
      <div className={layout.bar}>
        <Button variant="default" leftSection={<IconWand size={15} />} onClick={suggest}>
          {t.suggest}
        </Button>
        <Button
          variant="default"
          leftSection={<IconPlus size={15} />}
          disabled={!fieldModel}
          onClick={() => setEditing({})}
        >
          {t.addConstant}
        </Button>
        {model === 'tsfile' && schemaFile.buttons}
        <Box flex={1} />
        {query.isFetching && <Loader size={11} />}
        {mapping && (
          <Tag tone={mapping.exists ? undefined : 'good'}>
            {mapping.exists ? routeText.exists : routeText.willCreate}
          </Tag>
        )}
        {mapping?.ddl && manifest.sql && (
          <Anchor component="button" type="button" fz="xs" onClick={() => setShowingDdl(true)}>
            {routeText.ddl}
          </Anchor>
        )}
        <RefreshButton />
      </div>
      <Box className={layout.bar} mih={40}>
        <RoleSettings
          manifest={manifest}
          options={own ?? {}}
          fallbacks={orUsual(route.sink.options)}
          onChange={setOptions}
        />
        <Text size="xs" c="dimmed" ml="auto" flex="none" title={fieldText.timeZoneHelp}>
          {fieldText.timeZone(settings.timeZone)}
        </Text>
      </Box>
      {schemaFile.failure}
      <RoleBoard
        model={model}
        items={items}
        mapping={mapping}
        onMove={(item, role, before) => setRoles(withRole(roles, source, item, role, before))}
        onEdit={({ name }) => setEditing({ row: fieldModel?.targets.find((row) => row.name === name) })}
      />
      <RoleExample
        plan={plan}
        reading={reading}
        model={model}
        items={items}
        parent={storageGroup}
        name={model === 'tree' ? undefined : tableName}
      />
      {model === 'tsfile' && mapping?.exists && (
        <Box px="md" pb={8} fz="xs">
          <Notice tone="accent">{t.filesDecide}</Notice>
        </Box>
      )}
      {mapping && fieldModel ? (
        <Findings
          mapping={mapping}
          targets={fieldModel.targets}
          error={query.error}
          onRetry={query.refetch}
          onEdit={(row) => setEditing({ row })}
        />
      ) : (
        query.error && (
          <Box px="md" pb={8} fz="xs">
            <ErrorNotice error={query.error} onRetry={query.refetch} />
          </Box>
        )
      )}
      {editing && fieldModel && (
        <FieldDialog
          model={fieldModel}
          row={editing.row}
          exists={false}
          manifest={manifest}
          types={Object.keys(DATA_TYPES)}
          onApply={(field) => {
            setRoles(withEditedField(roles, field, editing.row?.name))
            setEditing(undefined)
          }}
          onClose={() => setEditing(undefined)}
        />
      )}
      {showingDdl && <DdlDialog {...subject} onClose={() => setShowingDdl(false)} />}
    </>
  )
}

/** The field mapping of one table whose target is a time series. Give it the table's name as its key. */
export function TableRoles(props: TableRolesProps): ReactNode {
  const { plan, table } = props
  const { pattern } = table.reading
  const listed = useTables(plan.source).data
  const reading = { ...table.reading, name: (pattern && patternMatches(pattern, listed)[0]?.name) || table.name }
  // The source is asked apart, so that roles which the target refuses can still be changed.
  const source = useTableSchema(plan.source, reading, !pattern || listed !== undefined)
  const query = useMapping(props)
  // The last answers stay while the next are on their way.
  const [mapping, setMapping] = useState(query.data)
  if (query.data && query.data !== mapping) setMapping(query.data)
  const arriving = useFeed()?.tables.find(({ name }) => name === table.name)?.schema
  const schema = plan.source ? source.data : (arriving ?? mapping?.source)
  const [known, setKnown] = useState(schema)
  if (schema && schema !== known) setKnown(schema)
  const { error, refetch } = plan.source ? source : query
  return (
    <div className={layout.column} style={{ overflowY: 'auto' }}>
      <Loaded query={{ data: known, error, refetch }}>
        {(described) => <RoleEditor {...props} reading={reading} source={described} mapping={mapping} query={query} />}
      </Loaded>
    </div>
  )
}
