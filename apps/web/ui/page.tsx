import { Box, Group, Title } from '@mantine/core'
import { useDocumentTitle } from '@mantine/hooks'
import type { ReactNode } from 'react'
import layout from './layout.module.css'

interface PageProps {
  readonly title: string
  /** Before the title: an icon or a way back. */
  readonly lead?: ReactNode
  /** After the title. */
  readonly detail?: ReactNode
  readonly actions?: ReactNode
  readonly children: ReactNode
}

export function usePageTitle(title: string): void {
  useDocumentTitle(`${title} · Penstock`)
}

export function Page({ title, lead, detail, actions, children }: PageProps): ReactNode {
  usePageTitle(title)
  return (
    <div className={layout.column}>
      <header className={layout.header}>
        {lead}
        <Title className={layout.truncate}>{title}</Title>
        {detail}
        <Group gap={8} ml="auto" wrap="nowrap" flex="none">
          {actions}
        </Group>
      </header>
      {children}
    </div>
  )
}

/** A scrolling body of readable width. */
export function PageBody({ width = 1080, children }: { width?: number; children: ReactNode }): ReactNode {
  return (
    <div className={layout.scroll}>
      <Box maw={width} mx="auto" p={24}>
        {children}
      </Box>
    </div>
  )
}
