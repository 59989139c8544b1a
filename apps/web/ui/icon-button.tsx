import { ActionIcon, Tooltip } from '@mantine/core'
import type { TablerIcon } from '@tabler/icons-react'
import type { ComponentProps, ReactNode } from 'react'

interface IconButtonProps extends Pick<ComponentProps<'button'>, 'onClick' | 'disabled' | 'className' | 'ref'> {
  readonly icon: TablerIcon
  readonly label: string
  readonly active?: boolean
  readonly loading?: boolean
}

export function IconButton({ icon: Icon, label, active, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label} events={{ hover: true, focus: false, touch: false }}>
      <ActionIcon aria-label={label} variant={active ? 'light' : 'subtle'} color={active ? 'water' : 'gray'} {...rest}>
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  )
}
