import type { JobDocumentInput, JobSettings, Route, TableMapping } from '@penstock/core'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api } from '@/data/api.ts'
import { CATALOG_CACHING } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { useSettled } from '@/ui/use-settled.ts'
import { useFeed } from './feed.ts'
import type { PlannedTable } from './planned-tables.ts'

export interface TableInRoute {
  readonly route: Route
  readonly settings: JobSettings
  readonly table: PlannedTable
}

/** Asks with a document of this table alone, so that it is small and edits to other tables keep its answer. */
export function useMapping(
  { route: { source, sink }, settings, table }: TableInRoute,
  enabled = true,
): UseQueryResult<TableMapping> {
  const feed = useFeed()
  const own = { ...sink, tables: table.writing ? [table.writing] : [] }
  const graph =
    feed && !source.connection
      ? { nodes: feed.document.nodes.map((node) => (node.id === sink.id ? own : node)), edges: feed.document.edges }
      : {
          nodes: [{ ...source, allTables: false, tables: [table.reading] }, own],
          edges: [{ from: source.id, to: sink.id }],
        }
  const document: JobDocumentInput = {
    ...graph,
    settings,
    parameters: useJobParameters()?.declared.slice(),
  }
  return useQuery({
    ...CATALOG_CACHING,
    enabled,
    queryKey: ['catalog', 'mapping', document],
    queryFn: () => api.mapTable({ body: { document, table: table.name, node: sink.id } }),
  })
}

/** For a line of a long list: only those that stay in view ask the databases, not those that scroll by. */
export function useMappingInView(subject: TableInRoute, enabled = true): UseQueryResult<TableMapping> {
  return useMapping(subject, useSettled() && enabled)
}
