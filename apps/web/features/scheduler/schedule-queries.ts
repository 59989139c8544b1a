import { isActive, type Run, type ScheduledJob } from '@penstock/studio/contract'
import {
  useMutation,
  useQuery,
  useQueryClient,
  type QueryClient,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query'
import { api } from '@/data/api.ts'
import { toastDone } from '@/data/query-client.tsx'
import { noteStartedRun } from '@/features/runs/run-queries.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { schedulerMessages } from './messages.ts'

/** A long list costs more to read, so it is read less often. */
const pauseFor = (jobs = 0): number => (jobs > 200 ? 10_000 : 2_000)

export function useSchedules(): UseQueryResult<ScheduledJob[]> {
  return useQuery({
    queryKey: ['schedules'],
    queryFn: () => api.listSchedules(),
    refetchInterval: ({ state }) => pauseFor(state.data?.length),
  })
}

export function useSchedule(id: string): UseQueryResult<ScheduledJob> {
  return useQuery({
    queryKey: ['schedules', id],
    queryFn: () => api.getSchedule({ params: { id } }),
    refetchInterval: ({ state }) => (state.data?.lastRuns.some(({ status }) => isActive(status)) ? 1_000 : 2_000),
  })
}

export async function noteSchedule(queries: QueryClient, changed: ScheduledJob): Promise<void> {
  // An answer that is under way would put the old schedule back.
  await queries.cancelQueries({ queryKey: ['schedules'], predicate: ({ state }) => state.data !== undefined })
  queries.setQueryData(['schedules', changed.jobId], changed)
  queries.setQueryData<ScheduledJob[]>(['schedules'], (jobs) =>
    jobs?.map((job) => (job.jobId === changed.jobId ? changed : job)),
  )
}

export function useRunNow(id: string): UseMutationResult<Run, Error, void> {
  const t = useMessages(schedulerMessages)
  const queries = useQueryClient()
  return useMutation({
    mutationFn: () => api.runNow({ params: { id } }),
    onSuccess: async (run) => {
      toastDone(t.queued(run.jobName, run.version ?? 0))
      await Promise.all([noteStartedRun(queries, run), queries.invalidateQueries({ queryKey: ['schedules'] })])
    },
  })
}

/** The zone of the latest version, which a new schedule starts with. */
export function useJobZone({ jobId: id, latestVersion: number }: ScheduledJob): UseQueryResult<string> {
  return useQuery({
    queryKey: ['job', id, 'zone', number],
    queryFn: async () => (await api.getVersion({ params: { id, number } })).document.settings.timeZone,
    placeholderData: (zone) => zone,
    staleTime: Infinity,
  })
}
