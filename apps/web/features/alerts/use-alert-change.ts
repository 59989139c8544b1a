import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'

/** A dialog's request. Once the lists show its result, the dialog closes. */
export function useAlertChange<Result>(
  change: () => Promise<Result>,
  onDone: (result: Result) => void,
): UseMutationResult<Result, Error, void> {
  const queries = useQueryClient()
  return useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: change,
    onSuccess: async (result) => {
      await queries.invalidateQueries({ queryKey: ['alerts'] })
      onDone(result)
    },
  })
}
