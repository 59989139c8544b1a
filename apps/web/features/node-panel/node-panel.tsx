import { Tabs, Text } from '@mantine/core'
import { specOf, type JobDocument, type JobNode, type TransformNode } from '@penstock/core'
import type { ReactNode } from 'react'
import { useNodePreview } from '@/features/node-preview/use-node-preview.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { wizardMessages } from '@/features/wizard/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { useUrlState } from '@/ui/use-url-state.ts'
import { panelMessages } from './messages.ts'
import { PanelHeader } from './panel-header.tsx'
import type { PartProps } from './panel-props.ts'
import classes from './panel.module.css'
import { SetupView } from './setup-view.tsx'
import { SinkSteps } from './sink-parts.tsx'
import { SinkSetup } from './sink-setup.tsx'
import { SourceIncremental, SourceSetup, SourceShards } from './source-parts.tsx'
import { TransformForm } from './transform-form.tsx'
import { withNodes } from './upstream.ts'
import { useShapes } from './use-shapes.ts'

const PARTS = { source: ['setup', 'incremental', 'shards'], sink: ['setup', 'tables', 'fields', 'sync'] } as const

interface NodePanelProps {
  readonly document: JobDocument
  readonly nodeId: string
  readonly starter: RunStarter
  readonly onChange: (document: JobDocument) => void
  /** Opens another node in its place. */
  readonly onOpen?: (nodeId: string) => void
  readonly onClose: () => void
}

function TransformSetup(props: PartProps<TransformNode>): ReactNode {
  return (
    <SetupView {...props} preview={useNodePreview(props.document, props.node.id)}>
      <TransformForm {...props} />
    </SetupView>
  )
}

function Panel({ document, node, starter, onChange, onOpen, onClose }: NodePanelProps & { node: JobNode }): ReactNode {
  const t = { ...useMessages(panelMessages), ...useMessages(wizardMessages) }
  const { locale } = useLocale()
  const [inUrl, setInUrl] = useUrlState()
  const shapes = useShapes(document, node.id)
  const props = {
    document,
    shapes,
    starter,
    onOpen,
    onChange: (...nodes: JobNode[]): void => onChange(withNodes(document, ...nodes)),
  }

  if (node.kind === 'transform') {
    return (
      <div className={layout.column}>
        <PanelHeader {...props} node={node} onClose={onClose}>
          <Text c="dimmed" pl={12} truncate>
            {specOf(node.transform).summary[locale]}
          </Text>
        </PanelHeader>
        <TransformSetup {...props} node={node} />
      </div>
    )
  }
  // The address names the node too, so that another node opens at its start.
  const part = [...PARTS[node.kind]].find((known) => inUrl('part') === `${node.id}.${known}`) ?? 'setup'
  const setPart = (chosen: string | null): void => setInUrl({ part: `${node.id}.${chosen}` })
  function body(): ReactNode {
    if (node.kind === 'source') {
      const Shown = part === 'incremental' ? SourceIncremental : part === 'shards' ? SourceShards : SourceSetup
      return <Shown {...props} node={node} />
    }
    if (node.kind !== 'sink') return null
    const isStep = part === 'tables' || part === 'fields' || part === 'sync'
    return isStep ? (
      <SinkSteps {...props} node={node} step={part} onStep={setPart} />
    ) : (
      <SinkSetup {...props} node={node} />
    )
  }
  return (
    <Tabs value={part} onChange={setPart} className={layout.column}>
      <PanelHeader {...props} node={node} onClose={onClose}>
        <Tabs.List aria-label={t.parts} className={classes.tabs}>
          {PARTS[node.kind].map((value) => (
            <Tabs.Tab key={value} value={value}>
              {t[value]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </PanelHeader>
      <Tabs.Panel value={part} className={layout.column}>
        {body()}
      </Tabs.Panel>
    </Tabs>
  )
}

/** One node's settings, beside the rows that reach and leave it. It fills a flex column. */
export function NodePanel(props: NodePanelProps): ReactNode {
  const node = props.document.nodes.find(({ id }) => id === props.nodeId)
  return node && <Panel key={node.id} {...props} node={node} />
}
