import { Box, Checkbox, NumberInput, SimpleGrid, Text } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { MAX_BACKFILL_PARALLELISM, type BackfillPlan, type ScheduledJob } from '@penstock/studio/contract'
import { skipToken, useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import { useMemo, useState, type ReactNode } from 'react'
import { api, browserTimeZone } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { parameterMessages } from '@/features/parameters/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { ChoiceSelect } from '@/ui/choice-select.tsx'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { FormDialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { WHOLE_NUMBER } from '@/ui/number-inputs.ts'
import { instantOf, wallClockOf } from '@/ui/wall-clock.ts'
import { backfillMessages, scheduleFormMessages, schedulerMessages } from './messages.ts'
import { useJobZone } from './schedule-queries.ts'
import { formatInZone } from './time-words.ts'
import { WallClockInput } from './wall-clock-input.tsx'

const ORDERS = ['oldest-first', 'newest-first'] as const
const DAY = 86_400_000

function PlannedRuns({ plan: { jobs }, zone }: { plan: BackfillPlan; zone: string }): ReactNode {
  const t = useMessages(backfillMessages)
  const words = useMessages(schedulerMessages)
  const rows = jobs.flatMap(({ jobName, version, runs }) => runs.map((run) => ({ ...run, jobName, version })))
  const columns: Column<(typeof rows)[number]>[] = [
    { title: words.job, width: '1fr', cell: ({ jobName }) => <Clipped>{jobName}</Clipped> },
    { title: words.version, width: 48, cell: ({ version }) => `v${version}` },
    { title: t.firing, width: 140, cell: ({ time }) => formatInZone(time, zone) },
  ]
  if (rows.some(({ reload }) => reload)) {
    columns.push({
      title: t.reloads,
      width: 290,
      cell: ({ reload }) => reload && `${formatInZone(reload.from, zone)} – ${formatInZone(reload.through, zone)}`,
    })
  }
  return <DataTable label={t.preview} rows={rows} columns={columns} rowHeight={28} />
}

interface BackfillDialogProps {
  readonly job: ScheduledJob
  readonly onStarted: () => void
  readonly onClose: () => void
}

function BackfillForm({ job, zone, onStarted, onClose }: BackfillDialogProps & { zone: string }): ReactNode {
  const t = useMessages(backfillMessages)
  const { inZone } = useMessages(scheduleFormMessages)
  const { badTime } = useMessages(parameterMessages)
  const queries = useQueryClient()
  const params = { id: job.jobId }
  const [yesterday] = useState(() => wallClockOf(Date.now() - DAY, zone).slice(0, 10))
  const [from, setFrom] = useState(`${yesterday}T00:00:00`)
  const [to, setTo] = useState(`${yesterday}T23:59:59`)
  const [parallelism, setParallelism] = useState<number | string>(1)
  const [order, setOrder] = useState<(typeof ORDERS)[number]>('oldest-first')
  const [withDependents, setWithDependents] = useState(false)
  // The input stops at seconds, and all of the last one is meant.
  const [start, end] = [instantOf(from, zone), instantOf(to, zone) + 999]
  const range = useMemo(
    () =>
      Number.isNaN(start + end)
        ? undefined
        : { from: new Date(start).toISOString(), to: new Date(end).toISOString(), order, withDependents },
    [start, end, order, withDependents],
  )
  const [asked] = useDebouncedValue(range, 300)
  const plan = useQuery({
    queryKey: ['backfill-plan', job.jobId, asked],
    queryFn: asked ? () => api.planBackfill({ params, body: asked }) : skipToken,
    gcTime: 0,
  })
  const begin = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.startBackfill({ params, body: { ...asked!, parallelism: Number(parallelism) || 1 } }),
    onSuccess: async () => {
      await Promise.all(['backfills', 'runs'].map((key) => queries.invalidateQueries({ queryKey: [key] })))
      onClose()
      onStarted()
    },
  })
  // What starts is always what the preview shows.
  const runs = asked === range ? plan.data?.jobs.flatMap((planned) => planned.runs) : undefined
  return (
    <FormDialog
      title={t.title(job.jobName)}
      width={760}
      submitLabel={runs ? t.start(runs.length) : t.backfill}
      canSubmit={runs !== undefined}
      request={begin}
      aside={
        runs?.some(({ reload }) => reload) && (
          <Text size="xs" c="dimmed">
            {t.reloadHelp}
          </Text>
        )
      }
      onSubmit={() => begin.mutate()}
      onClose={onClose}
    >
      <Text c="dimmed">
        {t.help} {inZone(zone)}
      </Text>
      <SimpleGrid cols={2} spacing="sm">
        <WallClockInput label={t.from} error={from && Number.isNaN(start) && badTime} value={from} onChange={setFrom} />
        <WallClockInput label={t.to} error={to && Number.isNaN(end) && badTime} value={to} onChange={setTo} />
        <NumberInput
          {...WHOLE_NUMBER}
          label={t.parallelism}
          description={t.parallelismHelp}
          placeholder="1"
          min={1}
          max={MAX_BACKFILL_PARALLELISM}
          value={parallelism}
          onChange={setParallelism}
        />
        <ChoiceSelect label={t.order} choices={ORDERS} nameOf={(name) => t[name]} value={order} onChange={setOrder} />
      </SimpleGrid>
      <Checkbox
        label={t.withDependents}
        checked={withDependents}
        onChange={(event) => setWithDependents(event.currentTarget.checked)}
      />
      <Box className={layout.card} display="flex" h={200}>
        {range ? (
          <Loaded query={plan}>{(planned) => <PlannedRuns plan={planned} zone={zone} />}</Loaded>
        ) : (
          <Text c="dimmed" m="auto">
            {t.chooseRange}
          </Text>
        )}
      </Box>
    </FormDialog>
  )
}

export function BackfillDialog(props: BackfillDialogProps): ReactNode {
  const jobZone = useJobZone(props.job)
  const zone = props.job.schedule?.timeZone ?? jobZone.data ?? (jobZone.isError ? browserTimeZone() : undefined)
  return zone && <BackfillForm {...props} zone={zone} />
}
