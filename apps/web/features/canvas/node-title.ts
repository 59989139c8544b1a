import { nodeTitle, type JobDocument, type JobNode } from '@penstock/core'
import { useCallback } from 'react'
import { useConnections } from '@/data/studio.ts'
import { useLocale } from '@/i18n/locale-context.tsx'

export function useNodeTitle(): (node: JobNode) => string {
  const connections = useConnections().data
  const { locale } = useLocale()
  return useCallback((node) => nodeTitle(node, connections ?? [], locale), [connections, locale])
}

/** For checks, so that their messages call each node what the screen does. */
export function withTitles(document: JobDocument, title: (node: JobNode) => string): JobDocument {
  return { ...document, nodes: document.nodes.map((node) => ({ ...node, label: title(node) })) }
}
