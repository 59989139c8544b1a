import { ActionIcon, Menu } from '@mantine/core'
import type { TreeNode } from '@penstock/studio/contract'
import {
  IconCopy,
  IconDots,
  IconFileImport,
  IconFilePlus,
  IconFolderPlus,
  IconFolderShare,
  IconPencil,
  IconSchema,
  IconTrash,
} from '@tabler/icons-react'
import { useRef, type ReactNode } from 'react'
import { transferMessages } from '@/features/transfer/messages.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { treeMessages } from './messages.ts'
import type { TreeTask } from './tree-dialogs.tsx'

export interface TreeActions {
  readonly begin: (task: TreeTask) => void
  readonly duplicate: (node: TreeNode) => void
}

/** The "…" menu of a node, or without one, of the tree itself. */
export function NodeMenu({ node, actions }: { node?: TreeNode; actions: TreeActions }): ReactNode {
  const t = useMessages(treeMessages)
  const transfer = useMessages(transferMessages)
  const common = useMessages(commonMessages)
  const trigger = useRef<HTMLButtonElement>(null)
  const { duplicate } = actions
  const begin = (task: TreeTask): void => {
    trigger.current?.focus() // A dialog gives the focus back to where it was, and the menu will be gone.
    actions.begin(task)
  }
  const parentId = node?.id ?? null
  return (
    <Menu position="bottom-start" width={190}>
      <Menu.Target>
        <ActionIcon ref={trigger} size={22} aria-label={t.actionsFor(node?.name ?? t.tree)}>
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {node?.kind !== 'job' && (
          <>
            <Menu.Item leftSection={<IconFilePlus size={15} />} onClick={() => begin({ kind: 'new-job', parentId })}>
              {t.newJob}
            </Menu.Item>
            <Menu.Item
              leftSection={<IconSchema size={15} />}
              onClick={() => begin({ kind: 'new-canvas-job', parentId })}
            >
              {t.newCanvasJob}
            </Menu.Item>
            <Menu.Item leftSection={<IconFileImport size={15} />} onClick={() => begin({ kind: 'import', parentId })}>
              {transfer.import}
            </Menu.Item>
            <Menu.Item
              leftSection={<IconFolderPlus size={15} />}
              onClick={() => begin({ kind: 'new-folder', parentId })}
            >
              {t.newFolder}
            </Menu.Item>
          </>
        )}
        {node?.kind === 'folder' && <Menu.Divider />}
        {node && (
          <>
            <Menu.Item leftSection={<IconPencil size={15} />} onClick={() => begin({ kind: 'rename', node })}>
              {t.rename}
            </Menu.Item>
            <Menu.Item leftSection={<IconFolderShare size={15} />} onClick={() => begin({ kind: 'move', node })}>
              {t.move}
            </Menu.Item>
            <Menu.Item leftSection={<IconCopy size={15} />} onClick={() => duplicate(node)}>
              {t.duplicate}
            </Menu.Item>
            <Menu.Item
              leftSection={<IconTrash size={15} />}
              c="var(--bad)"
              onClick={() => begin({ kind: 'delete', node })}
            >
              {common.delete}
            </Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  )
}
