import { Stack, Text } from '@mantine/core'
import type { Preview, SourceTable } from '@penstock/core'
import { IconTable } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { PREVIEW_ROWS, usePreview, type Place } from '@/data/catalog.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { CellValue } from './cell-value.tsx'
import { catalogMessages } from './messages.ts'

const NUMBER_KINDS = new Set(['int', 'float', 'decimal', 'numeric'])
const CHARACTER_WIDTH = 8.5

function previewColumns({ columns, rows }: Preview): Column<Preview['rows'][number]>[] {
  return columns.map(({ name, nativeType, type }, place) => {
    const longest = Math.max(name.length, ...rows.map((row) => row[place]?.length ?? 0))
    return {
      title: name,
      heading: (
        <Stack gap={0} miw={0} ta={NUMBER_KINDS.has(type.kind) ? 'right' : undefined} c="var(--mantine-color-text)">
          <Clipped>{name}</Clipped>
          <Text size="11px" lh={1.3} c="dimmed" title={nativeType} truncate>
            {nativeType}
          </Text>
        </Stack>
      ),
      width: Math.min(300, Math.max(84, Math.ceil(longest * CHARACTER_WIDTH))),
      align: NUMBER_KINDS.has(type.kind) ? 'end' : undefined,
      cell: (row) => <CellValue value={row[place] ?? null} />,
    }
  })
}

export function PreviewTable({ place, table }: { place: Place; table: SourceTable }): ReactNode {
  const t = useMessages(catalogMessages)
  return (
    <Loaded query={usePreview(place, table)}>
      {(preview) =>
        preview.rows.length === 0 ? (
          <Empty icon={IconTable} title={t.noRows} />
        ) : (
          <>
            <DataTable
              label={t.preview}
              rows={preview.rows}
              columns={previewColumns(preview)}
              rowHeight={30}
              headHeight={44}
            />
            <Text size="xs" c="dimmed" px="md" py={6} style={{ borderTop: '1px solid var(--line)' }}>
              {(preview.rows.length < PREVIEW_ROWS ? t.allRows : t.firstRows)(preview.rows.length)}
            </Text>
          </>
        )
      }
    </Loaded>
  )
}
