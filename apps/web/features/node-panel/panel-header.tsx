import { Group, Menu } from '@mantine/core'
import type { JobDocument, JobNode } from '@penstock/core'
import { IconArrowLeft, IconArrowRight, IconX } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { NodeIcon } from '@/features/canvas/node-icon.tsx'
import { useNodeTitle } from '@/features/canvas/node-title.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { IconButton } from '@/ui/icon-button.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { panelMessages } from './messages.ts'
import classes from './panel.module.css'

interface NeighboursProps {
  readonly document: JobDocument
  readonly node: JobNode
  readonly side: 'before' | 'after'
  readonly onOpen: (nodeId: string) => void
}

function Neighbours({ document: { nodes, edges }, node, side, onOpen }: NeighboursProps): ReactNode {
  const t = useMessages(panelMessages)
  const title = useNodeTitle()
  const [near, far] = side === 'before' ? (['to', 'from'] as const) : (['from', 'to'] as const)
  const ids = new Set(edges.filter((edge) => edge[near] === node.id).map((edge) => edge[far]))
  const [first, ...others] = nodes.filter(({ id }) => ids.has(id))
  const icon = side === 'before' ? IconArrowLeft : IconArrowRight
  const label = side === 'before' ? t.previous : t.next
  if (!first) return <IconButton icon={icon} label={label} disabled className={classes.idle} />
  if (others.length === 0)
    return <IconButton icon={icon} label={t[side](title(first))} onClick={() => onOpen(first.id)} />
  return (
    <Menu>
      <Menu.Target>
        <IconButton icon={icon} label={label} />
      </Menu.Target>
      <Menu.Dropdown>
        {[first, ...others].map((other) => (
          <Menu.Item key={other.id} leftSection={<NodeIcon node={other} size={16} />} onClick={() => onOpen(other.id)}>
            {title(other)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  )
}

interface PanelHeaderProps {
  readonly document: JobDocument
  readonly node: JobNode
  readonly onChange: (node: JobNode) => void
  readonly onOpen?: (nodeId: string) => void
  readonly onClose: () => void
  readonly children: ReactNode
}

export function PanelHeader({ document, node, onChange, onOpen, onClose, children }: PanelHeaderProps): ReactNode {
  const t = useMessages(panelMessages)
  const common = useMessages(commonMessages)
  const title = useNodeTitle()
  const name = useTyped(title(node), (text) => onChange({ ...node, label: text.trim() || undefined }))
  return (
    <header className={classes.header}>
      <span className={classes.emblem}>
        <NodeIcon node={node} />
      </span>
      <input
        {...name}
        className={classes.name}
        aria-label={t.name}
        placeholder={title({ ...node, label: undefined })}
        maxLength={255}
        spellCheck={false}
        onChange={(event) => name.onChange(event.currentTarget.value)}
      />
      {children}
      <Group gap={2} ml="auto" wrap="nowrap" flex="none">
        {onOpen && <Neighbours document={document} node={node} side="before" onOpen={onOpen} />}
        {onOpen && <Neighbours document={document} node={node} side="after" onOpen={onOpen} />}
        <IconButton icon={IconX} label={common.close} onClick={onClose} />
      </Group>
    </header>
  )
}
