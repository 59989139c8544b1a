import { Box, Code, Title } from '@mantine/core'
import type { JobNode } from '@penstock/core'
import type { RunProgress } from '@penstock/studio/contract'
import { IconX } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { GraphView } from '@/features/canvas/graph-view.tsx'
import { canvasMessages } from '@/features/canvas/messages.ts'
import { NodeIcon } from '@/features/canvas/node-icon.tsx'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { isCanvasJob } from '@/features/editor/job-views.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { ResizeHandle } from '@/ui/resize-handle.tsx'
import { useRunDocument } from './run-queries.ts'
import { runMessages } from './messages.ts'

function NodeAsRun({ node, onClose }: { node: JobNode; onClose: () => void }): ReactNode {
  const t = useMessages(canvasMessages)
  const common = useMessages(commonMessages)
  const title = useNodeTitle()(node)
  return (
    <Box
      component="aside"
      aria-label={t.nodeSettings(title)}
      className={layout.column}
      flex="none"
      w={320}
      style={{ borderLeft: '1px solid var(--line)' }}
    >
      <Box className={layout.bar} pr={8}>
        <NodeIcon node={node} />
        <Title order={3} className={layout.truncate} flex={1}>
          {title}
        </Title>
        <IconButton icon={IconX} label={common.close} onClick={onClose} />
      </Box>
      <Code block className={layout.scroll} p="md" bg="none" tabIndex={0}>
        {JSON.stringify(node, null, 2)}
      </Code>
    </Box>
  )
}

/** The graph that a run ran, with its figures, above `children`. A wizard's one route would say nothing more than they do. */
export function RunGraph({ run, children }: { run: RunProgress; children: ReactNode }): ReactNode {
  const t = useMessages(runMessages)
  const document = useRunDocument(run.id).data
  const [share, setShare] = useState(38)
  const [selected, select] = useState<string>()
  const shown = document !== undefined && isCanvasJob(document)
  const node = document?.nodes.find(({ id }) => id === selected)
  return (
    <>
      {shown && (
        <Box className={layout.row} style={{ borderBottom: '1px solid var(--line)' }}>
          <GraphView document={document} run={run} selected={selected} onSelect={select} />
          {node && <NodeAsRun node={node} onClose={() => select(undefined)} />}
        </Box>
      )}
      <Box className={layout.column} pos="relative" {...(shown && { flex: 'none', h: `${share}%` })}>
        {shown && <ResizeHandle label={t.resizeDetail} share={share} onChange={setShare} />}
        {children}
      </Box>
    </>
  )
}
