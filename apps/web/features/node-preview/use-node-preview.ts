import type { JobDocument, NodePreview } from '@penstock/core'
import { hashKey, keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query'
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
export function useNodePreview(document: JobDocument, node: string, enabled = true): PreviewState {
  const queries = useQueryClient()
  const { asked, waits } = useQuestion(document, node)
  const [table, chooseTable] = useState<string>()
  const [stoppedAt, setStoppedAt] = useState<string>()
  const queryKey = ['catalog', 'node-preview', node, table, asked]
  const isStopped = stoppedAt === hashKey(queryKey)
  const { data, error, isFetching, refetch } = useQuery({
    ...CATALOG_CACHING,
    queryKey,
    gcTime: 0,
    enabled: useConnections().isSuccess && enabled && !isStopped,
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) => api.previewNode({ body: { document: JSON.parse(asked), node, table }, signal }),
  })
  return {
    data,
    error,
    status: isFetching || waits ? 'updating' : isStopped ? 'stopped' : 'current',
    chooseTable,
    refresh() {
      setStoppedAt(undefined)
      void refetch()
    },
    stop() {
      setStoppedAt(hashKey(queryKey))
      void queries.cancelQueries({ queryKey })
    },
  }
}
