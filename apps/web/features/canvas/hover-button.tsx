import type { TablerIcon } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import classes from './graph.module.css'

interface HoverButtonProps {
  readonly icon: TablerIcon
  readonly label: string
  readonly onClick: (button: Element) => void
}

/** Lighter than `IconButton`, since a graph has hundreds. The keyboard has shortcuts for what these do. */
export function HoverButton({ icon: Icon, label, onClick }: HoverButtonProps): ReactNode {
  return (
    <button
      type="button"
      tabIndex={-1}
      className={classes.hoverButton}
      title={label}
      aria-label={label}
      onClick={(event) => {
        event.stopPropagation() // Or the click would go on to select what it has just removed or copied.
        onClick(event.currentTarget)
      }}
    >
      <Icon size={14} />
    </button>
  )
}
