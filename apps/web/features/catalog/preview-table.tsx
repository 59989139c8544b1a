import { Box, Stack, Text } from '@mantine/core'
import type { Locale, Preview, SourceTable } from '@penstock/core'
import { IconAlertCircle, IconTable } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { PREVIEW_ROWS, usePreview, type Place } from '@/data/catalog.ts'
import { isNumber } from '@/features/series/chart-model.ts'
import { SeriesChart } from '@/features/series/series-chart.tsx'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { CellValue } from './cell-value.tsx'
import { catalogMessages } from './messages.ts'

type Row = Preview['rows'][number]

const CHARACTER_WIDTH = 8.5
const LONGEST_PATH = 13

function previewColumns({ columns, rows, series }: Preview): Column<Row>[] {
  return columns.map(({ name, nativeType, type }, place) => {
    const longest = Math.max(name.length, ...rows.map((row) => row[place]?.length ?? 0))
    // Paths differ at their ends, and the chart leaves little room for the values that follow them.
    const isPath = series?.device.includes(name) && longest > LONGEST_PATH
    const characters = isPath ? LONGEST_PATH : longest
    return {
      title: name,
      heading: (
        <Stack gap={0} miw={0} ta={isNumber(type) ? 'right' : undefined} c="var(--mantine-color-text)">
          <Clipped>{name}</Clipped>
          <Text size="11px" lh={1.3} c="dimmed" title={nativeType} truncate>
            {nativeType}
          </Text>
        </Stack>
      ),
      width: Math.min(300, Math.max(84, Math.ceil(characters * CHARACTER_WIDTH))),
      align: isNumber(type) ? 'end' : undefined,
      cell: (row) =>
        isPath && row[place] ? (
          <Text inherit truncate="start" title={row[place]}>
            <bdi>{row[place]}</bdi>
          </Text>
        ) : (
          <CellValue value={row[place] ?? null} />
        ),
    }
  })
}

/** The reasons of the first few rows that a run would reject. */
function UnreadableRows({ unreadable = [] }: Preview): ReactNode {
  const t = useMessages(catalogMessages)
  const { locale } = useLocale()
  if (unreadable.length === 0) return null
  return (
    <Box px="sm" py={8} flex="none" mah={104} fz="xs" style={{ overflow: 'auto', borderTop: '1px solid var(--line)' }}>
      <Notice tone="warn">
        <Text inherit fw={500}>
          {t.wouldReject(unreadable.length)}
        </Text>
        {unreadable.map(({ row, reason }) => (
          <div key={row}>{reason[locale]}</div>
        ))}
      </Notice>
    </Box>
  )
}

function markColumns({ rows, unreadable = [] }: Preview, title: string, locale: Locale): Column<Row>[] {
  const reasons = new Map(unreadable.map(({ row, reason }) => [rows[row], reason[locale]]))
  const cell = (row: Row): ReactNode =>
    reasons.has(row) && <IconAlertCircle size={15} color="var(--bad)" role="img" title={reasons.get(row)} />
  return reasons.size > 0 ? [{ title, heading: null, width: 16, cell }] : []
}

export function PreviewTable({ place, table }: { place: Place; table: SourceTable }): ReactNode {
  const t = useMessages(catalogMessages)
  const { locale } = useLocale()
  return (
    <Loaded query={usePreview(place, table)}>
      {(preview) =>
        preview.rows.length === 0 ? (
          <Empty icon={IconTable} title={t.noRows} />
        ) : (
          <>
            <div className={layout.row}>
              <div className={layout.column}>
                <DataTable
                  label={t.preview}
                  rows={preview.rows}
                  columns={[...markColumns(preview, t.rejected, locale), ...previewColumns(preview)]}
                  rowHeight={30}
                  headHeight={44}
                />
              </div>
              <SeriesChart preview={preview} />
            </div>
            <UnreadableRows {...preview} />
            <Text size="xs" c="dimmed" px="md" py={6} style={{ borderTop: '1px solid var(--line)' }}>
              {preview.devices
                ? t.firstOfDevices(preview.devices)
                : (preview.rows.length < PREVIEW_ROWS ? t.allRows : t.firstRows)(preview.rows.length)}
            </Text>
          </>
        )
      }
    </Loaded>
  )
}
