import type { ReactNode } from 'react'
import layout from './layout.module.css'

/** One line of text, cut to fit; hovering shows all of it. */
export function Clipped({ children, dimmed }: { children: string | undefined; dimmed?: boolean }): ReactNode {
  if (children === undefined) return null
  return (
    <span className={dimmed ? layout.detail : layout.truncate} title={children}>
      {children.replaceAll(/\r?\n/g, '↵')}
    </span>
  )
}
