import { Badge } from '@mantine/core'
import type { ReactNode } from 'react'

interface TagProps {
  readonly tone?: 'accent' | 'good' | 'warn' | 'bad'
  /** Shown on hover. */
  readonly title?: string
  readonly children: ReactNode
}

export function Tag({ tone, title, children }: TagProps): ReactNode {
  const color = `var(--${tone ?? 'mantine-color-dimmed'})`
  return (
    <Badge component="span" title={title} c={color} bg={`color-mix(in srgb, ${color} 11%, transparent)`}>
      {children}
    </Badge>
  )
}
