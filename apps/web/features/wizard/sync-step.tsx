import { Group, Radio, SimpleGrid, Stack, Text } from '@mantine/core'
import { WRITE_MODES } from '@penstock/core'
import { IconShieldCheck } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { wizardMessages } from './messages.ts'
import { UpsertKeys } from './upsert-keys.tsx'

export function SyncStep(props: RouteEditorProps): ReactNode {
  const t = useMessages(wizardMessages)
  const { locale } = useLocale()
  const { source, sink } = props.route
  const abilities = usePlace(sink)?.manifest.sink
  const modes = abilities?.modes ?? WRITE_MODES
  return (
    <PageBody>
      <Stack gap={24}>
        <Section title={t.mode}>
          <Radio.Group
            aria-label={t.mode}
            value={sink.mode}
            onChange={(mode) => props.onChange({ source, sink: { ...sink, mode } })}
          >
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
                    {t[`${mode}Help`]}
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
      </Stack>
    </PageBody>
  )
}
