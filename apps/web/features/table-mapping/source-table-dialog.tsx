import { Box, Button, Group, NumberInput, Select, Textarea, TextInput } from '@mantine/core'
import type { SourceTable } from '@penstock/core'
import { IconEye } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useTableSchema, type Place } from '@/data/catalog.ts'
import { PreviewTable } from '@/features/catalog/preview-table.tsx'
import type { Plan } from '@/features/route/planned-route.tsx'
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
  readonly plan: Plan
  /** The table or query to edit; a new query is made without it. */
  readonly saved?: SourceTable
  readonly onApply: (table: SourceTable) => void
  readonly onClose: () => void
}

/** How one table is read: its query if it has one, its row filter and its split. */
export function SourceTableDialog({ plan, saved, onApply, onClose }: SourceTableDialogProps): ReactNode {
  const t = useMessages(tableMappingMessages)
  const [typed, setTyped] = useState<SourceTable>(saved ?? { name: '', query: '' })
  const [previewed, setPreviewed] = useState<SourceTable>()
  const isQuery = typed.query !== undefined
  const table: SourceTable = {
    ...typed,
    name: isQuery ? typed.name.trim() : typed.name,
    query: typed.query?.trim(),
    filter: typed.filter?.trim() || undefined,
  }
  const taken = table.name !== saved?.name && plan.tables.some(({ name }) => name === table.name)
  const preview = (
    <Button
      variant="default"
      leftSection={<IconEye size={15} />}
      disabled={table.query === ''}
      onClick={() => setPreviewed({ ...table, name: table.name || 'query' })}
    >
      {t.preview}
    </Button>
  )
  return (
    <FormDialog
      title={saved ? (isQuery ? t.editQuery : t.optionsOf)(saved.name) : t.addQuery}
      width={760}
      canSubmit={table.name !== '' && table.query !== '' && !taken}
      aside={preview}
      onSubmit={() => onApply(table)}
      onClose={onClose}
    >
      {isQuery && (
        <>
          <TextInput
            label={t.queryName}
            description={t.queryNameHelp}
            error={taken && t.nameTaken}
            maxLength={255}
            data-autofocus
            value={typed.name}
            onChange={(event) => setTyped({ ...typed, name: event.currentTarget.value })}
          />
          <Textarea
            label={t.sql}
            className="code-input"
            rows={5}
            resize="vertical"
            spellCheck={false}
            placeholder="SELECT …"
            value={typed.query}
            onChange={(event) => setTyped({ ...typed, query: event.currentTarget.value })}
          />
        </>
      )}
      {saved && (
        <>
          <Textarea
            label={t.filter}
            description={t.filterHelp}
            className="code-input"
            rows={2}
            resize="vertical"
            spellCheck={false}
            placeholder="amount > 0"
            data-autofocus
            value={typed.filter ?? ''}
            onChange={(event) => setTyped({ ...typed, filter: event.currentTarget.value })}
          />
          <SplitInputs place={plan.source} saved={saved} table={typed} onChange={setTyped} />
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
