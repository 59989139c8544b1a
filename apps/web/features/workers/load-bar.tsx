import { Group, Progress, Text } from '@mantine/core'
import type { ReactNode } from 'react'

export function LoadBar({ label, used, of }: { label: string; used: number; of: number }): ReactNode {
  return (
    <Group gap={8} wrap="nowrap" w="100%">
      <Progress aria-label={label} value={of > 0 ? (100 * used) / of : 0} size={5} flex={1} />
      <Text span flex="none" miw={40} style={{ fontVariantNumeric: 'tabular-nums' }}>
        {used} / {of}
      </Text>
    </Group>
  )
}
