import { useWindowEvent } from '@mantine/hooks'
import { useEffect, useRef, type ReactNode } from 'react'
import { OVERLAYS } from '@/ui/use-shortcuts.ts'
import classes from './canvas.module.css'

interface NodeSheetProps {
  readonly label: string
  readonly onClose: () => void
  readonly children: ReactNode
}

/** Lies over the canvas, and leaves the job's own buttons in reach. */
export function NodeSheet({ label, onClose, children }: NodeSheetProps): ReactNode {
  const sheet = useRef<HTMLElement>(null)
  useEffect(() => {
    if (!sheet.current?.contains(document.activeElement)) sheet.current?.focus()
  }, [])
  // Asked before the key is handled, since by then what it closed has gone.
  const closesOther = useRef(false)
  useWindowEvent(
    'keydown',
    () => (closesOther.current = document.querySelector(`${OVERLAYS}, input[data-expanded]`) !== null),
    { capture: true },
  )
  useWindowEvent('keydown', ({ key, defaultPrevented, isComposing }) => {
    if (key === 'Escape' && !defaultPrevented && !isComposing && !closesOther.current) onClose()
  })
  return (
    <div
      className={classes.backdrop}
      onMouseDown={({ target, currentTarget }) => target === currentTarget && onClose()}
    >
      <section ref={sheet} aria-label={label} tabIndex={-1} className={classes.sheet}>
        {children}
      </section>
    </div>
  )
}
