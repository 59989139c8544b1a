import { specOf, type JobDocument, type JobNode, type Locale } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { useCallback } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { wizardMessages } from '../wizard/messages.ts'
import { stemOf } from './ids.ts'

function titleOf(node: JobNode, connections: readonly SavedConnection[], locale: Locale): string {
  if (node.label !== undefined) return node.label
  const numbering = new RegExp(`^${stemOf(node)}(?:-(\\d+))?$`).exec(node.id)
  // Someone chose this id, so it says more than the kind of node would.
  if (!numbering) return node.id
  if (node.kind === 'transform') return [specOf(node.transform).title[locale], numbering[1]].filter(Boolean).join(' ')
  if (node.kind === 'source' && !node.allTables && node.tables.length === 1) return node.tables[0]!.name
  return connections.find(({ id }) => id === node.connection)?.name ?? wizardMessages[node.kind][locale]
}

/** What the studio calls a node: its label, or else what it is. */
export function useNodeTitle(): (node: JobNode) => string {
  const connections = useConnections().data
  const { locale } = useLocale()
  return useCallback((node) => titleOf(node, connections ?? [], locale), [connections, locale])
}

/** For checks, so that their messages call each node what the screen does. */
export function withTitles(document: JobDocument, title: (node: JobNode) => string): JobDocument {
  return { ...document, nodes: document.nodes.map((node) => ({ ...node, label: title(node) })) }
}
