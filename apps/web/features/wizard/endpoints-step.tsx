import { Anchor, Box, Group, Select, Stack } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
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
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { Dialog } from '@/ui/dialog.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { wizardMessages } from './messages.ts'

interface EndpointProps {
  readonly node: SourceNode | SinkNode
  readonly connections: readonly SavedConnection[]
  readonly onChange: (changes: Namespace & { connection?: string }) => void
}

function Endpoint({ node, connections, onChange }: EndpointProps): ReactNode {
  const t = useMessages(wizardMessages)
  const common = useMessages(commonMessages)
  const { newConnection } = useMessages(connectionMessages)
  const place = usePlace(node)
  const [creating, setCreating] = useState(false)
  const able = connections.filter(({ connector }) => manifestOf(connector)[node.kind])
  const choose = (connection: string): void => onChange({ connection, database: undefined, schema: undefined })
  return (
    <Box className={layout.card} p={20} flex={1}>
      <Section title={t[node.kind]} description={t[`${node.kind}Help`]}>
        <Stack gap="sm" mt={4}>
          <Box pos="relative">
            <Select
              label={t.connection}
              placeholder={t.chooseConnection}
              leftSection={<ConnectorIcon connector={place?.connection.connector} />}
              data={able.map(({ id, name }) => ({ value: id, label: name }))}
              renderOption={({ option }) => (
                <Group gap={8} wrap="nowrap" miw={0}>
                  <ConnectorIcon connector={able.find(({ id }) => id === option.value)?.connector} />
                  <Clipped>{option.label}</Clipped>
                </Group>
              )}
              value={place?.connection.id ?? null}
              error={node.connection !== '' && !place && t.connectionGone}
              onChange={(id) => id && id !== node.connection && choose(id)}
              onFocus={(event) => event.currentTarget.select()}
              searchable
              allowDeselect={false}
              nothingFoundMessage={common.noMatch}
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
              choose(id)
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
        </PageBody>
      )}
    </Loaded>
  )
}
