'use client'

import { Box } from '@mantine/core'
import type { WorkerInfo } from '@penstock/studio/contract'
import { IconServer2 } from '@tabler/icons-react'
import type { ReactNode } from 'react'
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
import { workerMessages } from './messages.ts'
import { NoWorkerNotice } from './no-worker-notice.tsx'

export function WorkersPage(): ReactNode {
  const t = useMessages(workerMessages)
  const common = useMessages(commonMessages)
  const columns: Column<WorkerInfo>[] = [
    { title: common.name, width: '2fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    {
      title: common.status,
      width: '1fr',
      cell: ({ online }) => (online ? <Tag tone="good">{t.online}</Tag> : <Tag>{t.offline}</Tag>),
    },
    { title: t.group, width: '1fr', cell: ({ group }) => <Clipped>{group}</Clipped> },
    { title: t.load, width: '1fr', cell: (worker) => `${worker.activeRuns} / ${worker.concurrency}` },
    { title: t.started, width: '1fr', cell: ({ startedAt }) => <TimeAgo time={startedAt} /> },
    { title: t.heartbeat, width: '1fr', cell: ({ heartbeatAt }) => <TimeAgo time={heartbeatAt} /> },
  ]
  return (
    <Page title={common.workers}>
      <Loaded query={useWorkers()}>
        {(workers) =>
          workers.length === 0 ? (
            <Empty icon={IconServer2} title={t.none} description={t.noneHelp} />
          ) : (
            <>
              {!workers.some(({ online }) => online) && (
                <Box p="md">
                  <NoWorkerNotice />
                </Box>
              )}
              <DataTable label={common.workers} rows={workers} columns={columns} keyOf={({ id }) => id} />
            </>
          )
        }
      </Loaded>
    </Page>
  )
}
