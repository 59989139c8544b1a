import { Box, Group, Stack, Text, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { optionFields, type SourceTable, type TableOptions, type TableSchema } from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'
import { IconFileSearch } from '@tabler/icons-react'
import type { UseQueryResult } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { useTableSchema, type Place } from '@/data/catalog.ts'
import { PreviewTable } from '@/features/catalog/preview-table.tsx'
import { InferredNotes } from '@/features/catalog/table-facts.tsx'
import { FillableInput } from '@/features/parameters/fillable-input.tsx'
import { freeName } from '@/features/route/route-edits.ts'
import { tableMappingMessages } from '@/features/table-mapping/messages.ts'
import { TableOptionsForm } from '@/features/table-options/table-options-form.tsx'
import { faultyTableOptions, keptOptions, shownFields, tidyOptions } from '@/features/table-options/table-options.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { ColumnTypes, type Types } from './column-types.tsx'
import { readingMessages } from './messages.ts'

const TYPING_PAUSE_MS = 400

/** `orders/2024-*.csv` suggests `orders`, and `sales.csv.gz` suggests `sales`. */
export function nameFromPath(path: string): string {
  const parts = path.split('/').filter(Boolean)
  const plain = parts.findLast((part) => !/[*?$[{=]/.test(part)) ?? parts.at(-1)?.split(/[*?$[{=]/)[0] ?? ''
  return parseFileName(plain)
    .stem.replace(/[-_.]+$/, '')
    .slice(0, 255)
}

interface ReadingPreviewProps {
  readonly place: Place
  readonly table: SourceTable
  readonly schema: UseQueryResult<TableSchema>
}

export function ReadingPreview({ place, table, schema }: ReadingPreviewProps): ReactNode {
  return (
    <Loaded query={schema}>
      {(described) => (
        <>
          {(described.unreadable ?? Boolean(described.notes?.length)) && (
            <Stack gap={6} p={8} flex="none" mah="45%" style={{ overflow: 'auto' }}>
              {described.unreadable && <ProblemNotice problem={described.unreadable} />}
              <InferredNotes table={described} />
            </Stack>
          )}
          {!described.unreadable && <PreviewTable place={place} table={table} />}
        </>
      )}
    </Loaded>
  )
}

interface ReadSettingsDialogProps {
  readonly place: Place
  /** A new table has no name yet. */
  readonly table: SourceTable
  /** The options being edited are the node's, and `table` only serves as the preview. */
  readonly forAll?: boolean
  readonly takenNames?: readonly string[]
  readonly onApply: (name: string, options: TableOptions | undefined) => void
  readonly onClose: () => void
}

/** How files are read: what was inferred, beside a preview that follows each override. */
export function ReadSettingsDialog({
  place,
  table,
  forAll,
  takenNames = [],
  onApply,
  onClose,
}: ReadSettingsDialogProps): ReactNode {
  const t = useMessages(readingMessages)
  const { nameTaken } = useMessages(tableMappingMessages)
  const { locale } = useLocale()
  const side = place.manifest.source ?? {}
  const isNew = table.name === ''
  const [options, setOptions] = useState((forAll ? place.options : table.options) ?? {})
  const [typedName, setTypedName] = useState(isNew ? undefined : table.name)
  const hasPath = !forAll && (isNew || table.options?.['path'] !== undefined)
  const pathField = optionFields(side).find(({ name }) => name === 'path')
  const path = typeof options['path'] === 'string' ? options['path'] : ''
  const name = hasPath ? (typedName ?? freeName(nameFromPath(path), takenNames)).trim() : table.name
  const taken = name !== table.name && takenNames.includes(name)
  const faulty = faultyTableOptions(side, tidyOptions(options))

  // The preview keeps to the last options that made sense.
  const [sound, setSound] = useState(options)
  if (faulty.length === 0 && sound !== options) setSound(options)
  const [settled] = useDebouncedValue(sound, TYPING_PAUSE_MS)
  const previewed = forAll
    ? { place: { ...place, options: tidyOptions(settled) }, table }
    : { place, table: { name: table.name || 'files', options: tidyOptions(settled) } }
  const waitsForPath = hasPath && settled['path'] === undefined
  const schema = useTableSchema(previewed.place, previewed.table, !waitsForPath)
  // The last answer stays while the next is on its way, so that the form does not jump.
  const [known, setKnown] = useState(schema.data)
  if (schema.data && schema.data !== known) setKnown(schema.data)

  const inherited: TableOptions = forAll ? {} : { format: known?.files?.format, ...place.options }
  const format = options['format'] ?? inherited['format']
  const fields = shownFields(side, format ?? known?.files?.format, options).filter((field) => field.name !== 'path')
  const typesField = fields.find(({ input }) => input === 'record')
  const titles = { all: t.settingsOfAll, new: t.addFilesTitle, one: t.settingsOf(table.name) }
  return (
    <FormDialog
      title={titles[forAll ? 'all' : isNew ? 'new' : 'one']}
      width={1200}
      canSubmit={faulty.length === 0 && name !== '' && !taken && !(hasPath && path === '')}
      aside={
        forAll && (
          <Text c="dimmed" truncate>
            {t.allHelp(table.name)}
          </Text>
        )
      }
      onSubmit={() => onApply(name, keptOptions(options, side, format))}
      onClose={onClose}
    >
      {hasPath && (
        <Group align="flex-start" gap="md" wrap="nowrap">
          <FillableInput
            flex={1}
            label={pathField?.label[locale]}
            placeholder="orders/2024-*.csv"
            maxLength={1_024}
            data-autofocus
            value={path}
            onChange={(typed) => setOptions({ ...options, path: typed || undefined })}
          />
          <TextInput
            w={300}
            label={t.tableName}
            error={taken && nameTaken}
            maxLength={255}
            spellCheck={false}
            value={typedName ?? name}
            onChange={(event) => setTypedName(event.currentTarget.value)}
          />
        </Group>
      )}
      <Group align="stretch" gap="md" wrap="nowrap" h={`min(640px, 86vh - ${hasPath ? 228 : 140}px)`}>
        <Stack gap={10} w={380} flex="none" pr={8} style={{ overflow: 'hidden auto' }}>
          <TableOptionsForm
            fields={fields}
            options={options}
            inherited={inherited}
            faulty={faulty}
            columns={2}
            onChange={setOptions}
          />
        </Stack>
        {typesField && !forAll && (
          <ColumnTypes
            columns={known?.columns ?? []}
            types={(options[typesField.name] ?? {}) as Types}
            onChange={(types) => setOptions({ ...options, [typesField.name]: types })}
          />
        )}
        <Box className={`${layout.card} ${layout.column}`}>
          {waitsForPath ? (
            <Empty icon={IconFileSearch} title={t.needsPath} />
          ) : (
            <ReadingPreview {...previewed} schema={schema} />
          )}
        </Box>
      </Group>
    </FormDialog>
  )
}
