import { Button, Text } from '@mantine/core'
import { useRouter } from 'next/navigation'
import { useEffect, useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { editorMessages } from './messages.ts'
import type { JobEditor } from './use-job-editor.ts'
import { useJobWrite } from './use-job-write.ts'

/** Where a click would take this tab, if to another page. */
function destinationOf(event: MouseEvent): string | undefined {
  if (event.ctrlKey || event.metaKey || event.shiftKey || !(event.target instanceof Element)) return undefined
  const link = event.target.closest('a')
  return link?.href && !link.hasAttribute('download') && link.pathname !== location.pathname ? link.href : undefined
}

/** Asks before a link or closing the tab takes unsaved edits away. A reload keeps them, but cannot be told from closing. */
export function LeaveGuard({ editor }: { editor: JobEditor }): ReactNode {
  const t = useMessages(editorMessages)
  const router = useRouter()
  const [destination, setDestination] = useState<string>()

  useEffect(() => {
    if (!editor.dirty) return undefined
    const listening = new AbortController()
    const options = { signal: listening.signal, capture: true }
    addEventListener('beforeunload', (event) => event.preventDefault(), options)
    // Next has no way to hold a navigation, but its links stand down when the click is prevented.
    addEventListener(
      'click',
      (event) => {
        const href = destinationOf(event)
        if (!href) return
        event.preventDefault()
        setDestination(href)
      },
      options,
    )
    return () => listening.abort()
  }, [editor.dirty])

  const saveAndLeave = useJobWrite(async (href: string) => {
    await editor.save().finally(() => setDestination(undefined))
    router.push(href)
  })

  if (!destination) return null
  const discard = (): void => {
    editor.load(editor.base)
    setDestination(undefined)
    router.push(destination)
  }
  return (
    <FormDialog
      title={t.leaveTitle}
      submitLabel={t.saveAndLeave}
      request={{ isPending: saveAndLeave.isPending, error: null }}
      aside={
        <Button variant="default" onClick={discard}>
          {t.discard}
        </Button>
      }
      onSubmit={() => saveAndLeave.mutate(destination)}
      onClose={() => setDestination(undefined)}
    >
      <Text>{t.leaveHelp}</Text>
    </FormDialog>
  )
}
