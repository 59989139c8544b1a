import { Anchor, Box, Group, Stack } from '@mantine/core'
import type { Namespace, SinkNode, SourceNode } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { IconArrowRight } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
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
import { wizardMessages } from './messages.ts'

interface EndpointProps {
  readonly node: SourceNode | SinkNode
  readonly connections: readonly SavedConnection[]
  readonly onChange: (changes: Namespace & { connection?: string }) => void
}

function Endpoint({ node, connections, onChange }: EndpointProps): ReactNode {
  const t = useMessages(wizardMessages)
  const { newConnection } = useMessages(connectionMessages)
  const place = usePlace(node)
  const [creating, setCreating] = useState(false)
  return (
    <Box className={layout.card} p={20} flex={1}>
      <Section title={t[node.kind]} description={t[`${node.kind}Help`]}>
        <Stack gap="sm" mt={4}>
          <Box pos="relative">
            <ConnectionSelect kind={node.kind} node={node} connections={connections} onChange={onChange} />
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
          {place && <NamespacePicker place={place} allowNewSchema={node.kind === 'sink'} onChange={onChange} />}
          {place && <NamespaceError place={place} />}
        </Stack>
      </Section>
      {creating && (
        <Dialog title={newConnection} width={640} onClose={() => setCreating(false)}>
          <ConnectionForm
            onCancel={() => setCreating(false)}
            onSaved={({ id }) => {
              setCreating(false)
              onChange(atConnection(id))
            }}
          />
        </Dialog>
      )}
    </Box>
  )
}

export function EndpointsStep({ route: { source, sink }, onChange }: RouteEditorProps): ReactNode {
  return (
    <Loaded query={useConnections()}>
      {(connections) => (
        <PageBody>
          <Group align="stretch" wrap="nowrap" gap="sm">
            <Endpoint
              node={source}
              connections={connections}
              onChange={(changes) => onChange({ source: { ...source, ...changes }, sink })}
            />
            <IconArrowRight size={20} color="var(--mantine-color-dimmed)" style={{ marginTop: 108 }} aria-hidden />
            <Endpoint
              node={sink}
              connections={connections}
              onChange={(changes) => onChange({ source, sink: { ...sink, ...changes } })}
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
