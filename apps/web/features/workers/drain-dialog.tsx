import { Text } from '@mantine/core'
import type { WorkerInfo } from '@penstock/studio/contract'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { Notice } from '@/ui/notice.tsx'
import { isTakingWork, workersFor } from './groups.ts'
import { workerMessages } from './messages.ts'

interface DrainDialogProps {
  readonly worker: WorkerInfo
  readonly all: readonly WorkerInfo[]
  readonly onClose: () => void
}

export function DrainDialog({ worker, all, onClose }: DrainDialogProps): ReactNode {
  const t = useMessages(workerMessages)
  const queries = useQueryClient()
  const request = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.drainWorker({ params: { id: worker.id } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ['workers'] }).then(onClose),
  })
  const isLast = !workersFor(worker.group, all).some((other) => other.id !== worker.id && isTakingWork(other))
  return (
    <FormDialog
      title={t.drainNamed(worker.name)}
      submitLabel={t.drain}
      request={request}
      onSubmit={() => request.mutate()}
      onClose={onClose}
    >
      <Text>{t.drainHelp}</Text>
      {isLast && <Notice tone="warn">{t.lastOfGroup(worker.group)}</Notice>}
    </FormDialog>
  )
}
