import { Box, Button, Text } from '@mantine/core'
import {
  endsOf,
  inputsOf,
  problemText,
  upstreamOf,
  type GraphShapes,
  type JobDocument,
  type JobNode,
} from '@penstock/core'
import { IconAdjustments, IconAlertTriangle, IconPlayerStop, IconPlugConnected, IconTable } from '@tabler/icons-react'
import { Fragment, useMemo, useState, type ReactNode, type UIEvent } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { ErrorNotice, LoadingRows } from '@/ui/loaded.tsx'
import { firstMentioned } from './column-marks.ts'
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
  /** Takes the place of the rows that leave the node. */
  readonly output?: ReactNode
  readonly onOpen?: (nodeId: string) => void
}

/** Why a side has no rows. */
function Obstacle({ document, node, shapes, state, onOpen }: NodePreviewProps): ReactNode {
  const t = useMessages(previewMessages)
  const { locale } = useLocale()
  const title = useNodeTitle()
  const connections = useConnections().data
  const into = document.edges.filter(({ to }) => to === node.id)
  if (inputsOf(node).some((port) => !into.some(({ toPort }) => toPort === port)))
    return <Empty icon={IconPlugConnected} title={t.noInput} description={t.noInputHelp} />
  const upstream = upstreamOf(document, node.id)
  // The worker could only say that there is no such connection.
  const unset = endsOf(document).find(
    ({ id, connection }) => upstream.has(id) && !connections?.some((saved) => saved.id === connection),
  )
  const problem = (unset && shapes[unset.id]?.problems[0]) ?? state.data?.problem
  if (!problem) return <Empty icon={IconTable} title={t.noRows} />
  const description = problemText(problem, locale)
  const has = (id: string): boolean | undefined =>
    shapes[id]?.problems.some(({ message }) => message.en === problem.message.en)
  const at = problem.at?.node ?? [...upstream].find(has)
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
  return problem.code === 'invalid' && problem.at?.offset === undefined ? (
    <Empty icon={IconAdjustments} title={t.unfinished} description={description} />
  ) : (
    <Empty icon={IconAlertTriangle} title={t.broken} description={description} />
  )
}

/** Where rows pair off, each stays beside what it became. */
function keepLevel({ target, currentTarget }: UIEvent): void {
  const scrollers = [...currentTarget.querySelectorAll('[role=table]')].map((table) => table.parentElement!)
  const moved = scrollers.find((scroller) => scroller === target)
  // Only the one in use leads, or the other's late echo would pull it back.
  if (!moved?.matches(currentTarget.matches(':hover') ? ':hover' : ':focus')) return
  for (const scroller of scrollers) if (scroller !== moved) scroller.scrollTop = moved.scrollTop
}

/** A sample of the rows that reach a node and leave it, side by side. */
export function NodePreview(props: NodePreviewProps): ReactNode {
  const { node, state, output } = props
  const { data, error, status } = state
  const t = useMessages(previewMessages)
  const [chosen, setChosen] = useState<Sides>('both')
  const [found, setFound] = useState<string>()
  const hasInputs = node.kind !== 'source'
  const sides = hasInputs && data?.inputs.length ? chosen : 'outputs'
  const ports = data ? [...data.inputs, ...data.outputs] : []
  const counted = Math.min(...ports.flatMap(({ sampled, total }) => (sampled < total ? sampled : [])))
  const cut = ports.find(({ rows, total }) => rows.length < total)
  const ofSources = data?.partial ? t.partial : cut ? t.wholeCut(cut.rows.length) : t.whole
  const coverage = counted < Infinity ? t.counted(counted, data?.partial === true) : ofSources
  const options = node.kind === 'transform' ? node.options : undefined
  const used = useMemo(() => firstMentioned(options, data?.inputs[0]?.columns ?? []), [options, data])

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
    return shown.map((side, place) => (
      <Fragment key={side}>
        {place > 0 && <div className={classes.gutter} />}
        {side === 'outputs' && output && data.inputs.length > 0 ? (
          <Box className={classes.side} p="sm">
            {output}
          </Box>
        ) : (
          <div
            className={classes.side}
            data-empty={data[side].length === 0 || undefined}
            data-stale={(status !== 'current' && side === 'outputs') || undefined}
          >
            <PortPanes preview={data} side={side} kind={node.kind} found={found} used={used} />
            {data[side].length === 0 && <Obstacle {...props} />}
            {side === 'outputs' && <RejectedRows rejected={data.rejected} />}
          </div>
        )}
      </Fragment>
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
      <div
        className={layout.row}
        onScrollCapture={ports.length === 2 && ports[0]!.total === ports[1]!.total ? keepLevel : undefined}
      >
        {body()}
      </div>
      <div className={layout.footer} style={{ paddingInline: 12 }}>
        {ports.length > 0 && <Clipped dimmed>{coverage}</Clipped>}
        <Text size="xs" c="dimmed" ml="auto" flex="none">
          {!output && t.harmless}
        </Text>
      </div>
    </section>
  )
}
