import { manifestOf } from '@penstock/connectors/manifests'
import {
  tableOptions,
  type Manifest,
  type Namespace,
  type NamespaceLevel,
  type Preview,
  type SourceTable,
  type TableOptions,
  type TableSchema,
  type TableSummary,
} from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api } from './api.ts'
import { useFilled, useJobParameters, type JobParameters } from './job-parameters.ts'
import { useConnections } from './studio.ts'

/** Answers come from the user's own databases, so they are kept for a while. All keys start with `catalog`. */
export const CATALOG_CACHING = { staleTime: 60_000, refetchOnWindowFocus: false } as const

export const PREVIEW_ROWS = 100

/** A connection and a namespace within it, with the connection's defaults filled in. */
export interface Place {
  readonly connection: SavedConnection
  readonly manifest: Manifest
  /** With its parameters filled. */
  readonly namespace: Namespace
  /** As it was typed. */
  readonly chosen: Namespace
  /** A node's options, for all its tables. */
  readonly options?: TableOptions
  /** Every level that is needed is known, so tables can be listed. */
  readonly complete: boolean
}

type Choice = Namespace & { readonly options?: TableOptions }

export function placeOf(connection: SavedConnection, choice: Choice, parameters?: JobParameters): Place {
  const manifest = manifestOf(connection.connector)
  const chosen: Partial<Record<NamespaceLevel, string>> = {}
  for (const level of manifest.levels) {
    const name = choice[level] ?? connection.options[level]
    if (typeof name === 'string') chosen[level] = name
  }
  const complete = manifest.levels.every((level) => level === 'folder' || chosen[level])
  const namespace = parameters?.fillAll(chosen) ?? chosen
  return { connection, manifest, namespace, chosen, options: choice.options, complete }
}

/** Undefined where the connection is to no store of time series. */
export function seriesModelAt(place: Place | undefined): 'tree' | 'table' | undefined {
  return place?.manifest.seriesModel?.(place.connection.options)
}

export function usePlace(node: Choice & { readonly connection: string }): Place | undefined {
  const parameters = useJobParameters()
  const connection = useConnections().data?.find(({ id }) => id === node.connection)
  return connection && placeOf(connection, node, parameters)
}

/** For the `folder` level, the folders within `folder`. */
export function useNamespaces(place: Place, level: NamespaceLevel, folder?: string): UseQueryResult<string[]> {
  const { id } = place.connection
  const query = { level, database: level === 'schema' ? place.namespace.database : undefined, folder }
  return useQuery({
    ...CATALOG_CACHING,
    queryKey: ['catalog', id, 'namespaces', query],
    enabled: place.manifest.levels.length > 0,
    queryFn: level === 'schema' && !query.database ? skipToken : () => api.listNamespaces({ params: { id }, query }),
  })
}

/** The outermost level, which fails when the connection does. */
export function useFirstLevel(place: Place): UseQueryResult<string[]> {
  return useNamespaces(place, place.manifest.levels[0]!)
}

/** Here and below, nothing is asked without a place. */
export function useTables(
  place: Place | undefined,
  side: 'source' | 'sink' = 'source',
): UseQueryResult<TableSummary[]> {
  const id = place?.connection.id
  // Of a node's options, only these decide which files are tables.
  const { format, sheet } = useFilled(side === 'source' ? place?.options : undefined) ?? {}
  const query = { ...place?.namespace, side, format: format as string | undefined, sheet: sheet as string | undefined }
  return useQuery({
    ...CATALOG_CACHING,
    queryKey: ['catalog', id, 'tables', query],
    queryFn: id && place?.complete ? () => api.listTables({ params: { id }, query }) : skipToken,
  })
}

/** A table as a run would read it now. */
function useReading(place: Place | undefined, { name, query, filter, options }: SourceTable): SourceTable {
  const merged = (place?.options ?? options) && tableOptions(place?.options, options)
  return useFilled({ name, query, filter, options: merged }, place?.manifest.sql)
}

export function useTableSchema(
  place: Place | undefined,
  table: SourceTable,
  enabled = true,
): UseQueryResult<TableSchema> {
  const id = place?.connection.id
  const body = { ...place?.namespace, table: useReading(place, { ...table, filter: undefined }) }
  return useQuery({
    ...CATALOG_CACHING,
    enabled,
    queryKey: ['catalog', id, 'describe', body],
    queryFn: id ? () => api.describeTable({ params: { id }, body }) : skipToken,
  })
}

export function usePreview(place: Place | undefined, table: SourceTable): UseQueryResult<Preview> {
  const id = place?.connection.id
  const body = { ...place?.namespace, table: useReading(place, table), limit: PREVIEW_ROWS }
  return useQuery({
    ...CATALOG_CACHING,
    gcTime: 0,
    queryKey: ['catalog', id, 'preview', body],
    queryFn: id ? ({ signal }) => api.previewTable({ params: { id }, body, signal }) : skipToken,
  })
}
