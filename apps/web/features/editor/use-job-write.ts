import { useMutation, type UseMutationResult } from '@tanstack/react-query'
import { createContext, use } from 'react'
import { SHOWS_OWN_ERROR, toastError } from '@/data/query-client.tsx'
import { staleRevision } from './use-job-editor.ts'

/** Told the job's current revision when a write is refused as stale. */
export const StaleWriteContext = createContext<(revision: number) => void>(() => undefined)

/** A request that names the revision it is based on: save, submit, switch or run. */
export function useJobWrite<Input = void>(
  send: (input: Input) => Promise<unknown>,
): UseMutationResult<unknown, Error, Input> {
  const onStale = use(StaleWriteContext)
  return useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: send,
    onError: (error) => {
      const revision = staleRevision(error)
      if (revision === undefined) toastError(error)
      else onStale(revision)
    },
  })
}
