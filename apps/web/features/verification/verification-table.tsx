import { Anchor, Button, Text } from '@mantine/core'
import { formatCount, type TableReport } from '@penstock/core'
import { isActive, type RunProgress } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import { useRunDocument } from '@/features/runs/run-queries.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { Status } from '@/features/runs/status.tsx'
import { useTargetName } from '@/features/runs/use-target-name.ts'
import { TableName } from '@/features/shards/table-name.tsx'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import { verificationMessages } from './messages.ts'
import { RepairDialog } from './repair-dialog.tsx'
import { SamplesDialog } from './samples-dialog.tsx'
import { canRepair, differs, samplesOf } from './verified-tables.ts'

const FAULTS = ['missing', 'different', 'extra', 'unfit'] as const
const NOT_FAULTS = ['history', 'pending'] as const

/** How each table and shard compared, those that differ first. */
export function VerificationTable({ run, starter }: { run: RunProgress; starter: RunStarter }): ReactNode {
  const t = useMessages(verificationMessages)
  const { locale } = useLocale()
  const targetName = useTargetName(useRunDocument(run.id).data)
  const [opened, setOpened] = useState<TableReport>()
  const [repairing, setRepairing] = useState<TableReport>()

  function outcome(table: TableReport): ReactNode {
    if (!table.verification) return <Status status={table.status} />
    if (differs(table)) return <Tag tone="warn">{t.differs}</Tag>
    const { repaired, deleted } = table.verification
    return <Tag tone="good">{repaired + deleted > 0 ? t.repaired : t.equal}</Tag>
  }
  function samples(table: TableReport): ReactNode {
    const found = samplesOf(table)
    if (!table.verification) return <Clipped dimmed>{table.error?.message[locale]}</Clipped>
    if (found.length === 0) return table.verification.unfit > 0 && <Clipped dimmed>{t.seeRejected}</Clipped>
    return (
      <Anchor
        component="button"
        type="button"
        fz="sm"
        truncate
        title={t.samplesOf(table.shard ?? table.name)}
        onClick={() => setOpened(table)}
      >
        {[...new Set(found.map(({ key }) => key || t.noKey))].join('; ')}
      </Anchor>
    )
  }
  const counted = (kind: (typeof FAULTS | typeof NOT_FAULTS)[number], isFault: boolean): Column<TableReport> => ({
    title: t[kind],
    heading: <span title={t[`${kind}Help`]}>{t[kind]}</span>,
    width: 58,
    align: 'end',
    cell: ({ verification }) => {
      const stands = isFault && Boolean(verification?.[kind])
      return (
        <Text c={stands ? 'var(--warn)' : 'dimmed'} fw={stands ? 600 : undefined}>
          {verification ? formatCount(verification[kind]) : '–'}
        </Text>
      )
    },
  })
  const columns: Column<TableReport>[] = [
    {
      title: t.table,
      width: '1fr',
      cell: (table) => <TableName name={targetName?.(table) ?? table.name} shard={table.shard} />,
    },
    { title: t.outcome, width: 88, cell: outcome },
    { title: t.samples, width: '1fr', cell: samples },
    ...FAULTS.map((kind) => counted(kind, true)),
    ...NOT_FAULTS.map((kind) => counted(kind, false)),
  ]

  if (run.tables.length === 0)
    return (
      <Text c="dimmed" p="md">
        {isActive(run.status) ? t.waiting : t.nothingCompared}
      </Text>
    )
  const rows = run.tables.toSorted((one, other) => Number(differs(other)) - Number(differs(one)))
  return (
    <>
      <DataTable label={t.result} rows={rows} columns={columns} keyOf={({ index }) => index} />
      {rows.some(({ verification }) => NOT_FAULTS.some((kind) => verification?.[kind])) && (
        <div className={layout.footer}>
          <Clipped dimmed>{t.notFaults}</Clipped>
        </div>
      )}
      {opened?.verification && (
        <SamplesDialog
          table={opened.shard ?? targetName?.(opened) ?? opened.name}
          samples={samplesOf(opened)}
          onClose={() => setOpened(undefined)}
          action={
            canRepair(opened) && (
              <Button
                disabled={starter.busy}
                onClick={() => {
                  setOpened(undefined)
                  setRepairing(opened)
                }}
              >
                {t.repairTable}
              </Button>
            )
          }
        />
      )}
      {repairing && (
        <RepairDialog
          runId={run.id}
          tables={rows.filter(({ name, sink }) => name === repairing.name && sink === repairing.sink)}
          starter={starter}
          onClose={() => setRepairing(undefined)}
        />
      )}
    </>
  )
}
