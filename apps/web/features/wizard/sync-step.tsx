import { Group, Radio, Select, SimpleGrid, Stack, Text } from '@mantine/core'
import { CREATE_MODES, WRITE_MODES, type SinkNode } from '@penstock/core'
import { IconShieldCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import { isSharded } from '@/features/route/planned-tables.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { wizardMessages } from './messages.ts'
import { SqlStatements } from './sql-statements.tsx'
import { UpsertKeys } from './upsert-keys.tsx'

const ON_SCHEMA_CHANGE = ['apply', 'stop'] as const

export function SyncStep({ incremental, ...props }: RouteEditorProps & { incremental: boolean }): ReactNode {
  const t = useMessages(wizardMessages)
  const { locale } = useLocale()
  const { source, sink } = props.route
  const abilities = usePlace(sink)?.manifest.sink
  // An incremental job must keep its target, and shards share theirs.
  const modes = (abilities?.modes ?? WRITE_MODES).filter(
    (mode) => !incremental || mode === 'append' || mode === 'upsert',
  )
  const createModes = CREATE_MODES.filter(
    (mode) => mode !== 'recreate' || mode === sink.create || !(incremental || isSharded(source)),
  )
  const change = (changes: Partial<SinkNode>): void => props.onChange({ source, sink: { ...sink, ...changes } })
  return (
    <PageBody>
      <Stack gap={24}>
        <Section title={t.mode}>
          <Radio.Group aria-label={t.mode} value={sink.mode} onChange={(mode) => change({ mode })}>
            <SimpleGrid cols={modes.length} spacing="sm">
              {modes.map((mode) => (
                <Radio.Card
                  key={mode}
                  value={mode}
                  className="choice-card"
                  p="md"
                  display="grid"
                  style={{ alignContent: 'start' }}
                >
                  <Group gap={8}>
                    <Radio.Indicator size="xs" />
                    <Text fw={600}>{t[mode]}</Text>
                  </Group>
                  <Text c="dimmed" mt={6}>
                    {incremental && mode === 'append' ? t.appendChangesHelp : t[`${mode}Help`]}
                  </Text>
                </Radio.Card>
              ))}
            </SimpleGrid>
          </Radio.Group>
          {abilities && (
            <Group gap={8} mt={4}>
              <IconShieldCheck size={16} color="var(--good)" aria-hidden />
              <Text fw={500}>{t.guarantee}</Text>
              <Text c="dimmed">{abilities.guarantee[locale]}</Text>
            </Group>
          )}
        </Section>
        {/* Keys also shape a created table, so any that are set stay in sight in every mode. */}
        {(sink.mode === 'upsert' || sink.tables.some(({ keys }) => keys)) && (
          <Section title={t.keys} description={t.keysHelp}>
            <UpsertKeys {...props} />
          </Section>
        )}
        <Section title={t.targetTables}>
          <SimpleGrid cols={2} spacing="sm">
            <Select
              label={t.create}
              description={t[`${sink.create}Help`]}
              data={createModes.map((value) => ({ value, label: t[value] }))}
              value={sink.create}
              allowDeselect={false}
              onChange={(create) => create && change({ create })}
            />
            <Select
              label={t.onSchemaChange}
              description={t[`${sink.onSchemaChange}Help`]}
              data={ON_SCHEMA_CHANGE.map((value) => ({ value, label: t[value] }))}
              value={sink.onSchemaChange}
              allowDeselect={false}
              onChange={(onSchemaChange) => onSchemaChange && change({ onSchemaChange })}
            />
          </SimpleGrid>
        </Section>
        <Section title={t.sql} description={t.sqlHelp}>
          <SimpleGrid cols={2} spacing="sm">
            {(['sqlBefore', 'sqlAfter'] as const).map((when) => (
              <SqlStatements
                key={when}
                when={when}
                statements={sink[when]}
                onChange={(statements) => change({ [when]: statements })}
              />
            ))}
          </SimpleGrid>
        </Section>
      </Stack>
    </PageBody>
  )
}
