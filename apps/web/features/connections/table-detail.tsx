import { Box, Button, SegmentedControl, Stack, Title } from '@mantine/core'
import type { TableOptions, TableSummary } from '@penstock/core'
import { IconAdjustmentsHorizontal } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useTableSchema, type Place } from '@/data/catalog.ts'
import { ColumnsTable } from '@/features/catalog/columns-table.tsx'
import { catalogMessages } from '@/features/catalog/messages.ts'
import { PreviewTable } from '@/features/catalog/preview-table.tsx'
import { InferredNotes, StorageFacts } from '@/features/catalog/table-facts.tsx'
import { readingMessages } from '@/features/reading/messages.ts'
import { ReadSettingsDialog } from '@/features/reading/read-settings-dialog.tsx'
import { SeriesSourceDialog } from '@/features/series/series-source-dialog.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'

/** A table's columns and first rows. Read settings tried here are kept nowhere. */
export function TableDetail({ place, table }: { place: Place; table: TableSummary }): ReactNode {
  const t = useMessages(catalogMessages)
  const { settings } = useMessages(readingMessages)
  const [inUrl, setInUrl] = useUrlState()
  const [options, setOptions] = useState<TableOptions>()
  const [editing, setEditing] = useState(false)
  const reading = { name: table.name, options }
  const described = useTableSchema(place, reading)
  const schema = described.data
  const tab = inUrl('tab') === 'preview' ? 'preview' : 'columns'
  const facts = [table.comment, table.estimatedRows ? t.aboutRows(table.estimatedRows) : undefined]
  function apply(changed: TableOptions | undefined): void {
    setOptions(changed)
    setEditing(false)
  }
  return (
    <>
      <div className={layout.bar}>
        <Title order={2} className={layout.truncate}>
          {table.name}
        </Title>
        <Clipped dimmed>{facts.filter(Boolean).join(' · ')}</Clipped>
        <Box flex={1} />
        {place.manifest.source?.options && (
          <Button
            variant={options ? 'light' : 'default'}
            leftSection={<IconAdjustmentsHorizontal size={15} />}
            onClick={() => setEditing(true)}
          >
            {settings}
          </Button>
        )}
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label={table.name}
          data={[
            { value: 'columns', label: t.columns },
            { value: 'preview', label: t.preview },
          ]}
          value={tab}
          onChange={(next) => setInUrl({ tab: next })}
        />
      </div>
      {schema && (schema.files ?? schema.unreadable) && (
        <Stack gap={8} px="md" py={8} flex="none" mah="40%" style={{ overflow: 'auto' }}>
          <StorageFacts table={schema} />
          {schema.unreadable && <ProblemNotice problem={schema.unreadable} />}
          <InferredNotes table={schema} />
        </Stack>
      )}
      {tab === 'columns' && schema?.columns.length !== 0 && <ColumnsTable place={place} reading={reading} />}
      {tab === 'preview' && (
        <Loaded query={described}>
          {({ unreadable }) => !unreadable && <PreviewTable place={place} table={reading} />}
        </Loaded>
      )}
      {editing && place.manifest.seriesModel && (
        <SeriesSourceDialog
          place={place}
          table={reading}
          optionsOnly
          onClose={() => setEditing(false)}
          onApply={(changed) => apply(changed.options)}
        />
      )}
      {editing && !place.manifest.seriesModel && (
        <ReadSettingsDialog
          place={place}
          table={reading}
          onClose={() => setEditing(false)}
          onApply={(_name, changed) => apply(changed)}
        />
      )}
    </>
  )
}
