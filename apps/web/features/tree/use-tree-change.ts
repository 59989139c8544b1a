import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'

interface TreeChange<Input, Result> {
  readonly send: (input: Input) => Promise<Result>
  /** Called once the tree shows the change. */
  readonly onDone?: (result: Result) => void
  readonly inDialog?: boolean
}

export function useTreeChange<Result, Input = void>({
  send,
  onDone,
  inDialog,
}: TreeChange<Input, Result>): UseMutationResult<Result, Error, Input> {
  const queries = useQueryClient()
  return useMutation({
    meta: inDialog ? SHOWS_OWN_ERROR : undefined,
    mutationFn: send,
    onSuccess: async (result) => {
      await queries.invalidateQueries({ queryKey: ['tree'] })
      onDone?.(result)
    },
  })
}
