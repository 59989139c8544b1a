import { say, type Locale } from '../localized.ts'
import { specOf } from '../transform/specs.ts'
import type { JobNode } from './document.ts'

const ENDS = { source: say('Source', '来源'), sink: say('Target', '目标') }

/** What the id of a new node of this kind starts with. */
export function stemOf(node: JobNode): string {
  if (node.kind === 'transform') return node.transform
  return node.kind === 'sink' ? 'target' : 'source'
}

/** What the studio calls a node: its label, or else what it is. */
export function nodeTitle(
  node: JobNode,
  connections: readonly { readonly id: string; readonly name: string }[],
  locale: Locale,
): string {
  if (node.label !== undefined) return node.label
  const numbering = new RegExp(`^${stemOf(node)}(?:-(\\d+))?$`).exec(node.id)
  // Someone chose this id, so it says more than the kind of node would.
  if (!numbering) return node.id
  if (node.kind === 'transform') return [specOf(node.transform).title[locale], numbering[1]].filter(Boolean).join(' ')
  if (node.kind === 'source' && !node.allTables && node.tables.length === 1) return node.tables[0]!.name
  return connections.find(({ id }) => id === node.connection)?.name ?? ENDS[node.kind][locale]
}
