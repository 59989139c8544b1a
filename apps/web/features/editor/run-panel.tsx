import { ActionIcon, Box, Text, Tooltip } from '@mantine/core'
import { IconArrowsMaximize, IconChevronDown, IconChevronUp } from '@tabler/icons-react'
import Link from 'next/link'
import { useState, type ReactNode } from 'react'
import { RunDetail } from '@/features/runs/run-detail.tsx'
import { useRun } from '@/features/runs/run-queries.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { RunSummary } from '@/features/runs/run-summary.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { ResizeHandle } from '@/ui/resize-handle.tsx'
import { editorMessages } from './messages.ts'

interface RunPanelProps {
  /** The job's latest run; null when it has none. */
  readonly runId: string | null | undefined
  readonly open: boolean
  readonly onToggle: () => void
  readonly starter: RunStarter
}

function LatestRun({ runId, open, onToggle, starter }: RunPanelProps & { runId: string }): ReactNode {
  const t = useMessages(editorMessages)
  const { data: run, error, refetch } = useRun(runId)
  return (
    <>
      <Box className={layout.bar} mih={38} pl={10} bg="var(--sunken)">
        <IconButton
          icon={open ? IconChevronDown : IconChevronUp}
          label={open ? t.hideRun : t.showRun}
          onClick={onToggle}
        />
        {run && <RunSummary run={run} />}
        <Tooltip label={t.openRun}>
          <ActionIcon component={Link} href={`/runs/${runId}`} prefetch={false} aria-label={t.openRun} ml="auto">
            <IconArrowsMaximize size={15} />
          </ActionIcon>
        </Tooltip>
      </Box>
      <ErrorNotice error={error} onRetry={refetch} />
      {open && run && <RunDetail run={run} starter={starter} />}
    </>
  )
}

/** The latest run, under the editor: one line, or its log and tables. */
export function RunPanel({ runId, ...props }: RunPanelProps): ReactNode {
  const t = useMessages(editorMessages)
  const [share, setShare] = useState(44)
  const open = Boolean(runId) && props.open
  return (
    <Box
      component="section"
      aria-label={t.lastRun}
      className={layout.column}
      flex="none"
      pos="relative"
      h={open ? `${share}%` : undefined}
      style={{ borderTop: '1px solid var(--line)' }}
    >
      {open && <ResizeHandle label={t.resizeRun} share={share} onChange={setShare} />}
      {runId ? (
        <LatestRun key={runId} runId={runId} {...props} />
      ) : (
        <Box className={layout.bar} mih={38} bg="var(--sunken)">
          <Text size="xs" c="dimmed">
            {runId === null && t.neverRun}
          </Text>
        </Box>
      )}
    </Box>
  )
}
