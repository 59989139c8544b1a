import { manifestOf } from '@penstock/connectors/manifests'
import { checkJob, type JobDocument, type Problem } from '@penstock/core'
import type { Overview, SavedConnection, Session, TreeNode, WorkerInfo } from '@penstock/studio/contract'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api, browserTimeZone } from './api.ts'

export function useSession(): UseQueryResult<Session> {
  return useQuery({ queryKey: ['session'], queryFn: () => api.getSession() })
}

export function useConnections(): UseQueryResult<SavedConnection[]> {
  return useQuery({ queryKey: ['connections'], queryFn: () => api.listConnections() })
}

export function useConnection(id: string): UseQueryResult<SavedConnection> {
  return useQuery({ queryKey: ['connections', id], queryFn: () => api.getConnection({ params: { id } }), gcTime: 0 })
}

export function useTree(): UseQueryResult<TreeNode[]> {
  return useQuery({ queryKey: ['tree'], queryFn: () => api.getTree(), refetchInterval: 10_000 })
}

export function useOverview(): UseQueryResult<Overview> {
  return useQuery({
    queryKey: ['overview'],
    queryFn: () => api.getOverview({ query: { timeZone: browserTimeZone() } }),
    refetchInterval: 3_000,
  })
}

export function useWorkers(): UseQueryResult<WorkerInfo[]> {
  return useQuery({ queryKey: ['workers'], queryFn: () => api.listWorkers(), refetchInterval: 3_000 })
}

/** What would stop a job, given what each of its connections can do. */
export function jobProblems(document: JobDocument, connections: readonly SavedConnection[] = []): Problem[] {
  const manifests = new Map(connections.map(({ id, connector }) => [id, manifestOf(connector)]))
  return checkJob(document, (id) => manifests.get(id))
}
