import { Button } from '@mantine/core'
import { IconChevronDown, IconChevronRight } from '@tabler/icons-react'
import type { ReactNode } from 'react'

interface DisclosureProps {
  readonly open: boolean
  readonly onChange: (open: boolean) => void
  readonly children: string
}

/** Shows or hides what follows it. */
export function Disclosure({ open, onChange, children }: DisclosureProps): ReactNode {
  return (
    <Button
      variant="transparent"
      color="gray"
      size="compact-sm"
      w="fit-content"
      flex="none"
      px={0}
      aria-expanded={open}
      leftSection={open ? <IconChevronDown size={14} /> : <IconChevronRight size={14} />}
      onClick={() => onChange(!open)}
    >
      {children}
    </Button>
  )
}
