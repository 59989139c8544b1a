import { Autocomplete, Text } from '@mantine/core'
import { WORKER_GROUP_NAME } from '@penstock/core'
import type { ReactNode } from 'react'
import { useWorkers } from '@/data/studio.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { useTyped } from '@/ui/use-typed.ts'
import { generalMessages } from './messages.ts'

const ANY_GROUP = 'default'

interface WorkerGroupInputProps {
  readonly value: string | undefined
  readonly onChange: (group: string | undefined) => void
}

/** Offers the groups that exist, and takes one whose workers have yet to start. */
export function WorkerGroupInput({ value = '', onChange }: WorkerGroupInputProps): ReactNode {
  const t = useMessages(generalMessages)
  const workers = useWorkers().data
  const isSound = (text: string): boolean => text === '' || WORKER_GROUP_NAME.test(text)
  const typing = useTyped(value, (text) => isSound(text) && onChange(text || undefined))
  const online = workers?.filter((worker) => worker.group === value && worker.online && !worker.draining).length
  const offline = (
    <Text component="span" inherit c="var(--warn)">
      {t.groupOffline}
    </Text>
  )
  const help =
    online === undefined || value === '' || value === ANY_GROUP
      ? t.anyWorkerHelp
      : online
        ? t.groupOnline(online)
        : offline
  return (
    <Autocomplete
      {...typing}
      label={t.workerGroup}
      placeholder={t.anyWorker}
      description={isSound(typing.value) && help}
      error={!isSound(typing.value) && t.badGroup}
      maxLength={40}
      data={[...new Set([ANY_GROUP, ...(workers ?? []).map(({ group }) => group).toSorted()])]}
      filter={({ options }) => options}
    />
  )
}
