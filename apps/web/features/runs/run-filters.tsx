import { Button, Group, Select, Text, TextInput } from '@mantine/core'
import { RUN_TRIGGERS } from '@penstock/studio/contract'
import { useQuery } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { JobSelect } from './job-select.tsx'
import { filterMessages, runMessages, triggerMessages } from './messages.ts'
import type { RunFilter } from './run-queries.ts'

const NAMES = ['job', 'backfill', 'trigger', 'group', 'from', 'to']

/** A year that is still being typed is no time yet. */
function instantOf(text: string | undefined): string | undefined {
  const time = new Date(text ?? '')
  return time.getTime() >= 0 && time.getUTCFullYear() < 2200 ? time.toISOString() : undefined
}

/** As the browser's clock shows it. The address holds the instant, so that it means the same to everyone. */
function wallClockOf(instant: string | undefined): string {
  return instant ? new Date(instant).toLocaleString('sv').slice(0, 16).replace(' ', 'T') : ''
}

export function filterIn(inUrl: (name: string) => string | undefined): RunFilter {
  return {
    jobId: inUrl('job') || undefined,
    backfillId: inUrl('backfill') || undefined,
    trigger: RUN_TRIGGERS.find((known) => known === inUrl('trigger')),
    workerGroup: inUrl('group') || undefined,
    from: instantOf(inUrl('from')),
    to: instantOf(inUrl('to')),
  }
}

function TimeFilter({ name, instant }: { name: 'from' | 'to'; instant: string | undefined }): ReactNode {
  const t = useMessages(filterMessages)
  const [, setInUrl] = useUrlState()
  const [typed, setTyped] = useState<string>()
  return (
    <Group component="label" gap={6} wrap="nowrap" flex="none">
      <Text size="xs" c="dimmed">
        {t[name]}
      </Text>
      <TextInput
        size="xs"
        type="datetime-local"
        w={184}
        value={typed ?? wallClockOf(instant)}
        onBlur={() => setTyped(undefined)}
        onChange={({ currentTarget: { value } }) => {
          setTyped(value)
          setInUrl({ [name]: instantOf(value) })
        }}
      />
    </Group>
  )
}

export function RunFilters({ filter }: { filter: RunFilter }): ReactNode {
  const t = useMessages(filterMessages)
  const { job } = useMessages(runMessages)
  const triggers = useMessages(triggerMessages)
  const [, setInUrl] = useUrlState()
  const groups = useQuery({ queryKey: ['runs', 'groups'], queryFn: () => api.listRunGroups() }).data ?? []
  const choice = (name: string, value: string | undefined): object => ({
    size: 'xs',
    clearable: true,
    value: value ?? null,
    onChange: (next: string | null) => setInUrl({ [name]: next ?? undefined }),
  })
  return (
    <div className={layout.bar}>
      <JobSelect aria-label={job} w={220} {...choice('job', filter.jobId)} />
      <Select
        aria-label={t.trigger}
        placeholder={t.anyTrigger}
        w={136}
        data={RUN_TRIGGERS.map((value) => ({ value, label: triggers[value] }))}
        {...choice('trigger', filter.trigger)}
      />
      <Select
        aria-label={t.group}
        placeholder={t.anyGroup}
        w={124}
        data={groups}
        {...choice('group', filter.workerGroup)}
      />
      <TimeFilter name="from" instant={filter.from} />
      <TimeFilter name="to" instant={filter.to} />
      {filter.backfillId && <Tag tone="accent">{t.oneBackfill}</Tag>}
      {Object.values(filter).some(Boolean) && (
        <Button
          variant="subtle"
          size="compact-sm"
          flex="none"
          onClick={() => setInUrl(Object.fromEntries(NAMES.map((name) => [name, undefined])))}
        >
          {t.clear}
        </Button>
      )}
    </div>
  )
}
