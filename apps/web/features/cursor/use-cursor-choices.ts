import type { CursorChoices, JobDocumentInput, Route } from '@penstock/core'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api } from '@/data/api.ts'
import { CATALOG_CACHING } from '@/data/catalog.ts'
import type { PlannedTable } from '@/features/route/planned-tables.ts'

/** Asks with only what names the tables, so that choosing a cursor keeps the answer. */
export function useCursorChoices(
  { source, sink }: Route,
  planned: readonly PlannedTable[],
): UseQueryResult<CursorChoices[]> {
  const { id, kind, connection, database, schema, allTables } = source
  const tables = planned
    .filter((table) => !allTables || table.kind !== 'table' || table.reading.pattern)
    .map(({ reading: { name, query, pattern } }) => ({ name, query, pattern }))
  const document: JobDocumentInput = {
    nodes: [
      { id, kind, connection, database, schema, allTables, tables },
      { id: sink.id, kind: 'sink' },
    ],
    edges: [{ from: id, to: sink.id }],
  }
  return useQuery({
    ...CATALOG_CACHING,
    queryKey: ['catalog', 'cursor-choices', document],
    queryFn: () => api.listCursorChoices({ body: { document } }),
  })
}
