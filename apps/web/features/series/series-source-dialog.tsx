import { Box, Button, Group, Stack, Text, Textarea, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { optionFields, type SourceTable, type TableOptions } from '@penstock/core'
import { IconChartLine, IconEye } from '@tabler/icons-react'
import { hashKey } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { seriesModelAt, useTableSchema, type Place } from '@/data/catalog.ts'
import { PreviewTable } from '@/features/catalog/preview-table.tsx'
import { useFilledNote } from '@/features/parameters/filled-text.tsx'
import { readingMessages } from '@/features/reading/messages.ts'
import { isSeriesPath } from '@/features/route/planned-tables.ts'
import { tableMappingMessages } from '@/features/table-mapping/messages.ts'
import { TableOptionsForm } from '@/features/table-options/table-options-form.tsx'
import { faultyTableOptions, tidyOptions } from '@/features/table-options/table-options.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { seriesMessages } from './messages.ts'
import { entriesOf, hasBadNames, overridesOf, ResultColumns } from './result-columns.tsx'

const TYPING_PAUSE_MS = 500

interface SeriesSourceDialogProps {
  readonly place: Place
  /** A new one has no name yet. It is a path, unless it has a query. */
  readonly table: SourceTable
  /** The options being edited are the node's, and `table` only serves as the preview. */
  readonly forAll?: boolean
  /** Only its options can change. */
  readonly optionsOnly?: boolean
  readonly takenNames?: readonly string[]
  readonly onApply: (table: SourceTable) => void
  readonly onClose: () => void
}

/** How a device, a path pattern, a table or a query is read from a store of time series, beside its rows and chart. */
export function SeriesSourceDialog(props: SeriesSourceDialogProps): ReactNode {
  const { place, table: initial, forAll, optionsOnly = forAll, takenNames = [], onApply, onClose } = props
  const t = useMessages(seriesMessages)
  const mapping = useMessages(tableMappingMessages)
  const reading = useMessages(readingMessages)
  const { locale } = useLocale()
  const { source: side = {}, sql } = place.manifest
  const [typed, setTyped] = useState(initial)
  const [options, setOptions] = useState<TableOptions>((forAll ? place.options : initial.options) ?? {})
  const [overrides, setOverrides] = useState(() => overridesOf(initial.options?.['schema']))
  // A query runs only when asked to, since half of one may be costly.
  const [asked, setAsked] = useState(initial.query)
  const isNew = initial.name === ''
  const isQuery = !optionsOnly && initial.query !== undefined
  const isPath = !optionsOnly && !isQuery && (isNew || (seriesModelAt(place) === 'tree' && isSeriesPath(initial.name)))
  const name = isQuery || isPath ? typed.name.trim() : typed.name
  const taken = name !== initial.name && takenNames.includes(name)
  const queryNote = useFilledNote(typed.query, sql)
  const filterNote = useFilledNote(typed.filter, sql)

  const [settledName] = useDebouncedValue(name, TYPING_PAUSE_MS)
  const subject = asked === undefined ? { name: settledName } : { name: 'query', query: asked }
  const waits = subject.name === '' || asked === ''
  const columns = useTableSchema(place, subject, !waits).data?.columns ?? []
  const entries = forAll ? [] : entriesOf(overrides, columns)
  const chosen = tidyOptions({
    ...options,
    ...(!forAll && { schema: entries.length > 0 ? Object.fromEntries(entries) : undefined }),
  })
  const faulty = faultyTableOptions(side, chosen)
  const sound = faulty.length === 0 && !hasBadNames(entries)
  const table = {
    ...typed,
    name,
    query: typed.query?.trim(),
    filter: typed.filter?.trim() || undefined,
    options: chosen,
  }

  // The preview keeps to the last settings that made sense.
  const [lastSound, setLastSound] = useState({ options: chosen, filter: table.filter })
  if (sound && hashKey([lastSound]) !== hashKey([{ options: chosen, filter: table.filter }]))
    setLastSound({ options: chosen, filter: table.filter })
  const [settled] = useDebouncedValue(lastSound, TYPING_PAUSE_MS)

  const fields = optionFields(side)
  const newTitle = isQuery ? mapping.addQuery : t.addPathTitle
  return (
    <FormDialog
      title={forAll ? reading.settingsOfAll : isNew ? newTitle : reading.settingsOf(initial.name)}
      width={1200}
      canSubmit={sound && name !== '' && table.query !== '' && !taken}
      aside={
        <>
          {isQuery && (
            <Button
              variant="default"
              flex="none"
              leftSection={<IconEye size={15} />}
              disabled={!table.query}
              onClick={() => setAsked(table.query)}
            >
              {mapping.preview}
            </Button>
          )}
          <Text size="xs" c="dimmed" truncate>
            {forAll ? reading.allHelp(initial.name) : t.boundsHelp}
          </Text>
        </>
      }
      onSubmit={() => onApply(table)}
      onClose={onClose}
    >
      <Group align="stretch" gap="md" wrap="nowrap" h="min(640px, 86vh - 140px)">
        <Stack gap={10} w={340} flex="none" pr={4} style={{ overflow: 'hidden auto' }}>
          {(isQuery || isPath) && (
            <TextInput
              label={isQuery ? mapping.queryName : t.path}
              description={isPath && t.pathHelp}
              placeholder={isPath ? `${place.namespace.database}.**` : undefined}
              error={taken && mapping.nameTaken}
              maxLength={255}
              spellCheck={false}
              data-autofocus
              value={typed.name}
              onChange={(event) => setTyped({ ...typed, name: event.currentTarget.value })}
            />
          )}
          {!optionsOnly && (!isQuery || initial.filter !== undefined) && (
            <TextInput
              label={mapping.filter}
              description={filterNote}
              placeholder="temperature > 30"
              spellCheck={false}
              value={typed.filter ?? ''}
              onChange={(event) => setTyped({ ...typed, filter: event.currentTarget.value })}
            />
          )}
          <TableOptionsForm
            fields={fields.filter(({ input }) => input !== 'record').map((field) => ({ ...field, advanced: false }))}
            options={options}
            inherited={(!forAll && place.options) || {}}
            faulty={faulty}
            columns={2}
            onChange={setOptions}
          />
          {!forAll && (columns.length > 0 || entries.length > 0) && (
            <ResultColumns
              title={fields.find(({ input }) => input === 'record')!.label[locale]}
              columns={columns}
              overrides={overrides}
              onChange={setOverrides}
            />
          )}
        </Stack>
        <Stack gap={10} flex={1} miw={0}>
          {isQuery && (
            <Textarea
              label={mapping.sql}
              description={queryNote}
              className="code-input"
              rows={3}
              spellCheck={false}
              placeholder="SELECT …"
              value={typed.query}
              onChange={(event) => setTyped({ ...typed, query: event.currentTarget.value })}
            />
          )}
          <Box className={`${layout.card} ${layout.column}`}>
            {waits ? (
              <Empty icon={IconChartLine} title={isQuery ? t.needsQuery : reading.needsPath} />
            ) : (
              <PreviewTable
                place={forAll ? { ...place, options: settled.options } : place}
                table={forAll ? initial : { ...subject, ...settled }}
              />
            )}
          </Box>
        </Stack>
      </Group>
    </FormDialog>
  )
}
