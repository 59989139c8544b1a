import { Switch, Text } from '@mantine/core'
import { listNames } from '@penstock/core'
import { describeCron, parseCron } from '@penstock/core/schedule'
import type { Schedule, ScheduledJob } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { api, browserTimeZone } from '@/data/api.ts'
import { statusMessages } from '@/features/runs/messages.ts'
import { StatusIcon } from '@/features/runs/status.tsx'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Tag } from '@/ui/tag.tsx'
import { useNow } from '@/ui/time-ago.tsx'
import { schedulerMessages } from './messages.ts'
import { noteSchedule } from './schedule-queries.ts'
import classes from './scheduler.module.css'
import { formatInZone, formatUntil } from './time-words.ts'

const LATE_MILLISECONDS = 60_000
const NOTHING = <Text c="dimmed">–</Text>

export function ScheduleSwitch({ job, labelled }: { job: ScheduledJob; labelled?: boolean }): ReactNode {
  const t = useMessages(schedulerMessages)
  const queries = useQueryClient()
  const flip = useMutation({
    scope: { id: job.jobId },
    mutationFn: (enabled: boolean) => api.switchSchedule({ params: { id: job.jobId }, body: { enabled } }),
    onSuccess: (changed) => noteSchedule(queries, changed),
  })
  if (!job.schedule) return null
  const checked = flip.isPending ? flip.variables : job.schedule.enabled
  return (
    <Switch
      className={classes.raised}
      flex="none"
      aria-label={t.switchOf(job.jobName)}
      label={labelled && (checked ? t.on : t.off)}
      checked={checked}
      onChange={(event) => flip.mutate(event.currentTarget.checked)}
    />
  )
}

export function ScheduleWords({
  schedule,
  nameOf,
}: {
  schedule: Schedule | null
  nameOf: (id: string) => string
}): ReactNode {
  const t = useMessages(schedulerMessages)
  const { locale } = useLocale()
  if (!schedule) return <Text c="dimmed">{t.unscheduled}</Text>
  const { cron, timeZone, after } = schedule
  const upstream = after.length > 0 ? t.afterJobs(listNames(after.map(nameOf))) : undefined
  if (cron === null) return <Clipped>{upstream}</Clipped>
  return (
    <span className={classes.lines}>
      <Clipped>{describeCron(parseCron(cron))[locale]}</Clipped>
      <Clipped dimmed>{[upstream, timeZone, cron].filter(Boolean).join(' · ')}</Clipped>
    </span>
  )
}

/** Oldest first, as time runs. */
export function LastResults({ job: { lastRuns, schedule } }: { job: ScheduledJob }): ReactNode {
  const statuses = useMessages(statusMessages)
  if (lastRuns.length === 0) return NOTHING
  const zone = schedule?.timeZone ?? browserTimeZone()
  return (
    <span className={classes.raised}>
      {lastRuns.toReversed().map(({ id, status, time }, index) => {
        const label = `${statuses[status]} · ${formatInZone(time, zone)}`
        // Tab stops at the newest alone, or it would take ten presses to pass a row.
        const tabIndex = index === lastRuns.length - 1 ? undefined : -1
        return (
          <Link key={id} href={`/runs/${id}`} prefetch={false} aria-label={label} title={label} tabIndex={tabIndex}>
            <StatusIcon status={status} />
          </Link>
        )
      })}
    </span>
  )
}

function Countdown({ time, zone }: { time: number; zone: string }): ReactNode {
  const t = useMessages(schedulerMessages)
  const { locale } = useLocale()
  const now = useNow(1_000)
  return (
    <span className={classes.lines}>
      {now - time > LATE_MILLISECONDS ? <Tag tone="warn">{t.late}</Tag> : formatUntil(time, now, locale)}
      <Clipped dimmed>{formatInZone(time, zone)}</Clipped>
    </span>
  )
}

export function NextFiring({ schedule }: { schedule: Schedule | null }): ReactNode {
  const t = useMessages(schedulerMessages)
  if (!schedule?.enabled) return NOTHING
  if (schedule.nextAt) return <Countdown time={Date.parse(schedule.nextAt)} zone={schedule.timeZone} />
  return <Text c="dimmed">{schedule.cron === null ? t.withUpstream : t.ended}</Text>
}
