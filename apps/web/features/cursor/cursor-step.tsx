import { Box, Button, Group, Select, Text } from '@mantine/core'
import { databaseSyncJob, routesOf, type CursorChoices, type SourceNode } from '@penstock/core'
import { IconSearch, IconTable, IconWand } from '@tabler/icons-react'
import { useMemo, useState, type ReactNode } from 'react'
import type { Place } from '@/data/catalog.ts'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { RefreshButton } from '@/features/catalog/refresh-button.tsx'
import { routeMessages } from '@/features/route/messages.ts'
import { PlannedRoute, type SourcePlan } from '@/features/route/planned-route.tsx'
import { columnNamesOf } from '@/features/route/planned-tables.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { seriesMessages } from '@/features/series/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { FaultFilter } from '@/ui/fault-filter.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { matching, SearchInput } from '@/ui/search-input.tsx'
import { CursorCell, CursorNoteCell, LookbackInput, TargetFieldCell } from './cursor-cells.tsx'
import {
  awaitsSuggestion,
  byFrequency,
  cursorRows,
  withCursorForAll,
  withCursors,
  withSuggestions,
  type CursorChanges,
  type CursorRow,
} from './cursor-model.ts'
import { cursorMessages } from './messages.ts'
import { useCursorChoices } from './use-cursor-choices.ts'

const UNITS = ['seconds', 'days', 'steps'] as const
const STANDARD_LOOKBACK = routesOf(databaseSyncJob())[0]!.source.lookback

/** Without a target, it is a source alone on the canvas, where cursors are optional. */
type CursorsProps = RouteEditorProps & { readonly plan: SourcePlan & { readonly target?: Place } }

