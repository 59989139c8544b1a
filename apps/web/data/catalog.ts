import { manifestOf } from '@penstock/connectors/manifests'
import type {
  Manifest,
  Namespace,
  NamespaceLevel,
  Preview,
  SourceTable,
  TableSchema,
  TableSummary,
} from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api } from './api.ts'
import { useConnections } from './studio.ts'

/** Answers come from the user's own databases, so they are kept for a while. All keys start with `catalog`. */
export const CATALOG_CACHING = { staleTime: 60_000, refetchOnWindowFocus: false } as const

export const PREVIEW_ROWS = 100

/** A connection and a namespace within it, with the connection's defaults filled in. */
export interface Place {
  readonly connection: SavedConnection
  readonly manifest: Manifest
  readonly namespace: Namespace
  /** Every level is known, so tables can be listed. */
  readonly complete: boolean
}

export function placeOf(connection: SavedConnection, chosen: Namespace): Place {
  const manifest = manifestOf(connection.connector)
  const namespace: Partial<Record<NamespaceLevel, string>> = {}
  for (const level of manifest.levels) {
    const name = chosen[level] ?? connection.options[level]
    if (typeof name === 'string') namespace[level] = name
  }
  return { connection, manifest, namespace, complete: manifest.levels.every((level) => namespace[level]) }
}

export function usePlace(node: Namespace & { readonly connection: string }): Place | undefined {
  const connection = useConnections().data?.find(({ id }) => id === node.connection)
  return connection && placeOf(connection, node)
}

export function useNamespaces(place: Place, level: NamespaceLevel): UseQueryResult<string[]> {
  const { id } = place.connection
  const database = level === 'schema' ? place.namespace.database : undefined
  return useQuery({
    ...CATALOG_CACHING,
    queryKey: ['catalog', id, 'namespaces', level, database],
    queryFn:
      level === 'schema' && !database
        ? skipToken
        : () => api.listNamespaces({ params: { id }, query: { level, database } }),
  })
}

export function useTables({ connection: { id }, namespace, complete }: Place): UseQueryResult<TableSummary[]> {
  return useQuery({
    ...CATALOG_CACHING,
    queryKey: ['catalog', id, 'tables', namespace],
    queryFn: complete ? () => api.listTables({ params: { id }, query: namespace }) : skipToken,
  })
}

export function useTableSchema(
  { connection: { id }, namespace }: Place,
  { name, query }: SourceTable,
  enabled = true,
): UseQueryResult<TableSchema> {
  const body = { ...namespace, table: { name, query } }
  return useQuery({
    ...CATALOG_CACHING,
    enabled,
    queryKey: ['catalog', id, 'describe', body],
    queryFn: () => api.describeTable({ params: { id }, body }),
  })
}

export function usePreview(
  { connection: { id }, namespace }: Place,
  { name, query, filter }: SourceTable,
): UseQueryResult<Preview> {
  const body = { ...namespace, table: { name, query, filter }, limit: PREVIEW_ROWS }
  return useQuery({
    ...CATALOG_CACHING,
    gcTime: 0,
    queryKey: ['catalog', id, 'preview', body],
    queryFn: () => api.previewTable({ params: { id }, body }),
  })
}
