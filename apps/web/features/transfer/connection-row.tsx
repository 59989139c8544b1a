import { Group, PasswordInput, Select, SimpleGrid, Stack, Text, Textarea } from '@mantine/core'
import { manifestOf } from '@penstock/connectors/manifests'
import { problemText, type ConnectionOptions } from '@penstock/core'
import type { ConnectionChoice, PlannedConnection } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { addressOf } from '@/features/connections/option-values.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import layout from '@/ui/layout.module.css'
import { Tag } from '@/ui/tag.tsx'
import { transferMessages } from './messages.ts'

/** No id of a connection starts with a slash. */
const [CREATE, SET_UP, LATER] = ['/create', '/set-up', '/later']

export function usualChoice({ match, problem }: PlannedConnection): ConnectionChoice {
  return match || problem ? { id: match?.id ?? null } : { create: true }
}

export function isSettled({ variables }: PlannedConnection, choice: ConnectionChoice): boolean {
  return 'id' in choice || variables.every((name) => Object.hasOwn(choice.variables ?? {}, name))
}

function placeOf({ connector, options }: { connector: string | null; options: ConnectionOptions }): string {
  if (!connector) return ''
  const manifest = manifestOf(connector)
  return [addressOf(manifest, options) || manifest.title, options.database].filter(Boolean).map(String).join(' / ')
}

interface ConnectionRowProps {
  readonly planned: PlannedConnection
  readonly choice: ConnectionChoice
  readonly onChange: (choice: ConnectionChoice) => void
  readonly onSetUp: () => void
}

/** One connection of a job file, and what stands for it in the studio. */
export function ConnectionRow({ planned, choice, onChange, onSetUp }: ConnectionRowProps): ReactNode {
  const t = useMessages(transferMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const { name, connector, variables, match, problem } = planned
  const saved = useConnections().data ?? []
  const chosen = 'id' in choice ? saved.find(({ id }) => id === choice.id) : undefined
  const given = new Map(Object.entries('create' in choice ? (choice.variables ?? {}) : {}))
  const offered = saved.toSorted(
    (one, other) => Number(other.connector === connector) - Number(one.connector === connector),
  )
  const data = [
    { value: CREATE, label: t.create, disabled: problem !== null },
    { value: SET_UP, label: t.setUp },
    { value: LATER, label: t.later },
    { group: t.saved, items: offered.map((connection) => ({ value: connection.id, label: connection.name })) },
  ]

  function select(value: string | null): void {
    if (value === SET_UP) onSetUp()
    else onChange(value === CREATE ? { create: true } : { id: value === LATER ? null : value })
  }

  return (
    <Stack role="group" aria-label={name} className={layout.card} flex="none" gap={6} p={10}>
      <Group gap={10} wrap="nowrap">
        <ConnectorIcon connector={connector ?? undefined} size={22} />
        <Stack gap={0} flex={1} miw={0}>
          <Clipped>{name}</Clipped>
          <Clipped dimmed>{placeOf(planned) || variables.map((variable) => `\${${variable}}`).join(' ')}</Clipped>
        </Stack>
        {match && match.id === chosen?.id && <Tag tone="good">{t[match.by]}</Tag>}
        {'create' in choice && <Tag tone="accent">{t.isNew}</Tag>}
        <Select
          w={250}
          aria-label={t.connectionFor(name)}
          data={data}
          value={'id' in choice ? (choice.id ?? LATER) : CREATE}
          leftSection={chosen && <ConnectorIcon connector={chosen.connector} />}
          onChange={select}
          onFocus={(event) => event.currentTarget.select()}
          searchable
          allowDeselect={false}
          nothingFoundMessage={common.noMatch}
        />
      </Group>
      {chosen && placeOf(chosen) !== placeOf(planned) && (
        <Text size="xs" c="dimmed" ta="right" truncate>
          {placeOf(chosen)}
        </Text>
      )}
      {problem && !chosen && (
        <Text size="xs" c="var(--warn)">
          {problemText(problem, locale)}
        </Text>
      )}
      {'create' in choice && variables.length > 0 && (
        <>
          <SimpleGrid cols={2} spacing="sm" verticalSpacing={6}>
            {variables.map((variable) => {
              const input = {
                label: variable,
                required: true,
                value: given.get(variable) ?? '',
                onChange: ({ currentTarget: { value } }: { currentTarget: { value: string } }): void =>
                  onChange({ create: true, variables: Object.fromEntries(new Map(given).set(variable, value)) }),
              }
              return planned.multiline.includes(variable) ? (
                <Textarea key={variable} {...input} rows={2} spellCheck={false} className="code-input" />
              ) : (
                <PasswordInput key={variable} {...input} autoComplete="new-password" />
              )
            })}
          </SimpleGrid>
          <Text size="xs" c="dimmed">
            {t.secretsHelp}
          </Text>
        </>
      )}
    </Stack>
  )
}
