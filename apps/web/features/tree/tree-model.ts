import type { TreeNode } from '@penstock/studio/contract'

export interface TreeRow {
  readonly node: TreeNode
  readonly depth: number
  readonly expanded: boolean
}

export interface TreeIndex {
  readonly nodes: readonly TreeNode[]
  readonly childrenOf: (id: string | null) => readonly TreeNode[]
  /** The node and the folders above it, outermost first. */
  readonly pathTo: (id: string | null) => TreeNode[]
}

export function indexTree(nodes: readonly TreeNode[]): TreeIndex {
  const children = Map.groupBy(nodes, ({ parentId }) => parentId)
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const pathTo = (id: string | null): TreeNode[] => {
    const node = id === null ? undefined : byId.get(id)
    return node ? [...pathTo(node.parentId), node] : []
  }
  return { nodes, childrenOf: (id) => children.get(id) ?? [], pathTo }
}

export function isWithin(tree: TreeIndex, id: string | null, ancestor: TreeNode): boolean {
  return tree.pathTo(id).some((node) => node.id === ancestor.id)
}

export function canMove(tree: TreeIndex, node: TreeNode, folderId: string | null): boolean {
  return folderId !== node.parentId && !isWithin(tree, folderId, node)
}

export function pathText(tree: TreeIndex, id: string | null): string {
  return tree
    .pathTo(id)
    .map(({ name }) => name)
    .join(' / ')
}

/** The lines to draw. A search opens every folder, and keeps what matches with all above and below it. */
export function visibleRows(tree: TreeIndex, collapsed: ReadonlySet<string>, search: string): TreeRow[] {
  const wanted = search.trim().toLowerCase()
  const rowsUnder = (id: string | null, depth: number, insideMatch: boolean): TreeRow[] =>
    tree.childrenOf(id).flatMap((node) => {
      const matches = insideMatch || node.name.toLowerCase().includes(wanted)
      const expanded = node.kind === 'folder' && (wanted !== '' || !collapsed.has(node.id))
      const below = expanded ? rowsUnder(node.id, depth + 1, matches) : []
      return matches || below.length > 0 ? [{ node, depth, expanded }, ...below] : []
    })
  return rowsUnder(null, 0, false)
}
