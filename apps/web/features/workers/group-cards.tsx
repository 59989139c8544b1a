import { Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core'
import type { WorkerInfo } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Tag } from '@/ui/tag.tsx'
import { groupsOf, isTakingWork, workersFor } from './groups.ts'
import { LoadBar } from './load-bar.tsx'
import { workerMessages } from './messages.ts'

function GroupCard({ name, workers }: { name: string; workers: readonly WorkerInfo[] }): ReactNode {
  const t = useMessages(workerMessages)
  const sum = (of: (worker: WorkerInfo) => number): number => workers.reduce((total, each) => total + of(each), 0)
  const taking = workers.filter(isTakingWork).length
  const disks = new Set(workers.map(({ disk }) => disk)).size
  const loads = [
    { label: t.runs, used: sum(({ activeRuns }) => activeRuns), of: sum(({ concurrency }) => concurrency) },
    { label: t.tasks, used: sum(({ activeTasks }) => activeTasks), of: sum(({ taskSlots }) => taskSlots) },
  ]
  return (
    <Paper withBorder p="sm" role="listitem" aria-label={name}>
      <Stack gap={4}>
        <Group gap={8} justify="space-between" wrap="nowrap" fw={600}>
          <Clipped>{name}</Clipped>
          {disks > 1 && (
            <Tag tone="warn" title={t.disksHelp}>
              {t.disks(disks)}
            </Tag>
          )}
        </Group>
        <Text c={taking > 0 ? 'dimmed' : 'var(--warn)'}>{taking > 0 ? t.taking(taking) : t.noneTaking}</Text>
        {loads.map((load) => (
          <Group key={load.label} gap={8} wrap="nowrap">
            <Text w={40} flex="none" c="dimmed">
              {load.label}
            </Text>
            <LoadBar {...load} />
          </Group>
        ))}
      </Stack>
    </Paper>
  )
}

export function GroupCards({ workers }: { workers: readonly WorkerInfo[] }): ReactNode {
  const t = useMessages(workerMessages)
  return (
    <SimpleGrid cols={{ base: 1, sm: 2, md: 4 }} spacing="sm" role="list" aria-label={t.groups}>
      {groupsOf(workers).map((name) => (
        <GroupCard key={name} name={name} workers={workersFor(name, workers)} />
      ))}
    </SimpleGrid>
  )
}
