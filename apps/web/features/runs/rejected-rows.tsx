import { Box, Group, Stack, Text } from '@mantine/core'
import { formatCount, type RejectedRow } from '@penstock/core'
import type { Run } from '@penstock/studio/contract'
import { IconChevronLeft, IconChevronRight, IconListDetails } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { CellValue } from '@/features/catalog/cell-value.tsx'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Dialog } from '@/ui/dialog.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { runMessages } from './messages.ts'
import { REJECTED_PAGE, useRejectedRows } from './run-queries.ts'

function RowDialog({ row, onClose }: { row: RejectedRow; onClose: () => void }): ReactNode {
  const t = useMessages(runMessages)
  const { locale } = useLocale()
  return (
    <Dialog title={`${row.table} ${row.key}`} width={640} onClose={onClose}>
      <Stack gap="sm">
        <Notice tone="warn">{row.reason[locale]}</Notice>
        <Box className={`${layout.card} ${layout.column}`} mah={380} flex="none">
          <DataTable
            label={t.showRow}
            rows={Object.entries(row.values)}
            rowHeight={30}
            columns={[
              { title: t.column, width: '1fr', cell: ([name]) => <Clipped>{name}</Clipped> },
              { title: t.value, width: '2fr', cell: ([, value]) => <CellValue value={value} /> },
            ]}
          />
        </Box>
      </Stack>
    </Dialog>
  )
}

export function RejectedRows({ run }: { run: Run }): ReactNode {
  const t = useMessages(runMessages)
  const { locale } = useLocale()
  const [page, setPage] = useState(0)
  const [opened, setOpened] = useState<RejectedRow>()
  const columns: Column<RejectedRow>[] = [
    { title: t.sourceTable, width: '1fr', cell: ({ table }) => <Clipped>{table}</Clipped> },
    { title: t.key, width: '1fr', cell: ({ key }) => <Clipped>{key}</Clipped> },
    { title: t.column, width: '1fr', cell: ({ column }) => <Clipped>{column}</Clipped> },
    { title: t.reason, width: '4fr', cell: ({ reason }) => <Clipped>{reason[locale]}</Clipped> },
    {
      title: t.showRow,
      heading: null,
      width: 26,
      cell: (row) => <IconButton icon={IconListDetails} label={t.showRow} onClick={() => setOpened(row)} />,
    },
  ]
  const first = page * REJECTED_PAGE
  return (
    <Loaded query={useRejectedRows(run, page)}>
      {({ rows, total }) =>
        total === 0 ? (
          <Text c="dimmed" p="md">
            {run.rejectedRowsExpired && run.totals.rejected > 0 ? t.rejectedExpired : t.noRejected}
          </Text>
        ) : (
          <>
            <DataTable label={t.rejectedRows} rows={rows} columns={columns} rowHeight={32} />
            {total > REJECTED_PAGE && (
              <Group gap={4} justify="flex-end" px="md" py={2}>
                <Text
                  size="xs"
                  c="dimmed"
                >{`${formatCount(first + 1)}–${formatCount(first + rows.length)} / ${formatCount(total)}`}</Text>
                <IconButton
                  icon={IconChevronLeft}
                  label={t.previousPage}
                  disabled={page === 0}
                  onClick={() => setPage(page - 1)}
                />
                <IconButton
                  icon={IconChevronRight}
                  label={t.nextPage}
                  disabled={first + rows.length >= total}
                  onClick={() => setPage(page + 1)}
                />
              </Group>
            )}
            {opened && <RowDialog row={opened} onClose={() => setOpened(undefined)} />}
          </>
        )
      }
    </Loaded>
  )
}
