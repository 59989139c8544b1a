import { Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import { Clipped } from '@/ui/clipped.tsx'

/** A source table, and under it the shard where it is one of several. */
export function TableName({ name, shard }: { name: string; shard?: string }): ReactNode {
  return (
    <Stack gap={0} miw={0} lh={1.2}>
      <Clipped>{name}</Clipped>
      <Clipped dimmed>{shard}</Clipped>
    </Stack>
  )
}
