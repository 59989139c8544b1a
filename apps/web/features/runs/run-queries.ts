import type { JobDocument } from '@penstock/core'
import {
  isActive,
  type Input,
  type LogLine,
  type Output,
  type Run,
  type RunProgress,
  type RunTask,
  type RunTimeline,
} from '@penstock/studio/contract'
import {
  keepPreviousData,
  skipToken,
  useInfiniteQuery,
  useQuery,
  type QueryClient,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query'
import { api } from '@/data/api.ts'

const LIVE_MILLISECONDS = 500
const LOG_PAGE = 5_000
export const REJECTED_PAGE = 100

export type RunFilter = Omit<NonNullable<Input<'listRuns'>['query']>, 'cursor' | 'limit'>

/** A run changes lists and statuses, and its end may have created or filled tables. */
async function refreshAfter(queries: QueryClient, { status }: Run): Promise<void> {
  const keys = isActive(status) ? ['runs', 'tree'] : ['runs', 'tree', 'catalog']
  await Promise.all(keys.map((key) => queries.invalidateQueries({ queryKey: [key] })))
}

/** Remembers a run as queued, so that its end is noticed even if it comes before the first poll. */
export function noteStartedRun(queries: QueryClient, run: Run): Promise<void> {
  queries.setQueryData<RunProgress>(['run', run.id], { ...run, tables: [], flow: [], cursor: 0 })
  return refreshAfter(queries, run)
}

export function useRuns(filter: RunFilter): UseInfiniteQueryResult<Run[]> {
  return useInfiniteQuery({
    queryKey: ['runs', filter],
    queryFn: ({ pageParam }: { pageParam: number | undefined }) =>
      api.listRuns({ query: { ...filter, cursor: pageParam } }),
    initialPageParam: undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
    refetchInterval: ({ state }) => (state.data?.pages[0]?.runs.some(({ status }) => isActive(status)) ? 1_000 : 5_000),
  })
}

/** Asks only for the tables that changed. */
async function readRun(queries: QueryClient, id: string): Promise<RunProgress> {
  const before = queries.getQueryData<RunProgress>(['run', id])
  const run = await api.getRun({ params: { id }, query: { since: before?.cursor } })
  const tables = [...(before?.tables ?? [])]
  for (const table of run.tables) tables[table.index] = table
  if (before && before.status !== run.status) void refreshAfter(queries, run)
  return { ...run, tables: tables.filter(({ index }) => index < run.totals.tables) }
}

/** A run with all its tables. */
export function useRun(id: string | undefined): UseQueryResult<RunProgress> {
  return useQuery({
    queryKey: ['run', id],
    queryFn: id === undefined ? skipToken : ({ client }) => readRun(client, id),
    structuralSharing: false,
    refetchInterval: ({ state }) => (state.data && isActive(state.data.status) ? LIVE_MILLISECONDS : false),
  })
}

export function useRunDocument(id: string | undefined, enabled = true): UseQueryResult<JobDocument> {
  return useQuery({
    queryKey: ['run', id, 'document'],
    queryFn: id === undefined ? skipToken : () => api.getRunDocument({ params: { id } }),
    enabled,
    staleTime: Infinity,
  })
}

/** The whole log. It reads on from its last line for as long as the run has more. */
export function useRunLog({ id, logLines }: Run): UseQueryResult<LogLine[]> {
  return useQuery({
    queryKey: ['run', id, 'log'],
    queryFn: async ({ client, queryKey }) => {
      const before = client.getQueryData<LogLine[]>(queryKey) ?? []
      const { lines } = await api.listRunLogs({ params: { id }, query: { after: before.at(-1)?.seq, limit: LOG_PAGE } })
      return lines.length > 0 ? before.concat(lines) : before
    },
    structuralSharing: false,
    refetchInterval: ({ state }) => {
      if (state.error) return 2_000
      return (state.data?.at(-1)?.seq ?? 0) < logLines ? 50 : false
    },
  })
}

export function useRunTimeline({ id, status }: Run): UseQueryResult<RunTimeline & { tasks: RunTask[] }> {
  return useQuery({
    queryKey: ['run', id, 'timeline', status],
    queryFn: async () => {
      const params = { id }
      const [timeline, tasks] = await Promise.all([api.getRunTimeline({ params }), api.listRunTasks({ params })])
      return { ...timeline, tasks }
    },
    placeholderData: keepPreviousData,
    refetchInterval: isActive(status) && 1_000,
  })
}

export function useRejectedRows({ id, status }: Run, page: number): UseQueryResult<Output<'listRejectedRows'>> {
  return useQuery({
    queryKey: ['run', id, 'rejected', page, status],
    queryFn: () =>
      api.listRejectedRows({ params: { id }, query: { offset: page * REJECTED_PAGE, limit: REJECTED_PAGE } }),
    refetchInterval: isActive(status) && 2_000,
  })
}
