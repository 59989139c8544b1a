import { Group, Radio, Select, SimpleGrid, Text } from '@mantine/core'
import { WRITE_MODES, type Manifest, type SinkNode, type WriteMode } from '@penstock/core'
import { IconShieldCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Section } from '@/ui/section.tsx'
import { Tag } from '@/ui/tag.tsx'
import { wizardMessages } from './messages.ts'

const OVERWRITE_SCOPES = ['partitions', 'table'] as const

interface WriteModesProps {
  readonly sink: SinkNode
  /** Unknown until the target has a connection. */
  readonly abilities: Manifest['sink']
  readonly adds: 'everything' | 'changes' | 'new-files'
  readonly onChange: (changes: Partial<SinkNode>) => void
}

interface Modes {
  readonly modes: readonly WriteMode[]
  readonly isRefused: (mode: WriteMode) => boolean
  readonly helpOf: (mode: WriteMode) => string | undefined
}

function useModes({ sink, abilities, adds }: WriteModesProps): Modes {
  const t = useMessages(wizardMessages)
  const { locale } = useLocale()
  // A job that adds to what earlier runs wrote must keep it.
  const modes = WRITE_MODES.filter(
    (mode) => adds === 'everything' || mode === 'append' || mode === 'upsert' || mode === sink.mode,
  )
  const isRefused = (mode: WriteMode): boolean => abilities?.modes.includes(mode) === false
  function helpOf(mode: WriteMode): string | undefined {
    if (isRefused(mode)) return abilities?.whyNot?.[mode]?.[locale]
    if (mode === 'append' && adds !== 'everything') return adds === 'changes' ? t.appendChangesHelp : t.appendFilesHelp
    return mode === 'overwrite' && abilities?.filesOnly ? t.overwriteFilesHelp : t[`${mode}Help`]
  }
  return { modes, isRefused, helpOf }
}

/** For a narrow place. */
export function WriteModeSelect(props: WriteModesProps): ReactNode {
  const t = useMessages(wizardMessages)
  const { modes, isRefused, helpOf } = useModes(props)
  return (
    <Select
      label={t.mode}
      description={helpOf(props.sink.mode)}
      data={modes.map((value) => ({ value, label: t[value], disabled: isRefused(value) }))}
      value={props.sink.mode}
      allowDeselect={false}
      onChange={(mode) => mode && props.onChange({ mode })}
    />
  )
}

/** Every mode that the job could use; one that its target lacks says why. */
export function WriteModes(props: WriteModesProps): ReactNode {
  const { sink, abilities, onChange } = props
  const t = useMessages(wizardMessages)
  const { locale } = useLocale()
  const { modes, isRefused, helpOf } = useModes(props)
  return (
    <Section title={t.mode}>
      <Radio.Group aria-label={t.mode} value={sink.mode} onChange={(mode) => onChange({ mode })}>
        <SimpleGrid cols={modes.length} spacing="sm">
          {modes.map((mode) => (
            <Radio.Card
              key={mode}
              value={mode}
              disabled={isRefused(mode)}
              className="choice-card"
              p="md"
              display="grid"
              bg={isRefused(mode) ? 'var(--sunken)' : undefined}
              style={{ alignContent: 'start', cursor: isRefused(mode) ? 'not-allowed' : undefined }}
            >
              <Group gap={8} wrap="nowrap">
                <Radio.Indicator size="xs" disabled={isRefused(mode)} />
                <Text fw={600} c={isRefused(mode) ? 'dimmed' : undefined}>
                  {t[mode]}
                </Text>
                {isRefused(mode) && <Tag tone={mode === sink.mode ? 'bad' : undefined}>{t.unavailable}</Tag>}
              </Group>
              <Text c="dimmed" mt={6}>
                {helpOf(mode)}
              </Text>
            </Radio.Card>
          ))}
        </SimpleGrid>
      </Radio.Group>
      {sink.mode === 'overwrite' && abilities?.partitions && (
        <Radio.Group
          label={t.overwriteScope}
          value={sink.overwrite ?? 'partitions'}
          onChange={(overwrite) => onChange({ overwrite })}
        >
          <SimpleGrid cols={2} spacing="sm" mt={4}>
            {OVERWRITE_SCOPES.map((scope) => (
              <Radio key={scope} size="xs" value={scope} label={t[scope]} description={t[`${scope}Help`]} />
            ))}
          </SimpleGrid>
        </Radio.Group>
      )}
      {abilities && (
        <Group gap={8} mt={4}>
          <IconShieldCheck size={16} color="var(--good)" aria-hidden />
          <Text fw={500}>{t.guarantee}</Text>
          <Text c="dimmed">{abilities.guarantee[locale]}</Text>
        </Group>
      )}
    </Section>
  )
}