function Cursors({ plan, choices, ...editing }: CursorsProps & { choices: readonly CursorChoices[] }): ReactNode {
  const t = useMessages(cursorMessages)
  const routeText = useMessages(routeMessages)
  const catalog = useMessages(catalogMessages)
  const { perDevice, lookbackHelp: seriesLookback } = useMessages(seriesMessages)
  const common = useMessages(commonMessages)
  const [search, setSearch] = useState('')
  const [lackingOnly, setLackingOnly] = useState(false)
  const { source, sink } = editing.route
  const rows = useMemo(() => cursorRows(source, plan.tables, choices), [source, plan.tables, choices])
  const counts = useMemo(
    () => new Map(byFrequency(choices.flatMap(({ columns }) => columns.map(({ name }) => name)))),
    [choices],
  )
  const lacking = rows.filter(({ column }) => !column)
  const shown = matching(lackingOnly && lacking.length > 0 ? lacking : rows, search, ({ table }) => table.name)
  const units = UNITS.filter((unit) => rows.some(({ column }) => column?.unit === unit))
  const isSeries = plan.source.manifest.seriesModel !== undefined
  const lookbackHelp = isSeries ? seriesLookback : t.lookbackHelp
  const setSource = (changed: SourceNode): void => editing.onChange({ source: changed, sink })
  const change = (row: CursorRow, changes: CursorChanges): void => setSource(withCursors(source, [row], () => changes))

  const targetColumn = ({ manifest }: Place): Column<CursorRow> => ({
    title: t.targetField,
    width: '1fr',
    cell: (row) =>
      row.column && <TargetFieldCell {...editing} row={row} cursor={row.column.name} names={columnNamesOf(manifest)} />,
  })
  const columns: Column<CursorRow>[] = [
    { title: routeText.sourceTable, width: '1fr', cell: ({ table }) => <Clipped>{table.name}</Clipped> },
    {
      title: t.cursor,
      width: '1fr',
      cell: (row) => <CursorCell row={row} optional={!plan.target} onChange={(to) => change(row, to)} />,
    },
    {
      title: common.status,
      heading: null,
      width: 156,
      cell: (row) => <CursorNoteCell row={row} onChange={(to) => change(row, to)} />,
    },
    ...(plan.target ? [targetColumn(plan.target)] : []),
    {
      title: t.lookback,
      width: 124,
      cell: (row) =>
        row.column && (
          <LookbackInput
            label={t.lookbackOf(row.table.name)}
            unit={row.column.unit}
            value={row.table.reading.lookback}
            fallback={source.lookback[row.column.unit]}
            onChange={(lookback) => change(row, { lookback })}
          />
        ),
    },
  ]

  return (
    <>
      <div className={layout.bar}>
        <Button
          variant={lacking.length === rows.length ? 'filled' : 'default'}
          leftSection={<IconWand size={15} />}
          disabled={!rows.some(awaitsSuggestion)}
          onClick={() => setSource(withSuggestions(source, rows))}
        >
          {t.useSuggestions}
        </Button>
        <SearchInput label={catalog.searchTables} value={search} onChange={setSearch} w={170} />
        <RefreshButton />
        <Text size="xs" c="dimmed" ml="auto" flex="none" aria-hidden>
          {t.forAll}
        </Text>
        <Select
          size="xs"
          w={240}
          aria-label={t.forAll}
          placeholder={t.choose}
          data={[...new Set([...(source.cursor ? [source.cursor] : []), ...counts.keys()])]}
          renderOption={({ option }) => (
            <Group gap={8} wrap="nowrap" miw={0} flex={1} justify="space-between">
              <Clipped>{option.label}</Clipped>
              <Clipped dimmed>{t.inTables(counts.get(option.value) ?? 0)}</Clipped>
            </Group>
          )}
          value={source.cursor ?? null}
          onChange={(cursor) => setSource(withCursorForAll(source, rows, cursor ?? undefined))}
          nothingFoundMessage={common.noMatch}
          clearButtonProps={{ 'aria-label': common.clear }}
          limit={200}
          searchable
          clearable
        />
      </div>
      <div className={layout.bar}>
        <Clipped dimmed>{units.length > 0 ? lookbackHelp : t.help}</Clipped>
        <Text size="xs" c="dimmed" ml="auto" flex="none" aria-hidden>
          {units.length > 0 && t.defaultLookback}
        </Text>
        {units.map((unit) => (
          <DefaultLookback key={unit} unit={unit} source={source} onChange={setSource} />
        ))}
      </div>
      {isSeries && (
        <Box px="md" py={8}>
          <Notice tone="accent">{perDevice}</Notice>
        </Box>
      )}
      {plan.target && source.allTables && !source.cursor && (
        <Box px="md" py={8}>
          <Notice tone="accent">{t.needsDefault}</Notice>
        </Box>
      )}
      {shown.length === 0 ? (
        <Empty icon={IconSearch} title={common.noMatch} />
      ) : (
        <DataTable label={t.cursor} rows={shown} columns={columns} keyOf={({ table }) => table.name} rowHeight={42} />
      )}
      <div className={layout.footer}>
        <Text size="xs" c="dimmed" role="status">
          {t.tally(rows.length - lacking.length, rows.length)}
        </Text>
        {plan.target && lacking.length > 0 && (
          <FaultFilter on={lackingOnly} onChange={setLackingOnly}>
            {t.lacking(lacking.length)}
          </FaultFilter>
        )}
      </div>
    </>
  )
}

interface DefaultLookbackProps {
  readonly unit: (typeof UNITS)[number]
  readonly source: SourceNode
  readonly onChange: (source: SourceNode) => void
}

function DefaultLookback({ unit, source, onChange }: DefaultLookbackProps): ReactNode {
  const t = useMessages(cursorMessages)
  // An emptied input means the standard value, which must not be typed back into it.
  const [emptied, setEmptied] = useState(false)
  const standard = STANDARD_LOOKBACK[unit]
  return (
    <LookbackInput
      label={t.defaultLookbackIn(t[unit])}
      unit={unit}
      value={emptied && source.lookback[unit] === standard ? undefined : source.lookback[unit]}
      fallback={standard}
      onChange={(value) => {
        setEmptied(value === undefined)
        onChange({ ...source, lookback: { ...source.lookback, [unit]: value ?? standard } })
      }}
    />
  )
}

export function AskedCursors(props: CursorsProps): ReactNode {
  return (
    <Loaded query={useCursorChoices(props.route, props.plan.tables)}>
      {(choices) => <Cursors {...props} choices={choices} />}
    </Loaded>
  )
}

/** Each table's cursor, its target field and its lookback. */
export function CursorStep(props: RouteEditorProps): ReactNode {
  const routeText = useMessages(routeMessages)
  return (
    <PlannedRoute route={props.route}>
      {({ source, ...plan }) =>
        !source || plan.tables.length === 0 ? (
          <Empty icon={IconTable} title={routeText.noTables} description={routeText.noTablesHelp} />
        ) : (
          <AskedCursors plan={{ ...plan, source }} {...props} />
        )
      }
    </PlannedRoute>
  )
}
