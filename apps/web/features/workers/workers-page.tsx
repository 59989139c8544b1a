'use client'

import { Button, Stack, Text } from '@mantine/core'
import { formatCount } from '@penstock/core'
import type { WorkerInfo } from '@penstock/studio/contract'
import { IconServer2 } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useWorkers } from '@/data/studio.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { Page } from '@/ui/page.tsx'
import { Tag } from '@/ui/tag.tsx'
import { TimeAgo } from '@/ui/time-ago.tsx'
import { DrainDialog } from './drain-dialog.tsx'
import { GroupCards } from './group-cards.tsx'
import { isTakingWork } from './groups.ts'
import { LoadBar } from './load-bar.tsx'
import { workerMessages } from './messages.ts'
import { NoWorkerNotice } from './no-worker-notice.tsx'

/** The last figures of a lost worker would only mislead. */
function whileOnline(cell: (worker: WorkerInfo) => ReactNode): Column<WorkerInfo>['cell'] {
  return (worker) => (worker.online ? cell(worker) : '–')
}

function WorkerStatus({ online, draining }: WorkerInfo): ReactNode {
  const t = useMessages(workerMessages)
  if (!online) return <Tag>{t.offline}</Tag>
  return draining ? <Tag tone="warn">{t.draining}</Tag> : <Tag tone="good">{t.online}</Tag>
}

function WorkerList({ workers }: { workers: readonly WorkerInfo[] }): ReactNode {
  const t = useMessages(workerMessages)
  const common = useMessages(commonMessages)
  const [toDrain, setToDrain] = useState<WorkerInfo>()
  const columns: Column<WorkerInfo>[] = [
    { title: common.name, width: '2fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    { title: common.status, width: 76, cell: (worker) => <WorkerStatus {...worker} /> },
    { title: t.group, width: '1fr', cell: ({ group }) => <Clipped>{group}</Clipped> },
    {
      title: t.runs,
      width: 100,
      cell: whileOnline((worker) => <LoadBar label={t.runs} used={worker.activeRuns} of={worker.concurrency} />),
    },
    {
      title: t.tasks,
      width: 100,
      cell: whileOnline((worker) => <LoadBar label={t.tasks} used={worker.activeTasks} of={worker.taskSlots} />),
    },
    { title: t.cpu, width: 48, align: 'end', cell: whileOnline(({ cpuPercent }) => `${cpuPercent}%`) },
    { title: t.memory, width: 76, align: 'end', cell: whileOnline(({ memoryMb }) => `${formatCount(memoryMb)} MiB`) },
    { title: t.started, width: 116, align: 'end', cell: ({ startedAt }) => <TimeAgo time={startedAt} /> },
    { title: t.heartbeat, width: 116, align: 'end', cell: ({ heartbeatAt }) => <TimeAgo time={heartbeatAt} /> },
    {
      title: t.drain,
      heading: null,
      width: 64,
      align: 'end',
      cell: (worker) =>
        isTakingWork(worker) && (
          <Button
            variant="default"
            size="compact-sm"
            aria-label={t.drainNamed(worker.name)}
            onClick={() => setToDrain(worker)}
          >
            {t.drain}
          </Button>
        ),
    },
  ]
  return (
    <>
      <Stack p="md" gap="sm" flex="none">
        {!workers.some(({ online }) => online) && <NoWorkerNotice />}
        <GroupCards workers={workers} />
        <Text c="dimmed">{t.joining}</Text>
      </Stack>
      <DataTable label={common.workers} rows={workers} columns={columns} keyOf={({ id }) => id} />
      {toDrain && <DrainDialog worker={toDrain} all={workers} onClose={() => setToDrain(undefined)} />}
    </>
  )
}

export function WorkersPage(): ReactNode {
  const t = useMessages(workerMessages)
  const common = useMessages(commonMessages)
  return (
    <Page title={common.workers}>
      <Loaded query={useWorkers()}>
        {(workers) =>
          workers.length === 0 ? (
            <Empty icon={IconServer2} title={t.none} description={t.noneHelp} />
          ) : (
            <WorkerList workers={workers} />
          )
        }
      </Loaded>
    </Page>
  )
}
