import { Box, Group, Text } from '@mantine/core'
import { isActive, type Run, type RunTask, type RunTimeline as Timeline } from '@penstock/studio/contract'
import type { CSSProperties, ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { formatClock, formatDuration } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { runMessages, timelineMessages } from './messages.ts'
import { useRunTimeline } from './run-queries.ts'
import classes from './run-timeline.module.css'
import { Status, StatusIcon } from './status.tsx'
import { lanesOf, ratesOf, type Lane, type Stretch } from './timeline-model.ts'

const WIDTHS = { name: 190, status: 104, worker: 130, duration: 76 }

function Chart({ attempts, tasks }: Timeline & { tasks: readonly RunTask[] }): ReactNode {
  const t = useMessages(timelineMessages)
  const { attempt, duration } = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const lanes = lanesOf(attempts, tasks, useNow(1_000), { attempt, split: t.split })
  const rates = ratesOf(attempts)
  const peak = Math.max(0, ...rates.map(({ rate }) => rate))
  const start = lanes.reduce((least, { from }) => Math.min(least, from), Infinity)
  const end = [...lanes, ...rates].reduce((most, { to }) => Math.max(most, to), start + 1)
  const percent = (milliseconds: number): string => `${(100 * milliseconds) / (end - start)}%`
  const placed = ({ from, to }: Stretch): CSSProperties => ({ left: percent(from - start), width: percent(to - from) })

  const columns: Column<Lane>[] = [
    {
      title: t.part,
      width: WIDTHS.name,
      cell: ({ name, depth }) => (
        <Group pl={depth * 14} fw={depth === 0 ? 600 : undefined} miw={0} wrap="nowrap">
          <Clipped>{name}</Clipped>
        </Group>
      ),
    },
    {
      title: common.status,
      width: WIDTHS.status,
      cell: ({ status }) =>
        status === 'lost' ? (
          <>
            <StatusIcon status="failed" />
            {t.lost}
          </>
        ) : (
          <Status status={status} />
        ),
    },
    {
      title: t.timeline,
      heading: (
        <Group justify="space-between" flex={1}>
          <span>{formatClock(start)}</span>
          <span>{formatClock(end)}</span>
        </Group>
      ),
      width: '1fr',
      cell: (lane) => (
        <Box className={classes.track} h={12} title={`${formatClock(lane.from)} – ${formatClock(lane.to)}`}>
          <div className={classes.bar} data-status={lane.status} data-depth={lane.depth} style={placed(lane)} />
        </Box>
      ),
    },
    {
      title: duration,
      width: WIDTHS.duration,
      align: 'end',
      cell: ({ from, to }) => formatDuration((to - from) / 1_000, locale),
    },
    { title: t.worker, width: WIDTHS.worker, cell: ({ worker }) => worker && <Clipped dimmed>{worker}</Clipped> },
  ]
  const gridTemplateColumns = columns.map(({ width }) => (typeof width === 'number' ? `${width}px` : width)).join(' ')
  return (
    <>
      <div className={classes.chart} style={{ gridTemplateColumns }}>
        <div style={{ gridColumn: 'span 2' }}>
          <Text fw={500}>{t.throughput}</Text>
          <Text size="xs" c="dimmed">
            {t.peak(peak)}
          </Text>
        </div>
        <div role="img" aria-label={`${t.throughput}: ${t.peak(peak)}`} className={classes.track}>
          {rates.map((step) => (
            <div
              key={step.from}
              className={classes.rate}
              title={t.rateAt(formatClock(step.to), step.rate)}
              style={{ ...placed(step), height: `${(100 * step.rate) / (peak || 1)}%` }}
            />
          ))}
        </div>
      </div>
      <div className={`${layout.column} ${classes.lanes}`}>
        <DataTable label={t.timeline} rows={lanes} columns={columns} keyOf={({ key }) => key} rowHeight={28} />
      </div>
    </>
  )
}

/** Throughput above a bar for each attempt, table and split, on one axis of time. */
export function RunTimeline({ run }: { run: Run }): ReactNode {
  const t = useMessages(timelineMessages)
  return (
    <Loaded query={useRunTimeline(run)}>
      {(timeline) =>
        timeline.attempts.length > 0 ? (
          <Chart {...timeline} />
        ) : (
          <Text c="dimmed" p="md">
            {isActive(run.status) ? t.none : t.notRecorded}
          </Text>
        )
      }
    </Loaded>
  )
}
