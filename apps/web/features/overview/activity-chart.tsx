import { Box, Flex, Group, SegmentedControl, SimpleGrid, Text, Tooltip } from '@mantine/core'
import type { Overview } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { formatBrief, formatClock } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Section } from '@/ui/section.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { overviewMessages } from './messages.ts'

const BAR_HEIGHT = 72
const MOST_LABELS = 7

type Period = Overview['last24Hours'] & { readonly when: string }

interface BarsProps {
  readonly title: string
  readonly periods: readonly Period[]
  /** From the top of a bar down. */
  readonly parts: readonly (readonly [figure: keyof Overview['last24Hours'], color: string])[]
}

function Bars({ title, periods, parts }: BarsProps): ReactNode {
  const t = useMessages(overviewMessages)
  const { locale } = useLocale()
  const totalOf = (period: Period): number => parts.reduce((sum, [figure]) => sum + period[figure], 0)
  const most = Math.max(...periods.map(totalOf))
  const heightOf = (count: number): number => (count === 0 ? 0 : Math.max(3, (BAR_HEIGHT * count) / most))
  const labelEvery = Math.ceil(periods.length / MOST_LABELS)
  return (
    <Box role="group" aria-label={title} className={layout.card} px="lg" pt="sm" pb={8}>
      <Group justify="space-between" mb={8}>
        <Text fw={500}>{title}</Text>
        <Text size="xs" c="dimmed">
          {t.most(formatBrief(most, locale))}
        </Text>
      </Group>
      <Flex gap={4}>
        {periods.map((period, place) => {
          const label = t.bar(period.when, period.succeeded, period.failed, period.rowsWritten)
          return (
            <Tooltip key={place} label={label} openDelay={0}>
              <Box role="img" aria-label={label} flex={1} miw={0}>
                <Flex direction="column" justify="flex-end" h={BAR_HEIGHT}>
                  {parts.map(([figure, color]) => (
                    <Box key={figure} h={heightOf(period[figure])} bg={color} />
                  ))}
                  {totalOf(period) === 0 && <Box h={2} bg="var(--line)" />}
                </Flex>
                <Flex fz={11} c="dimmed" justify="center" mt={6} style={{ whiteSpace: 'nowrap' }}>
                  {(periods.length - 1 - place) % labelEvery === 0 && period.when.slice(-5)}
                </Flex>
              </Box>
            </Tooltip>
          )
        })}
      </Flex>
    </Box>
  )
}

export function Activity({ overview: { hours, days } }: { overview: Overview }): ReactNode {
  const t = useMessages(overviewMessages)
  const [inUrl, setInUrl] = useUrlState()
  const span = inUrl('span') === 'days' ? 'days' : 'hours'
  const periods =
    span === 'days'
      ? days.map((day) => ({ ...day, when: day.date }))
      : hours.map((hour) => ({ ...hour, when: formatClock(hour.start).slice(0, 5) }))
  const choice = (
    <SegmentedControl
      size="xs"
      aria-label={t.period}
      data={(['hours', 'days'] as const).map((value) => ({ value, label: t[value] }))}
      value={span}
      onChange={(next) => setInUrl({ span: next === 'days' ? next : undefined })}
    />
  )
  return (
    <Section title={t.activity} action={choice}>
      <SimpleGrid cols={2} spacing="sm">
        <Bars title={t.rowsMoved} periods={periods} parts={[['rowsWritten', 'var(--accent)']]} />
        <Bars
          title={t.runsEnded}
          periods={periods}
          parts={[
            ['failed', 'var(--bad)'],
            ['succeeded', 'var(--accent)'],
          ]}
        />
      </SimpleGrid>
    </Section>
  )
}
