import { Center, EmptyState } from '@mantine/core'
import type { TablerIcon } from '@tabler/icons-react'
import type { ReactNode } from 'react'

interface EmptyProps {
  readonly icon: TablerIcon
  readonly title: string
  readonly description?: string
  /** What to do about it. */
  readonly children?: ReactNode
}

export function Empty({ icon: Icon, title, description, children }: EmptyProps): ReactNode {
  return (
    <Center flex={1} p="lg" mih={0}>
      <EmptyState
        size="sm"
        maw={420}
        icon={<Icon size={24} />}
        withIndicatorBackground
        title={title}
        description={description}
      >
        {children && <EmptyState.Actions mt={8}>{children}</EmptyState.Actions>}
      </EmptyState>
    </Center>
  )
}
