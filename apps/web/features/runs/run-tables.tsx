import { Progress, Text } from '@mantine/core'
import { formatCount, type TableReport } from '@penstock/core'
import { isActive, type RunProgress } from '@penstock/studio/contract'
import { IconInfoCircle } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { TableName } from '@/features/shards/table-name.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { formatDuration } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Dialog } from '@/ui/dialog.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import { ProblemNotice } from '@/ui/notice.tsx'
import { runMessages } from './messages.ts'
import { useRunDocument } from './run-queries.ts'
import { shownStatus, Status } from './status.tsx'
import { useTargetName } from './use-target-name.ts'

/** Estimates can be too low, so only a commit fills the bar. */
function percentDone({ status, read, estimatedRows }: TableReport): number {
  if (status === 'done' || status === 'skipped') return 100
  if (status === 'committing') return 97
  return estimatedRows ? Math.min(95, (100 * read) / estimatedRows) : 0
}

export function RunTables({ run, failedOnly }: { run: RunProgress; failedOnly: boolean }): ReactNode {
  const t = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const targetName = useTargetName(useRunDocument(run.id).data)
  const [explained, setExplained] = useState<TableReport>()

  function progress(table: TableReport): ReactNode {
    if (table.error && table.status === 'failed') {
      return (
        <>
          <Clipped dimmed>{table.error.message[locale]}</Clipped>
          <IconButton icon={IconInfoCircle} label={t.showError(table.name)} onClick={() => setExplained(table)} />
        </>
      )
    }
    if (table.status === 'done' && table.zeroDates > 0) return <Clipped dimmed>{t.zeroDates(table.zeroDates)}</Clipped>
    const idle = table.status === 'stopped' || table.status === 'skipped'
    return (
      <Progress
        flex={1}
        size={4}
        aria-label={t.progress}
        value={percentDone(table)}
        color={idle ? 'gray.5' : undefined}
      />
    )
  }

  const lossColumns = (['skipped', 'merged'] as const)
    .filter((loss) => run.tables.some((table) => table[loss]))
    .map((loss): Column<TableReport> => ({
      title: t[loss],
      heading: <span title={t[`${loss}Help`]}>{t[loss]}</span>,
      width: 60,
      align: 'end',
      cell: (table) => formatCount(table[loss] ?? 0),
    }))
  const columns: Column<TableReport>[] = [
    { title: t.sourceTable, width: '2fr', cell: ({ name, shard }) => <TableName name={name} shard={shard} /> },
    { title: t.targetTable, width: '2fr', cell: (table) => <Clipped>{targetName?.(table) ?? table.target}</Clipped> },
    { title: common.status, width: 136, cell: (table) => <Status status={shownStatus(table)} /> },
    { title: t.progress, width: '3fr', cell: progress },
    { title: t.rowsRead, width: 88, align: 'end', cell: ({ read }) => formatCount(read) },
    { title: t.rowsWritten, width: 88, align: 'end', cell: ({ written }) => formatCount(written) },
    { title: t.rejected, width: 60, align: 'end', cell: ({ rejected }) => formatCount(rejected) },
    ...lossColumns,
    {
      title: t.duration,
      width: 80,
      align: 'end',
      cell: ({ seconds }) => (seconds > 0 ? formatDuration(seconds, locale) : '–'),
    },
  ]

  if (run.tables.length === 0)
    return (
      <Text c="dimmed" p="md">
        {isActive(run.status) ? t.planning : t.noTables}
      </Text>
    )
  const rows = failedOnly ? run.tables.filter(({ status }) => status === 'failed') : run.tables
  if (rows.length === 0)
    return (
      <Text c="dimmed" p="md">
        {common.noMatch}
      </Text>
    )
  return (
    <>
      <DataTable
        label={t.progress}
        rows={rows}
        columns={columns}
        keyOf={({ index }) => index}
        rowHeight={run.tables.some(({ shard }) => shard) ? 38 : 32}
      />
      {explained?.error && (
        <Dialog title={t.showError(explained.name)} width={600} onClose={() => setExplained(undefined)}>
          <ProblemNotice problem={explained.error} />
        </Dialog>
      )}
    </>
  )
}
