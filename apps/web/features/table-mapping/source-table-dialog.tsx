import { Box, Button, Group, NumberInput, Select, Textarea, TextInput } from '@mantine/core'
import { optionFields, type SourceTable } from '@penstock/core'
import { IconEye } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useTables, useTableSchema, type Place } from '@/data/catalog.ts'
import { PreviewTable } from '@/features/catalog/preview-table.tsx'
import { useFilledNote } from '@/features/parameters/filled-text.tsx'
import type { SourcePlan } from '@/features/route/planned-route.tsx'
import { patternMatches } from '@/features/route/planned-tables.ts'
import { shardMessages } from '@/features/shards/messages.ts'
import { PatternInput } from '@/features/shards/pattern-input.tsx'
import { TableOptionsForm } from '@/features/table-options/table-options-form.tsx'
import { faultyTableOptions, tidyOptions } from '@/features/table-options/table-options.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { tableMappingMessages } from './messages.ts'

const MAX_SPLITS = 1_024

interface SplitInputsProps {
  readonly place: Place
  readonly saved: SourceTable
  readonly table: SourceTable
  readonly onChange: (table: SourceTable) => void
}

function SplitInputs({ place, saved, table, onChange }: SplitInputsProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const columns = useTableSchema(place, saved).data?.columns.map(({ name }) => name) ?? []
  return (
    <Group align="flex-start" gap="sm">
      {!place.manifest.source?.splitsItself && (
        <Select
          flex={1}
          label={t.splitColumn}
          description={t.splitHelp}
          placeholder={t.automatic}
          data={[...new Set([...columns, ...(table.splitColumn ? [table.splitColumn] : [])])]}
          value={table.splitColumn ?? null}
          onChange={(column) => onChange({ ...table, splitColumn: column ?? undefined })}
          searchable
          clearable
        />
      )}
      <NumberInput
        w={140}
        label={t.splits}
        placeholder={t.automatic}
        min={1}
        max={MAX_SPLITS}
        clampBehavior="strict"
        allowDecimal={false}
        allowNegative={false}
        value={table.splits ?? ''}
        onChange={(splits) => onChange({ ...table, splits: Number(splits) || undefined })}
      />
    </Group>
  )
}

interface SourceTableDialogProps {
  readonly plan: SourcePlan
  /** The table, query or pattern to edit. A new one has no name yet. */
  readonly initial: SourceTable
  readonly onApply: (table: SourceTable) => void
  readonly onClose: () => void
}

/** How one table is read: its query or pattern if it has one, its row filter, its split and its options. */
export function SourceTableDialog({ plan, initial, onApply, onClose }: SourceTableDialogProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const shardText = useMessages(shardMessages)
  const saved = initial.name === '' ? undefined : initial
  const [typed, setTyped] = useState(initial)
  const [previewed, setPreviewed] = useState<SourceTable>()
  const isQuery = typed.query !== undefined
  const isPattern = typed.pattern !== undefined
  const table: SourceTable = {
    ...typed,
    name: isQuery || isPattern ? typed.name.trim() : typed.name,
    query: typed.query?.trim(),
    pattern: typed.pattern?.trim(),
    filter: typed.filter?.trim() || undefined,
  }
  const taken = table.name !== saved?.name && plan.tables.some(({ name }) => name === table.name)
  const { sql, source: side = {} } = plan.source.manifest
  // A source without SQL is here only to be rid of a query or a filter.
  const fields = sql ? optionFields(side) : []
  const faulty = sql ? faultyTableOptions(side, table.options) : []
  const queryNote = useFilledNote(typed.query, sql)
  const filterNote = useFilledNote(typed.filter, sql)
  const listed = useTables(plan.source).data
  const matches = table.pattern ? patternMatches(table.pattern, listed) : []
  // A pattern's columns and rows are those of its first match.
  const described = isPattern ? matches[0] : saved
  const titles = isPattern
    ? { add: shardText.addPattern, edit: shardText.editPattern }
    : { add: t.addQuery, edit: isQuery ? t.editQuery : t.optionsOf }
  const preview = (
    <Button
      variant="default"
      leftSection={<IconEye size={15} />}
      disabled={table.query === '' || (isPattern && !described)}
      onClick={() => setPreviewed({ ...table, name: matches[0]?.name ?? (table.name || 'query') })}
    >
      {t.preview}
    </Button>
  )
  return (
    <FormDialog
      title={saved ? titles.edit(saved.name) : titles.add}
      width={760}
      canSubmit={table.name !== '' && table.query !== '' && table.pattern !== '' && !taken && faulty.length === 0}
      aside={preview}
      onSubmit={() => onApply(table)}
      onClose={onClose}
    >
      {(isQuery || isPattern) && (
        <TextInput
          label={t.queryName}
          description={isQuery ? t.queryNameHelp : shardText.mergedNameHelp}
          error={taken && t.nameTaken}
          maxLength={255}
          data-autofocus
          value={typed.name}
          onChange={(event) => setTyped({ ...typed, name: event.currentTarget.value })}
        />
      )}
      {typed.pattern !== undefined && (
        <PatternInput
          place={plan.source}
          pattern={typed.pattern}
          matches={matches}
          onChange={(pattern) => setTyped({ ...typed, pattern })}
        />
      )}
      {isQuery && (
        <Textarea
          label={t.sql}
          description={queryNote}
          className="code-input"
          rows={5}
          resize="vertical"
          spellCheck={false}
          placeholder="SELECT …"
          value={typed.query}
          onChange={(event) => setTyped({ ...typed, query: event.currentTarget.value })}
        />
      )}
      {saved && (
        <>
          <Textarea
            label={t.filter}
            description={filterNote ?? t.filterHelp}
            className="code-input"
            rows={2}
            resize="vertical"
            spellCheck={false}
            placeholder="amount > 0"
            data-autofocus
            value={typed.filter ?? ''}
            onChange={(event) => setTyped({ ...typed, filter: event.currentTarget.value })}
          />
          {described && <SplitInputs place={plan.source} saved={described} table={typed} onChange={setTyped} />}
          {fields.length > 0 && (
            <TableOptionsForm
              fields={fields}
              options={typed.options ?? {}}
              inherited={plan.source.options ?? {}}
              faulty={faulty}
              columns={2}
              onChange={(options) => setTyped({ ...typed, options: tidyOptions(options) })}
            />
          )}
        </>
      )}
      {previewed && (
        <Box className={`${layout.card} ${layout.column}`} h={220} flex="none">
          <PreviewTable place={plan.source} table={previewed} />
        </Box>
      )}
    </FormDialog>
  )
}
