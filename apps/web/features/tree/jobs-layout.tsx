'use client'

import type { ReactNode } from 'react'
import { ResourceTree } from './resource-tree.tsx'
import classes from './tree.module.css'

export function JobsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className={classes.jobs}>
      <ResourceTree />
      {children}
    </div>
  )
}
