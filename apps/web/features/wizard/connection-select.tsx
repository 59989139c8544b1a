import { Group, Select } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import type { Namespace } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { wizardMessages } from './messages.ts'

type At = Namespace & { readonly connection: string }

/** Another connection has other databases, so the choice of one is dropped. */
export function atConnection(connection: string): At {
  return { connection, database: undefined, schema: undefined, folder: undefined }
}

interface ConnectionSelectProps {
  readonly kind: 'source' | 'sink'
  readonly node: At
  readonly connections: readonly SavedConnection[]
  /** The only connectors to offer. */
  readonly only?: readonly string[]
  readonly onChange: (changes: At) => void
}

export function ConnectionSelect({ kind, node, connections, only, onChange }: ConnectionSelectProps): ReactNode {
  const t = useMessages(wizardMessages)
  const common = useMessages(commonMessages)
  const able = connections.filter(
    ({ id, connector }) =>
      id === node.connection || (manifestOf(connector)[kind] && (only?.includes(connector) ?? true)),
  )
  const chosen = connections.find(({ id }) => id === node.connection)
  return (
    <Select
      label={t.connection}
      placeholder={only?.length === 1 ? t.chooseConnectionTo(manifestOf(only[0]!).title) : t.chooseConnection}
      leftSection={<ConnectorIcon connector={chosen?.connector} />}
      data={able.map(({ id, name }) => ({ value: id, label: name }))}
      renderOption={({ option }) => (
        <Group gap={8} wrap="nowrap" miw={0}>
          <ConnectorIcon connector={able.find(({ id }) => id === option.value)?.connector} />
          <Clipped>{option.label}</Clipped>
        </Group>
      )}
      value={chosen?.id ?? null}
      error={node.connection !== '' && !chosen && t.connectionGone}
      onChange={(id) => id && id !== node.connection && onChange(atConnection(id))}
      onFocus={(event) => event.currentTarget.select()}
      searchable
      allowDeselect={false}
      nothingFoundMessage={common.noMatch}
    />
  )
}
