import { Button } from '@mantine/core'
import type { ReactNode } from 'react'

interface FaultFilterProps {
  readonly on: boolean
  readonly onChange: (on: boolean) => void
  readonly children: string
}

/** A count of faults that, when pressed, narrows a list to them. */
export function FaultFilter({ on, onChange, children }: FaultFilterProps): ReactNode {
  return (
    <Button
      size="compact-xs"
      fz="xs"
      color="red"
      c="var(--bad)"
      variant={on ? 'light' : 'subtle'}
      aria-pressed={on}
      onClick={() => onChange(!on)}
    >
      {children}
    </Button>
  )
}
