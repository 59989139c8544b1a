import { Checkbox, Chip, Group, Select, Stack, Text, TextInput } from '@mantine/core'
import { ALERT_EVENTS, type AlertEvent } from '@penstock/core'
import { EVERY_DAY, type AlertChannel, type AlertRule, type Deadline } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import { api, browserTimeZone } from '@/data/api.ts'
import { JobSelect } from '@/features/runs/job-select.tsx'
import { runMessages } from '@/features/runs/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { LANGUAGE_TAGS } from '@/i18n/locale.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { TimeZoneSelect } from '@/ui/time-zone-select.tsx'
import { alertsMessages, eventHelp, eventMessages } from './messages.ts'
import { useAlertChange } from './use-alert-change.ts'

const USUAL_EVENTS: AlertEvent[] = ['failure', 'timeout', 'recovery', 'schema-change']

function DeadlineFields({ deadline, onChange }: { deadline: Deadline; onChange: (next: Deadline) => void }): ReactNode {
  const t = useMessages(alertsMessages)
  const dayName = new Intl.DateTimeFormat(LANGUAGE_TAGS[useLocale().locale], { weekday: 'short', timeZone: 'UTC' })
  return (
    <>
      <Group gap="sm" grow>
        <TextInput
          type="time"
          label={t.deadline}
          value={deadline.time}
          onChange={(event) => onChange({ ...deadline, time: event.currentTarget.value })}
        />
        <TimeZoneSelect
          label={t.timeZone}
          value={deadline.timeZone}
          onChange={(timeZone) => onChange({ ...deadline, timeZone })}
        />
      </Group>
      <Chip.Group
        multiple
        value={deadline.weekdays.map(String)}
        onChange={(days) => onChange({ ...deadline, weekdays: days.map(Number) })}
      >
        <Group role="group" aria-label={t.weekdays} gap={4}>
          {EVERY_DAY.map((day) => (
            <Chip key={day} size="xs" variant="light" value={String(day)}>
              {/* That year began on a Monday. */}
              {dayName.format(Date.UTC(2024, 0, day))}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
    </>
  )
}

interface RuleDialogProps {
  /** With no id, what a new one starts from. */
  readonly rule: Partial<AlertRule>
  readonly channels: readonly AlertChannel[]
  readonly onClose: () => void
}

export function RuleDialog({ rule, channels, onClose }: RuleDialogProps): ReactNode {
  const t = useMessages(alertsMessages)
  const [names, help] = [useMessages(eventMessages), useMessages(eventHelp)]
  const { job } = useMessages(runMessages)
  const common = useMessages(commonMessages)
  const [channelId, setChannelId] = useState(rule.channelId ?? channels[0]?.id ?? '')
  const [jobId, setJobId] = useState(rule.jobId ?? null)
  const [events, setEvents] = useState(rule.events ?? USUAL_EVENTS)
  const [deadline, setDeadline] = useState(
    rule.deadline ?? { time: '08:00', timeZone: browserTimeZone(), weekdays: EVERY_DAY },
  )
  const isTimed = events.includes('late')
  const save = useAlertChange(() => {
    const body = { channelId, jobId, events, deadline: isTimed ? deadline : null }
    return rule.id ? api.updateAlertRule({ params: { id: rule.id }, body }) : api.createAlertRule({ body })
  }, onClose)
  return (
    <FormDialog
      title={rule.id ? common.edit : t.newRule}
      width={560}
      submitLabel={common.save}
      canSubmit={events.length > 0 && (!isTimed || (deadline.time !== '' && deadline.weekdays.length > 0))}
      request={save}
      onClose={onClose}
      onSubmit={() => save.mutate()}
    >
      <Group gap="sm" grow>
        <JobSelect label={job} value={jobId} onChange={setJobId} />
        <Select
          label={t.channel}
          allowDeselect={false}
          data={channels.map(({ id, name }) => ({ value: id, label: name }))}
          value={channelId}
          onChange={(next) => setChannelId(next ?? channelId)}
        />
      </Group>
      <Checkbox.Group
        label={t.events}
        value={events}
        onChange={(chosen) => setEvents(ALERT_EVENTS.filter((event) => chosen.includes(event)))}
      >
        <Stack gap={10} mt={4}>
          {ALERT_EVENTS.map((event) => (
            <Checkbox key={event} value={event} label={names[event]} description={help[event]} />
          ))}
        </Stack>
      </Checkbox.Group>
      {isTimed && <DeadlineFields deadline={deadline} onChange={setDeadline} />}
      {isTimed && jobId === null && (
        <Text size="xs" c="dimmed">
          {t.allJobsLate}
        </Text>
      )}
    </FormDialog>
  )
}
