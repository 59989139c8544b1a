import { scriptOf } from '@penstock/core'
import type { Run } from '@penstock/studio/contract'
import { useRunDocument } from '@/features/runs/run-queries.ts'

/** Whether it is a run of a SQL script, which has no tables or rows to show. */
export function useRunsScript({ id, totals }: Run): boolean {
  const document = useRunDocument(id, totals.tables === 0).data
  return document !== undefined && scriptOf(document) !== undefined
}
