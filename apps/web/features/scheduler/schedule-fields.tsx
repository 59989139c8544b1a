import { SimpleGrid, Stack } from '@mantine/core'
import { MISSED_POLICIES, OVERLAP_POLICIES, type ScheduledJob } from '@penstock/studio/contract'
import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { parameterMessages } from '@/features/parameters/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { ChoiceSelect } from '@/ui/choice-select.tsx'
import { Section } from '@/ui/section.tsx'
import { TimeZoneSelect } from '@/ui/time-zone-select.tsx'
import { CronBuilder } from './cron-builder.tsx'
import { scheduleFormMessages, schedulerMessages } from './messages.ts'
import type { DraftFaults, ScheduleDraft } from './schedule-draft.ts'
import { UpstreamSection } from './upstream-section.tsx'
import { WallClockInput } from './wall-clock-input.tsx'

const LATEST = 0

interface ScheduleFieldsProps {
  readonly job: ScheduledJob
  readonly draft: ScheduleDraft
  readonly faults?: DraftFaults
  readonly change: (changes: Partial<ScheduleDraft>) => void
}

function VersionSelect({ job: { jobId: id, latestVersion }, draft, change }: ScheduleFieldsProps): ReactNode {
  const t = useMessages(scheduleFormMessages)
  const words = useMessages(schedulerMessages)
  const { data: versions = [] } = useQuery({
    queryKey: ['job', id, 'pinnable', latestVersion],
    queryFn: () => api.listVersions({ params: { id } }),
  })
  const notes = new Map(versions.map(({ number, note }) => [number, note]))
  const value = draft.version ?? LATEST
  return (
    <ChoiceSelect
      label={words.version}
      description={t.versionHelp}
      choices={[...new Set([LATEST, ...notes.keys(), value])]}
      nameOf={(number) =>
        number === LATEST
          ? words.latest(latestVersion)
          : [words.pinned(number), notes.get(number)?.slice(0, 60)].filter(Boolean).join(' · ')
      }
      value={value}
      onChange={(number) => change({ version: number === LATEST ? null : number })}
    />
  )
}

export function ScheduleFields(props: ScheduleFieldsProps): ReactNode {
  const { job, draft, faults, change } = props
  const t = useMessages(scheduleFormMessages)
  const errors = { badTime: useMessages(parameterMessages).badTime, backwards: t.backwards }
  return (
    <Stack gap={22}>
      <Section title={t.when}>
        <CronBuilder value={draft.cron} problem={faults?.cron} onChange={(cron) => change({ cron })} />
        <SimpleGrid cols={3} spacing="sm">
          <TimeZoneSelect label={t.timeZone} value={draft.timeZone} onChange={(timeZone) => change({ timeZone })} />
          <WallClockInput
            label={t.start}
            error={faults?.start && errors[faults.start]}
            value={draft.start}
            onChange={(start) => change({ start })}
          />
          <WallClockInput
            label={t.end}
            error={faults?.end && errors[faults.end]}
            value={draft.end}
            onChange={(end) => change({ end })}
          />
        </SimpleGrid>
      </Section>
      <Section title={t.how}>
        <SimpleGrid cols={3} spacing="sm">
          <VersionSelect {...props} />
          <ChoiceSelect
            label={t.overlap}
            choices={OVERLAP_POLICIES}
            nameOf={(policy) => t[policy]}
            value={draft.overlap}
            onChange={(overlap) => change({ overlap })}
          />
          {draft.cron !== null && (
            <ChoiceSelect
              label={t.missed}
              description={t.missedHelp}
              choices={MISSED_POLICIES}
              nameOf={(policy) => t[`${policy}Missed`]}
              value={draft.missed}
              onChange={(missed) => change({ missed })}
            />
          )}
        </SimpleGrid>
      </Section>
      <UpstreamSection
        jobId={job.jobId}
        after={draft.after}
        onChange={(after) => change({ after: after.toSorted() })}
      />
    </Stack>
  )
}
