import { Box, Text, Title } from '@mantine/core'
import type { TreeNode } from '@penstock/studio/contract'
import { useParams } from 'next/navigation'
import { useMemo, useState, type DragEvent, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useTree } from '@/data/studio.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { SearchInput } from '@/ui/search-input.tsx'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { treeMessages } from './messages.ts'
import { NodeMenu, type TreeActions } from './node-menu.tsx'
import { TreeDialog, type TreeTask } from './tree-dialogs.tsx'
import { TreeLine } from './tree-line.tsx'
import { canMove, indexTree, visibleRows } from './tree-model.ts'
import { useTreeChange } from './use-tree-change.ts'

interface DropHandlers {
  readonly onDragOver: (event: DragEvent) => void
  readonly onDrop: (event: DragEvent) => void
}

export function ResourceTree(): ReactNode {
  const t = useMessages(treeMessages)
  const common = useMessages(commonMessages)
  const nodes = useTree()
  const { id: openJob } = useParams<{ id?: string }>()
  const [search, setSearch] = useState('')
  const [collapsed, setCollapsed] = useState<ReadonlySet<string>>(new Set())
  const [task, setTask] = useState<TreeTask>()
  const [dragged, setDragged] = useState<TreeNode>()
  const [dropFolder, setDropFolder] = useState<string | null>()
  const tree = useMemo(() => indexTree(nodes.data ?? []), [nodes.data])
  const rows = useMemo(() => visibleRows(tree, collapsed, search), [tree, collapsed, search])

  const duplicate = useTreeChange({ send: ({ id }: TreeNode) => api.duplicateNode({ params: { id } }) })
  const move = useTreeChange({
    send: ({ id, parentId }: Pick<TreeNode, 'id' | 'parentId'>) =>
      api.updateNode({ params: { id }, body: { parentId } }),
  })
  const toggle = (id: string): void => setCollapsed(collapsed.symmetricDifference(new Set([id])))
  const actions: TreeActions = {
    duplicate: duplicate.mutate,
    begin: (next) => {
      // What is about to be made should be in sight.
      if ('parentId' in next && next.parentId && collapsed.has(next.parentId)) toggle(next.parentId)
      setTask(next)
    },
  }

  const dropInto = (parentId: string | null): DropHandlers => ({
    onDragOver: (event) => {
      event.stopPropagation()
      const allowed = dragged !== undefined && canMove(tree, dragged, parentId)
      if (allowed) event.preventDefault()
      setDropFolder(allowed ? parentId : undefined)
    },
    onDrop: (event) => {
      event.stopPropagation()
      event.preventDefault()
      if (dragged) move.mutate({ id: dragged.id, parentId })
    },
  })

  return (
    <Box component="aside" aria-label={t.tree} className={layout.side} w={224} {...dropInto(null)}>
      <Box className={layout.header} pl={12} pr={10}>
        <Title order={2} flex={1}>
          {t.tree}
        </Title>
        <NodeMenu actions={actions} />
      </Box>
      <SearchInput label={t.search} value={search} onChange={setSearch} mx={10} my={7} />
      <Loaded query={nodes}>
        {() =>
          rows.length === 0 ? (
            <Text c="dimmed" size="xs" ta="center" p="md">
              {search ? common.noMatch : t.emptyTree}
            </Text>
          ) : (
            <VirtualList label={t.tree} items={rows} rowHeight={30} keyOf={({ node }) => node.id}>
              {(row) => (
                <TreeLine
                  row={row}
                  current={row.node.id === openJob}
                  actions={actions}
                  data-drop={(dragged && row.node.id === dropFolder) || undefined}
                  onToggle={() => toggle(row.node.id)}
                  onDragStart={() => setDragged(row.node)}
                  onDragEnd={() => setDragged(undefined)}
                  {...dropInto(row.node.kind === 'folder' ? row.node.id : row.node.parentId)}
                />
              )}
            </VirtualList>
          )
        }
      </Loaded>
      {task && <TreeDialog tree={tree} task={task} onClose={() => setTask(undefined)} />}
    </Box>
  )
}
