import { Box } from '@mantine/core'
import { clamp } from '@mantine/hooks'
import type { ReactNode } from 'react'

const LEAST = 20
const MOST = 80
const KEY_STEPS: Readonly<Record<string, number>> = { ArrowUp: 5, ArrowDown: -5 }

interface ResizeHandleProps {
  readonly label: string
  /** The panel's share of the window's height, in percent. */
  readonly share: number
  readonly onChange: (share: number) => void
}

/** The top edge of a panel that sits at the bottom of the window. */
export function ResizeHandle({ label, share, onChange }: ResizeHandleProps): ReactNode {
  const resize = (next: number): void => onChange(clamp(next, LEAST, MOST))
  return (
    <Box
      role="separator"
      aria-label={label}
      aria-valuenow={Math.round(share)}
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      tabIndex={0}
      pos="absolute"
      top={-3}
      w="100%"
      h={6}
      style={{ zIndex: 3, cursor: 'row-resize', touchAction: 'none', userSelect: 'none' }}
      onKeyDown={({ key }) => resize(share + (KEY_STEPS[key] ?? 0))}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(100 * (1 - clientY / innerHeight))
      }}
    />
  )
}
