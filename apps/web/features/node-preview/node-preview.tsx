import { Box, Button } from '@mantine/core'
import {
  inputsOf,
  problemText,
  upstreamOf,
  type GraphShapes,
  type JobDocument,
  type JobNode,
  type Problem,
} from '@penstock/core'
import { IconAdjustments, IconAlertTriangle, IconPlayerStop, IconPlugConnected, IconTable } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, LoadingRows } from '@/ui/loaded.tsx'
import { previewMessages } from './messages.ts'
import { PortPanes, RejectedRows } from './port-panes.tsx'
import { PreviewBar, type Sides } from './preview-bar.tsx'
import classes from './preview.module.css'
import type { PreviewState } from './use-node-preview.ts'

interface NodePreviewProps {
  readonly document: JobDocument
  readonly node: JobNode
  readonly shapes: GraphShapes['nodes']
  readonly state: PreviewState
  readonly onOpen?: (nodeId: string) => void
}

/** Why a side has no rows. */
function Obstacle({ document, node, shapes, problem, onOpen }: NodePreviewProps & { problem?: Problem }): ReactNode {
  const t = useMessages(previewMessages)
  const { locale } = useLocale()
  const title = useNodeTitle()
  const into = document.edges.filter(({ to }) => to === node.id)
  if (inputsOf(node).some((port) => !into.some(({ toPort }) => toPort === port)))
    return <Empty icon={IconPlugConnected} title={t.noInput} description={t.noInputHelp} />
  if (!problem) return <Empty icon={IconTable} title={t.noRows} />
  const description = problemText(problem, locale)
  const has = (id: string): boolean | undefined =>
    shapes[id]?.problems.some(({ message }) => message.en === problem.message.en)
  const at = problem.at?.node ?? [...upstreamOf(document, node.id)].find(has)
  const culprit = document.nodes.find(({ id }) => id === at && id !== node.id)
  if (culprit) {
    return (
      <Empty icon={IconAlertTriangle} title={t.blocked(title(culprit))} description={description}>
        {onOpen && (
          <Button variant="default" onClick={() => onOpen(culprit.id)}>
            {t.open(title(culprit))}
          </Button>
        )}
      </Empty>
    )
  }
  return problem.code === 'invalid' ? (
    <Empty icon={IconAdjustments} title={t.unfinished} description={description} />
  ) : (
    <Empty icon={IconAlertTriangle} title={t.broken} description={description} />
  )
}

/** A sample of the rows that reach a node and leave it, side by side. */
export function NodePreview(props: NodePreviewProps): ReactNode {
  const { node, state } = props
  const { data, error, status } = state
  const t = useMessages(previewMessages)
  const [chosen, setChosen] = useState<Sides>('both')
  const [found, setFound] = useState<string>()
  const hasInputs = node.kind !== 'source'
  const sides = hasInputs && data?.inputs.length ? chosen : 'outputs'
  const ports = data ? [...data.inputs, ...data.outputs] : []
  const cut = ports.find(({ rows, sampled }) => rows.length < sampled)
  const coverage = ports.length > 0 && [data?.partial ? t.partial : t.whole, cut && t.shown(cut.rows.length)]

  function body(): ReactNode {
    if (error && status === 'current') {
      return (
        <Box p="md" flex={1}>
          <ErrorNotice error={error} onRetry={state.refresh} />
        </Box>
      )
    }
    if (!data) return status === 'stopped' ? <Empty icon={IconPlayerStop} title={t.stopped} /> : <LoadingRows />
    const shown = sides === 'both' ? (['inputs', 'outputs'] as const) : [sides]
    return shown.map((side) => (
      <div key={side} className={classes.side} data-stale={(status !== 'current' && side === 'outputs') || undefined}>
        <PortPanes preview={data} side={side} kind={node.kind} found={found} />
        {data[side].length === 0 && <Obstacle {...props} problem={data.problem} />}
        {side === 'outputs' && <RejectedRows rejected={data.rejected} />}
      </div>
    ))
  }
  return (
    <section aria-label={t.preview} aria-busy={status === 'updating'} className={layout.column}>
      <PreviewBar
        state={state}
        sides={hasInputs ? chosen : undefined}
        found={found}
        onSides={setChosen}
        onFind={setFound}
      />
      <div className={layout.row}>{body()}</div>
      <div className={layout.footer} style={{ paddingInline: 12 }}>
        <Clipped dimmed>{[...(coverage || []), t.harmless].filter(Boolean).join(' ')}</Clipped>
      </div>
    </section>
  )
}
