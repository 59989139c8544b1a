import { IconArrowsExchange, IconFolder, IconFolderOpen } from '@tabler/icons-react'
import Link from 'next/link'
import type { ComponentProps, ReactNode } from 'react'
import { statusMessages } from '@/features/runs/messages.ts'
import { shownStatus, StatusIcon } from '@/features/runs/status.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import layout from '@/ui/layout.module.css'
import { NodeMenu, type TreeActions } from './node-menu.tsx'
import type { TreeRow } from './tree-model.ts'
import classes from './tree.module.css'

interface TreeLineProps extends Omit<ComponentProps<'div'>, 'onToggle'> {
  readonly row: TreeRow
  readonly current: boolean
  readonly actions: TreeActions
  readonly onToggle: () => void
}

export function TreeLine({
  row: { node, depth, expanded },
  current,
  actions,
  onToggle,
  ...dragging
}: TreeLineProps): ReactNode {
  const statuses = useMessages(statusMessages)
  const Folder = expanded ? IconFolderOpen : IconFolder
  return (
    <div className={classes.line} style={{ '--depth': depth }} data-kind={node.kind} draggable {...dragging}>
      {node.kind === 'folder' ? (
        <button type="button" className={layout.item} aria-expanded={expanded} onClick={onToggle}>
          <Folder size={15} aria-hidden />
          <Clipped>{node.name}</Clipped>
        </button>
      ) : (
        <Link
          href={`/jobs/${node.id}`}
          prefetch={false}
          draggable={false}
          className={layout.item}
          aria-current={current}
        >
          <IconArrowsExchange size={15} aria-hidden />
          <Clipped>{node.name}</Clipped>
        </Link>
      )}
      {node.lastRun && (
        <span className={classes.status} role="img" aria-label={statuses[shownStatus(node.lastRun)]}>
          <StatusIcon status={shownStatus(node.lastRun)} size={13} />
        </span>
      )}
      <span className={classes.menu}>
        <NodeMenu node={node} actions={actions} />
      </span>
    </div>
  )
}
