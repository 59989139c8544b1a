import { Button, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { editorMessages } from './messages.ts'
import type { JobEditor } from './use-job-editor.ts'
import { useJobWrite } from './use-job-write.ts'

export function StaleDialog({
  editor,
  revision,
  onClose,
}: {
  editor: JobEditor
  revision: number
  onClose: () => void
}): ReactNode {
  const t = useMessages(editorMessages)
  const saveMine = useJobWrite(() => editor.save(revision).then(onClose))
  const loadTheirs = useJobWrite(() =>
    api
      .getJob({ params: { id: editor.base.id } })
      .then(editor.load)
      .then(onClose),
  )
  return (
    <FormDialog
      title={t.staleTitle}
      width={580}
      submitLabel={t.saveMine}
      request={{ isPending: saveMine.isPending, error: null }}
      aside={
        <Button variant="default" loading={loadTheirs.isPending} onClick={() => loadTheirs.mutate()}>
          {t.loadTheirs}
        </Button>
      }
      onSubmit={() => saveMine.mutate()}
      onClose={onClose}
    >
      <Text>{t.staleHelp}</Text>
    </FormDialog>
  )
}
