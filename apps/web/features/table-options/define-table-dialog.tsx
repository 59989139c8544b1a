import { Box, Button, Group, Stack, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { optionFields, tableOptions, type SourceTable } from '@penstock/core'
import { IconSend, IconTable } from '@tabler/icons-react'
import { hashKey } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { useTableSchema, type Place } from '@/data/catalog.ts'
import { readingMessages } from '@/features/reading/messages.ts'
import { nameFromPath, ReadingPreview } from '@/features/reading/read-settings-dialog.tsx'
import { freeName } from '@/features/route/route-edits.ts'
import { tableMappingMessages } from '@/features/table-mapping/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { tableOptionMessages } from './messages.ts'
import { TableOptionsForm } from './table-options-form.tsx'
import { faultyTableOptions, tidyOptions } from './table-options.ts'

const TYPING_PAUSE_MS = 600

interface LivePreviewProps {
  readonly place: Place
  /** Undefined while its settings make no sense. */
  readonly table: SourceTable | undefined
}

/** It keeps to the last table that made sense, once typing has paused. */
function LivePreview({ place, table }: LivePreviewProps): ReactNode {
  const t = useMessages(tableOptionMessages)
  const [sound, setSound] = useState(table)
  if (table && hashKey([table]) !== hashKey([sound])) setSound(table)
  const [settled] = useDebouncedValue(sound, TYPING_PAUSE_MS)
  const [allowed, setAllowed] = useState<SourceTable>()
  const asksFirst = place.manifest.source?.mayHaveEffect?.(tableOptions(place.options, sound?.options)) === true
  // The settled table may be one that was never allowed.
  const waits = place.manifest.source?.mayHaveEffect?.(tableOptions(place.options, settled?.options)) === true
  const shown = asksFirst ? (allowed === sound ? sound : undefined) : waits ? undefined : settled
  const schema = useTableSchema(place, shown ?? { name: '' }, Boolean(shown?.name))
  if (shown?.name) return <ReadingPreview place={place} table={shown} schema={schema} />
  if (!asksFirst || !sound?.name) return <Empty icon={IconTable} title={t.needsName} />
  return (
    <Empty icon={IconSend} title={t.asksFirst}>
      <Button variant="default" onClick={() => setAllowed(sound)}>
        {t.send}
      </Button>
    </Empty>
  )
}

interface DefineTableDialogProps {
  readonly place: Place
  /** A new table has no name yet. */
  readonly table: SourceTable
  readonly takenNames: readonly string[]
  readonly onApply: (table: SourceTable) => void
  readonly onClose: () => void
}

/** A table that is whatever its options say, beside the rows that they give. */
export function DefineTableDialog({ place, table, takenNames, onApply, onClose }: DefineTableDialogProps): ReactNode {
  const t = useMessages(tableOptionMessages)
  const { tableName } = useMessages(readingMessages)
  const { nameTaken } = useMessages(tableMappingMessages)
  const side = place.manifest.source
  const isNew = table.name === ''
  const [options, setOptions] = useState((isNew ? side?.definesTables : table.options) ?? {})
  const [typedName, setTypedName] = useState(isNew ? undefined : table.name)
  const suggested = typeof options['path'] === 'string' ? nameFromPath(options['path'].split('?')[0]!) : ''
  const name = (typedName ?? (suggested && freeName(suggested, takenNames))).trim()
  const taken = name !== table.name && takenNames.includes(name)
  const tidy = tidyOptions(options)
  const faulty = faultyTableOptions(side ?? {}, tidy)
  const fields = optionFields(side ?? {})
  // Rows of values need the width that the preview has.
  const wide = fields.filter(({ rowsOf }) => rowsOf).map((field) => field.name)
  const form = (shows: (name: string) => boolean): ReactNode => (
    <TableOptionsForm
      {...{ fields, shows, options, faulty }}
      inherited={place.options ?? {}}
      columns={2}
      onChange={setOptions}
    />
  )
  return (
    <FormDialog
      title={isNew ? t.define : t.edit(table.name)}
      width={1200}
      canSubmit={faulty.length === 0 && name !== '' && !taken}
      onSubmit={() => onApply({ ...table, name, options: tidy })}
      onClose={onClose}
    >
      <Group align="stretch" gap="md" wrap="nowrap" h="min(680px, 86vh - 140px)">
        <Stack gap={10} w={470} flex="none" pr={8} style={{ overflow: 'hidden auto' }}>
          <TextInput
            label={tableName}
            required
            error={taken && nameTaken}
            maxLength={255}
            spellCheck={false}
            data-autofocus
            value={typedName ?? name}
            onChange={(event) => setTypedName(event.currentTarget.value)}
          />
          {form((own) => !wide.includes(own))}
        </Stack>
        <Stack gap={10} flex={1} miw={0}>
          {wide.length > 0 && form((own) => wide.includes(own))}
          <Box className={`${layout.card} ${layout.column}`}>
            <LivePreview place={place} table={faulty.length === 0 ? { name, options: tidy } : undefined} />
          </Box>
        </Stack>
      </Group>
    </FormDialog>
  )
}
