import { Box, Button, Group, Stack, TextInput } from '@mantine/core'
import { repeatedNames, type Shard, type SourceNode } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { IconPlus, IconX } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { placeOf, usePlace } from '@/data/catalog.ts'
import { NamespaceError, NamespacePicker } from '@/features/catalog/namespace-picker.tsx'
import { isSharded } from '@/features/route/planned-tables.ts'
import { ConnectionSelect } from '@/features/wizard/connection-select.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Section } from '@/ui/section.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { shardMessages } from './messages.ts'

const MAX_SHARDS = 256
const STANDARD_COLUMN = '_shard'

interface NameInputProps {
  readonly label: string
  readonly description?: string
  readonly name: string | undefined
  /** What applies while it is empty. */
  readonly fallback: string | undefined
  readonly taken?: readonly string[]
  readonly onChange: (name: string | undefined) => void
}

function NameInput({ name, fallback, taken, onChange, ...labels }: NameInputProps): ReactNode {
  const t = useMessages(shardMessages)
  const typing = useTyped(name ?? '', (text) => onChange(text.trim() || undefined))
  return (
    <TextInput
      {...labels}
      placeholder={fallback}
      error={taken?.includes(name ?? fallback ?? '') && t.nameTaken}
      maxLength={255}
      spellCheck={false}
      value={typing.value}
      onChange={(event) => typing.onChange(event.currentTarget.value)}
      onBlur={typing.onBlur}
    />
  )
}

interface ShardLineProps {
  readonly shard: Shard
  readonly number: number
  readonly connections: readonly SavedConnection[]
  readonly taken: readonly string[]
  readonly onChange: (shard: Shard) => void
  readonly onRemove: () => void
}

function ShardLine({ shard, number, connections, taken, onChange, onRemove }: ShardLineProps): ReactNode {
  const t = useMessages(shardMessages)
  const place = usePlace(shard)
  return (
    <Stack role="group" aria-label={t.numbered(number)} gap={8} pt="sm" style={{ borderTop: '1px solid var(--line)' }}>
      <Group align="flex-start" gap={8} wrap="nowrap">
        <Group align="flex-start" gap="sm" wrap="nowrap" flex={1} grow>
          <ConnectionSelect
            kind="source"
            node={shard}
            connections={connections}
            onChange={(to) => onChange({ ...shard, ...to })}
          />
          {place && <NamespacePicker place={place} onChange={(to) => onChange({ ...shard, ...to })} />}
          <NameInput
            label={t.name}
            name={shard.name}
            fallback={place?.namespace.database}
            taken={taken}
            onChange={(name) => onChange({ ...shard, name })}
          />
        </Group>
        <Box mt={26}>
          <IconButton icon={IconX} label={t.remove(number)} onClick={onRemove} />
        </Box>
      </Group>
      {place && <NamespaceError place={place} />}
    </Stack>
  )
}

interface ShardsSectionProps {
  readonly source: SourceNode
  readonly connections: readonly SavedConnection[]
  readonly onChange: (source: SourceNode) => void
}

/** The source's further places, and how their rows are told apart. */
export function ShardsSection({ source, connections, onChange }: ShardsSectionProps): ReactNode {
  const t = useMessages(shardMessages)
  const { shards } = source
  const databaseOf = (shard: Shard): string | undefined => {
    const connection = connections.find(({ id }) => id === shard.connection)
    return connection && placeOf(connection, shard).namespace.database
  }
  const taken = repeatedNames(
    [{ ...source, name: source.shardName }, ...shards].flatMap((shard) => shard.name ?? databaseOf(shard) ?? []),
  )
  const setShards = (changed: Shard[]): void => onChange({ ...source, shards: changed })
  const add = (
    <Button
      variant="default"
      flex="none"
      leftSection={<IconPlus size={15} />}
      disabled={shards.length >= MAX_SHARDS}
      onClick={() => setShards([...shards, { connection: '' }])}
    >
      {t.add}
    </Button>
  )
  return (
    <Box className={layout.card} p={20} mt="md">
      <Section title={t.shards} description={t.shardsHelp} action={add}>
        {isSharded(source) && (
          <Group align="flex-start" gap="sm" pr={34} grow>
            <NameInput
              label={t.ownName}
              description={t.nameHelp}
              name={source.shardName}
              fallback={databaseOf(source)}
              taken={taken}
              onChange={(shardName) => onChange({ ...source, shardName })}
            />
            <NameInput
              label={t.column}
              description={t.columnHelp}
              name={source.shardColumn}
              fallback={STANDARD_COLUMN}
              onChange={(name) => onChange({ ...source, shardColumn: name ?? STANDARD_COLUMN })}
            />
          </Group>
        )}
        {shards.map((shard, index) => (
          <ShardLine
            // oxlint-disable-next-line react/no-array-index-key -- a shard has no id, and all of it can be edited
            key={index}
            shard={shard}
            number={index + 2}
            connections={connections}
            taken={taken}
            onChange={(changed) => setShards(shards.with(index, changed))}
            onRemove={() => setShards(shards.toSpliced(index, 1))}
          />
        ))}
      </Section>
    </Box>
  )
}
