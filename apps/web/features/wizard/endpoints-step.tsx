import { Anchor, Box, Group, Stack } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import type { Manifest, SinkNode, SourceNode } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { IconArrowRight } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { seriesModelAt, usePlace } from '@/data/catalog.ts'
import { useConnections } from '@/data/studio.ts'
import { NamespaceError, NamespacePicker } from '@/features/catalog/namespace-picker.tsx'
import { ConnectionForm } from '@/features/connections/connection-form.tsx'
import { connectionMessages } from '@/features/connections/messages.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { ShardsSection } from '@/features/shards/shards-section.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { atConnection, ConnectionSelect } from './connection-select.tsx'
import { sinkFittedTo, sourceFittedTo } from './connector-settings.ts'
import { wizardMessages } from './messages.ts'
import type { Ends } from './template-ends.ts'

interface EndpointProps<Node> {
  readonly node: Node
  readonly connections: readonly SavedConnection[]
  readonly only?: readonly string[]
  readonly fit: (node: Node, manifest: Manifest) => Node
  readonly onChange: (node: Node) => void
}

/** A node's connection, and the namespace within it. */
export function EndpointInputs<Node extends SourceNode | SinkNode>({
  node,
  connections,
  only,
  fit,
  onChange,
}: EndpointProps<Node>): ReactNode {
  const { newConnection } = useMessages(connectionMessages)
  const place = usePlace(node)
  const [creating, setCreating] = useState(false)
  function moveTo({ id, connector, options }: SavedConnection): void {
    const manifest = manifestOf(connector)
    // The same options mean other things in another data model, so none is kept.
    const model = place && seriesModelAt(place)
    const keeps = !model || model === manifest.seriesModel?.(options)
    onChange(
      fit({ ...node, ...atConnection(id) }, keeps ? manifest : { ...manifest, source: undefined, sink: undefined }),
    )
  }
  return (
    <Stack gap="sm">
      <Box pos="relative">
        <ConnectionSelect
          kind={node.kind}
          node={node}
          connections={connections}
          only={only}
          onChange={({ connection }) => moveTo(connections.find(({ id }) => id === connection)!)}
        />
        <Anchor
          component="button"
          type="button"
          fz="xs"
          pos="absolute"
          top={1}
          right={0}
          onClick={() => setCreating(true)}
        >
          {newConnection}
        </Anchor>
      </Box>
      {place && (
        <NamespacePicker
          place={place}
          allowNew={node.kind === 'sink' && node.script === undefined}
          onChange={(namespace) => onChange({ ...node, ...namespace })}
        />
      )}
      {place && <NamespaceError place={place} />}
      {creating && (
        <Dialog title={newConnection} width={640} onClose={() => setCreating(false)}>
          <ConnectionForm
            only={only}
            onCancel={() => setCreating(false)}
            onSaved={(saved) => {
              setCreating(false)
              moveTo(saved)
            }}
          />
        </Dialog>
      )}
    </Stack>
  )
}

function Endpoint<Node extends SourceNode | SinkNode>(props: EndpointProps<Node>): ReactNode {
  const t = useMessages(wizardMessages)
  const { kind } = props.node
  const connector = usePlace(props.node)?.connection.connector ?? props.only?.[0]
  const takesMessages = kind === 'sink' && connector && manifestOf(connector).sink?.messages
  return (
    <Box className={layout.card} p={20} flex={1}>
      <Section title={t[kind]} description={takesMessages ? t.messagesHelp : t[`${kind}Help`]}>
        <Box mt={4}>
          <EndpointInputs {...props} />
        </Box>
      </Section>
    </Box>
  )
}

export function EndpointsStep({
  route: { source, sink },
  only,
  onChange,
}: RouteEditorProps & { only?: Ends }): ReactNode {
  return (
    <Loaded query={useConnections()}>
      {(connections) => (
        <PageBody>
          <Group align="stretch" wrap="nowrap" gap="sm">
            <Endpoint
              node={source}
              connections={connections}
              only={only?.source}
              fit={sourceFittedTo}
              onChange={(changed) => onChange({ source: changed, sink })}
            />
            <IconArrowRight size={20} color="var(--mantine-color-dimmed)" style={{ marginTop: 108 }} aria-hidden />
            <Endpoint
              node={sink}
              connections={connections}
              only={only?.sink}
              fit={sinkFittedTo}
              onChange={(changed) => onChange({ source, sink: changed })}
            />
          </Group>
          <ShardsSection
            source={source}
            connections={connections}
            onChange={(changed) => onChange({ source: changed, sink })}
          />
        </PageBody>
      )}
    </Loaded>
  )
}
