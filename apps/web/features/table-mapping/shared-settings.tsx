import { Anchor, Box, Text } from '@mantine/core'
import { optionFields, type Route } from '@penstock/core'
import type { ReactNode } from 'react'
import { readingMessages } from '@/features/reading/messages.ts'
import type { Plan } from '@/features/route/planned-route.tsx'
import { storageMessages } from '@/features/storage/messages.ts'
import { StorageSummary } from '@/features/storage/storage-summary.tsx'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import type { OpenDialog } from './table-dialog.tsx'

interface SharedSettingsProps {
  readonly plan: Partial<Plan> & Pick<Plan, 'tables'>
  readonly route: Route
  readonly onOpen: (dialog: OpenDialog) => void
}

/** How all tables are read and kept, where an end of the route has options for that. */
export function SharedSettings({ plan, route: { source, sink }, onOpen }: SharedSettingsProps): ReactNode {
  const reading = useMessages(readingMessages)
  const storage = useMessages(storageMessages)
  const { locale } = useLocale()
  const table = plan.tables.find(({ missing }) => !missing) ?? plan.tables[0]
  const [from, into] = [plan.source?.manifest.source, plan.target?.manifest.sink]
  const readFields = from?.definesTables && !source.options ? [] : optionFields(from ?? {})
  // Messages that people read have a form of their own.
  const stores = into?.options && !into.messages?.show && plan.target?.manifest
  const storesTitle = into?.messages ? storage.sending : storage.storageOfAll
  const isSeries = plan.source?.manifest.seriesModel !== undefined
  if (!table || (readFields.length === 0 && !stores)) return null
  const overridden = readFields.filter(({ name }) => source.options?.[name] !== undefined)
  const caption = (text: string, ml?: string): ReactNode => (
    <Text size="xs" c="dimmed" flex="none" ml={ml} aria-hidden>
      {text}
    </Text>
  )
  return (
    <Box className={layout.bar} mih={32}>
      {readFields.length > 0 && (
        <>
          {caption(reading.settingsOfAll)}
          <Anchor
            component="button"
            type="button"
            fz="xs"
            truncate
            aria-label={reading.settingsOfAll}
            onClick={() => onOpen({ kind: isSeries ? 'series' : 'reading', table: table.reading, forAll: true })}
          >
            {overridden.map(({ label }) => label[locale]).join(' · ') ||
              (plan.source?.manifest.sql ? storage.standard : reading.inferred)}
          </Anchor>
        </>
      )}
      {stores && (
        <>
          {caption(storesTitle, readFields.length > 0 ? 'lg' : undefined)}
          <StorageSummary
            label={storesTitle}
            manifest={stores}
            options={sink.options}
            keys={sink.partitions?.map(({ name }) => name)}
            onEdit={() => onOpen({ kind: 'storage', table, forAll: true })}
          />
        </>
      )}
    </Box>
  )
}
