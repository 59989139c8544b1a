'use client'

import type { ReactNode } from 'react'
import layout from '@/ui/layout.module.css'
import { ResourceTree } from './resource-tree.tsx'

export function JobsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className={layout.row}>
      <ResourceTree />
      {children}
    </div>
  )
}
