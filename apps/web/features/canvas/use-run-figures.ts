import type { JobDocument } from '@penstock/core'
import { useMemo } from 'react'
import { useRun, useRunDocument } from '@/features/runs/run-queries.ts'
import { runFigures, unchangedNodes, type RunFigures } from './run-figures.ts'

/** The figures of a run that moved rows, for the nodes that no edit has touched since. */
export function useRunFigures(runId: string | undefined, { nodes, edges }: JobDocument): RunFigures | undefined {
  const run = useRun(runId).data
  const ran = useRunDocument(runId).data
  const unchanged = useMemo(() => ran && unchangedNodes(ran, { nodes, edges }), [ran, nodes, edges])
  return useMemo(() => {
    if (!run || !ran || !['sync', 'reload', 'retry-rejected'].includes(run.action.kind)) return undefined
    return new Map([...runFigures(ran, run)].filter(([id]) => unchanged?.has(id)))
  }, [run, ran, unchanged])
}
