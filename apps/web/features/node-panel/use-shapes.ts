import { toProblem, type GraphShapes, type JobDocument, type NodeShape, type Problem } from '@penstock/core'
import { useQuery } from '@tanstack/react-query'
import { useMemo, useState } from 'react'
import { api } from '@/data/api.ts'
import { CATALOG_CACHING } from '@/data/catalog.ts'
import { jobProblems, useConnections } from '@/data/studio.ts'
import { useQuestion } from './use-question.ts'

export interface Shapes {
  /** Has every node. Until a worker has answered, it holds only the faults that need no connection to be seen. */
  readonly data: GraphShapes
  /** Why no answer came, unless that is among a node's problems. */
  readonly error: Error | null
  /** No answer has come yet. */
  readonly isPending: boolean
  /** The worker's part of `data` is for an earlier state of the document. */
  readonly isFetching: boolean
  readonly refetch: () => unknown
}

function merged({ problems = [], ...shape }: Partial<NodeShape> = {}, seen: readonly Problem[] = []): NodeShape {
  const further = problems.filter(({ message }) => !seen.some((other) => other.message.en === message.en))
  return { ports: {}, ...shape, problems: [...further, ...seen] }
}

/** What reaches and leaves each node, and what is wrong with it. With `nodeId`, also the columns at that node. */
export function useShapes(document: JobDocument, nodeId?: string): Shapes {
  const connections = useConnections().data
  const { titled, latest, asked } = useQuestion(document, nodeId)
  const {
    data: fresh,
    error,
    isFetching,
    refetch,
  } = useQuery({
    ...CATALOG_CACHING,
    gcTime: 30_000,
    enabled: connections !== undefined && asked === latest,
    queryKey: ['catalog', 'shapes', nodeId, asked],
    queryFn: ({ signal }) => api.describeGraph({ body: { document: JSON.parse(asked), node: nodeId }, signal }),
  })
  // Columns stay on offer while the next answer is on its way, and when it fails.
  const [data, keep] = useState(fresh)
  if (fresh && fresh !== data) keep(fresh)
  const { template } = document
  const shapes = useMemo((): GraphShapes => {
    const seen = Map.groupBy(jobProblems({ ...titled, version: 1, template }, connections), ({ at }) => at?.node)
    const answered = new Map(Object.entries((!error && data?.nodes) || {}))
    const nodes = Object.fromEntries(titled.nodes.map(({ id }) => [id, merged(answered.get(id), seen.get(id))]))
    return { inputs: {}, outputs: {}, ...data, nodes }
  }, [titled, template, connections, data, error])
  const reason = error && toProblem(error).message.en
  const isShown = Object.values(shapes.nodes).some(({ problems }) =>
    problems.some(({ message }) => message.en === reason),
  )
  return {
    data: shapes,
    error: isShown ? null : error,
    isPending: !data && !error,
    isFetching: isFetching || asked !== latest,
    refetch,
  }
}
