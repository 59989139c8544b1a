import type { CursorChoices, JobDocumentInput, Route } from '@penstock/core'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api } from '@/data/api.ts'
import { CATALOG_CACHING } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import type { PlannedTable } from '@/features/route/planned-tables.ts'

/** Asks with only what names the tables, so that choosing a cursor keeps the answer. */
export function useCursorChoices(
  { source, sink }: Route,
  planned: readonly PlannedTable[],
): UseQueryResult<CursorChoices[]> {
  const { id, kind, connection, database, schema, folder, options, allTables } = source
  const parameters = useJobParameters()
  const tables = planned
    .filter((table) => !allTables || table.kind !== 'table' || table.reading.pattern || table.reading.options)
    .map(({ reading: { name, query, pattern, options } }) => ({ name, query, pattern, options }))
  const document: JobDocumentInput = {
    nodes: [
      { id, kind, connection, database, schema, folder, options, allTables, tables },
      { id: sink.id, kind: 'sink' },
    ],
    edges: [{ from: id, to: sink.id }],
    settings: { timeZone: parameters?.timeZone },
    parameters: parameters?.declared.slice(),
  }
  return useQuery({
    ...CATALOG_CACHING,
    queryKey: ['catalog', 'cursor-choices', document],
    queryFn: () => api.listCursorChoices({ body: { document } }),
  })
}
