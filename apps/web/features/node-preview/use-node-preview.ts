import type { JobDocument, NodePreview } from '@penstock/core'
import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query'
import { useState } from 'react'
import { api } from '@/data/api.ts'
import { CATALOG_CACHING } from '@/data/catalog.ts'
import { useConnections } from '@/data/studio.ts'
import { useQuestion } from '@/features/node-panel/use-question.ts'

export interface PreviewState {
  /** The last answer, which stays while the next is on its way. */
  readonly data: NodePreview | undefined
  readonly error: Error | null
  readonly status: 'updating' | 'stopped' | 'current'
  readonly chooseTable: (table: string) => void
  readonly refresh: () => void
  readonly stop: () => void
}

/** Follows the node's settings. A preview that an edit, Stop or closing makes needless is stopped on the worker. */
export function useNodePreview(document: JobDocument, node: string): PreviewState {
  const queries = useQueryClient()
  const { latest, asked } = useQuestion(document, node)
  const [table, chooseTable] = useState<string>()
  const [stoppedAt, setStoppedAt] = useState<{ readonly table?: string; readonly latest: string }>()
  const queryKey = ['catalog', 'node-preview', node, table, asked]
  const isStopped = stoppedAt?.latest === latest && stoppedAt.table === table
  const { data, error, isFetching, refetch } = useQuery({
    ...CATALOG_CACHING,
    queryKey,
    gcTime: 0,
    enabled: useConnections().isSuccess && !isStopped && asked === latest,
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) => api.previewNode({ body: { document: JSON.parse(asked), node, table }, signal }),
  })
  return {
    data,
    error,
    status: isStopped ? 'stopped' : isFetching || asked !== latest ? 'updating' : 'current',
    chooseTable,
    refresh() {
      setStoppedAt(undefined)
      void refetch()
    },
    stop() {
      setStoppedAt({ table, latest })
      void queries.cancelQueries({ queryKey })
    },
  }
}
