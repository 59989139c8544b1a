import type { JobDocument, TableReport } from '@penstock/core'
import { useNodeTitle } from '@/features/canvas/node-title.ts'

/** In a job with several targets, whose tables may share names: a table's name with that of its node. */
export function useTargetName(
  document: JobDocument | undefined,
): ((table: Pick<TableReport, 'sink' | 'target'>) => string) | undefined {
  const titleOf = useNodeTitle()
  const sinks = document?.nodes.filter(({ kind }) => kind === 'sink') ?? []
  if (sinks.length < 2) return undefined
  return ({ sink, target }) => [...sinks.filter(({ id }) => id === sink).map(titleOf), target].join(' / ')
}
