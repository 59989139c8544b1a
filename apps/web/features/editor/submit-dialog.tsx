import { Text, Textarea } from '@mantine/core'
import { useQueryClient } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { toastDone } from '@/data/query-client.tsx'
import { ScheduleOffer } from '@/features/scheduler/schedule-link.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { editorMessages } from './messages.ts'
import type { JobEditor } from './use-job-editor.ts'
import { useJobWrite } from './use-job-write.ts'

export function SubmitDialog({
  editor,
  nextVersion,
  onClose,
}: {
  editor: JobEditor
  nextVersion: number
  onClose: () => void
}): ReactNode {
  const t = useMessages(editorMessages)
  const queries = useQueryClient()
  const [note, setNote] = useState('')
  const submit = useJobWrite(async () => {
    const { id, revision } = await editor.saved()
    const { number } = await api.submitVersion({
      params: { id },
      body: { baseRevision: revision, note: note.trim() || undefined },
    })
    await Promise.all([['job', id], ['tree']].map((queryKey) => queries.invalidateQueries({ queryKey })))
    toastDone(<ScheduleOffer jobId={id}>{t.submitted(number)}</ScheduleOffer>, 5_000)
    onClose()
  })
  return (
    <FormDialog
      title={t.submitTitle(nextVersion)}
      submitLabel={t.submit}
      request={{ isPending: submit.isPending, error: null }}
      onSubmit={() => submit.mutate()}
      onClose={onClose}
    >
      <Text c="dimmed">{t.submitHelp}</Text>
      <Textarea
        label={t.note}
        placeholder={t.notePlaceholder}
        rows={3}
        maxLength={2_000}
        data-autofocus
        value={note}
        onChange={(event) => setNote(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
