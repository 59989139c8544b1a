import { Box, Flex, Text, Tooltip } from '@mantine/core'
import type { Overview } from '@penstock/studio/contract'
import type { ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { overviewMessages } from './messages.ts'

const BAR_HEIGHT = 64

export function ActivityChart({ days }: { days: Overview['days'] }): ReactNode {
  const t = useMessages(overviewMessages)
  const most = Math.max(1, ...days.map(({ succeeded, failed }) => succeeded + failed))
  const heightOf = (runs: number): number => (runs === 0 ? 0 : Math.max(3, (BAR_HEIGHT * runs) / most))
  return (
    <Flex className={layout.card} gap={8} px="md" pt="md" pb={8}>
      {days.map(({ date, succeeded, failed, rowsWritten }) => {
        const label = t.day(date, succeeded, failed, rowsWritten)
        return (
          <Tooltip key={date} label={label} openDelay={0}>
            <Box role="img" aria-label={label} flex={1}>
              <Flex direction="column" justify="flex-end" h={BAR_HEIGHT} maw={28} mx="auto">
                <Box h={heightOf(failed)} bg="var(--bad)" />
                <Box h={heightOf(succeeded)} bg="var(--accent)" />
                {succeeded + failed === 0 && <Box h={2} bg="var(--line)" />}
              </Flex>
              <Text fz={11} c="dimmed" ta="center" mt={6}>
                {date.slice(5)}
              </Text>
            </Box>
          </Tooltip>
        )
      })}
    </Flex>
  )
}
