import { Button, Group } from '@mantine/core'
import { pathOf } from '@penstock/studio/client'
import { isActive, type RunProgress } from '@penstock/studio/contract'
import { IconDownload, IconRepeat } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { isIncremental } from '@/features/route/incremental.ts'
import { CursorActionDialog } from '@/features/watermarks/cursor-action-dialog.tsx'
import { watermarkMessages } from '@/features/watermarks/messages.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { runMessages } from './messages.ts'
import { useRunDocument } from './run-queries.ts'
import type { RunStarter } from './run-starter.ts'

/** Downloads a run's rejected rows and, where an incremental table moved on without them, retries them. */
export function RejectedActions({ run, starter }: { run: RunProgress; starter: RunStarter }): ReactNode {
  const t = useMessages(runMessages)
  const watermarks = useMessages(watermarkMessages)
  const [asking, setAsking] = useState(false)
  const params = { id: run.id }
  const passed = run.tables.filter(({ status, rejected }) => status === 'done' && rejected > 0)
  const { data: document } = useRunDocument(run.id, passed.length > 0 && !isActive(run.status))
  return (
    <Group gap={6} wrap="nowrap">
      {document && isIncremental(document) && (
        <Button
          variant="default"
          size="compact-sm"
          leftSection={<IconRepeat size={14} />}
          disabled={starter.busy}
          onClick={() => setAsking(true)}
        >
          {watermarks['retry-rejected']}
        </Button>
      )}
      <Button
        component="a"
        href={pathOf('downloadRejectedRows', { params })}
        download
        variant="default"
        size="compact-sm"
        leftSection={<IconDownload size={14} />}
      >
        {t.download}
      </Button>
      {asking && document && (
        <CursorActionDialog
          task={{ kind: 'retry-rejected', sharded: passed.some(({ shard }) => shard) }}
          timeZone={document.settings.timeZone}
          starter={starter}
          onClose={() => setAsking(false)}
        />
      )}
    </Group>
  )
}
