import type { JobDocument } from '@penstock/core'
import type { DraftSummary, Job } from '@penstock/studio/contract'
import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { api } from '@/data/api.ts'

export type HistoryKind = Job['origin']['kind']
export type HistoryEntry = DraftSummary & { readonly note?: string | null }
/** A draft or a version. */
export type Saved = Job['origin']

export const HISTORY_REQUESTS = {
  draft: { list: api.listDrafts, read: api.getDraft, switchTo: api.switchToDraft },
  version: { list: api.listVersions, read: api.getVersion, switchTo: api.switchToVersion },
}

/** Newest first. */
export function useHistory(id: string, kind: HistoryKind): UseQueryResult<HistoryEntry[]> {
  return useQuery({
    queryKey: ['history', id, kind],
    queryFn: (): Promise<HistoryEntry[]> => HISTORY_REQUESTS[kind].list({ params: { id } }),
    gcTime: 0,
  })
}

export function useSavedDocument(id: string, saved: Saved | undefined): UseQueryResult<JobDocument> {
  return useQuery({
    queryKey: ['history', id, saved?.kind, saved?.number],
    queryFn: saved
      ? async (): Promise<JobDocument> =>
          (await HISTORY_REQUESTS[saved.kind].read({ params: { id, number: saved.number } })).document
      : skipToken,
    staleTime: Infinity,
  })
}

/** One side of a comparison, as a URL has it: `draft-3`, `version-2`, or `current` for what is in the editor. */
export function sideName(saved?: Saved): string {
  return saved ? `${saved.kind}-${saved.number}` : 'current'
}

export function savedOf(side: string): Saved | undefined {
  const [, kind, number] = /^(draft|version)-(\d{1,9})$/.exec(side) ?? []
  return kind ? { kind: kind as HistoryKind, number: Number(number) } : undefined
}

export function comparisonOf(before?: Saved, after?: Saved): { compare: string } {
  return { compare: `${sideName(before)}..${sideName(after)}` }
}
