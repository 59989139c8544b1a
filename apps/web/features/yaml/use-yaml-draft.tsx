import { Button, Group, Text } from '@mantine/core'
import { useEffect, useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { yamlMessages } from './messages.ts'

/** Text of the YAML view that is no job yet. It outlives the view, and a reload. */
export interface YamlDraft {
  readonly text: string | undefined
  readonly unapplied: boolean
  readonly keep: (text: string | undefined) => void
  /** Goes on at once, unless there is such text: then the user decides. */
  readonly guard: (proceed: () => void) => void
  readonly dialog: ReactNode
}

function store(key: string, text: string | undefined): void {
  try {
    sessionStorage.removeItem(key)
    // A pasted job file may hold passwords.
    if (text !== undefined && !/\bconnections["']?\s*:/.test(text)) sessionStorage.setItem(key, text)
  } catch {
    // With no room, the warning before a reload has to do.
  }
}

export function useYamlDraft(jobId: string, showYaml: () => void): YamlDraft {
  const t = useMessages(yamlMessages)
  const key = `penstock-yaml-${jobId}`
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? undefined)
  const [waiting, setWaiting] = useState<{ readonly proceed: () => void }>()
  const unapplied = text !== undefined

  useEffect(() => {
    if (!unapplied) return undefined
    const listening = new AbortController()
    addEventListener('beforeunload', (event) => event.preventDefault(), { signal: listening.signal })
    return () => listening.abort()
  }, [unapplied])

  function keep(next: string | undefined): void {
    store(key, next)
    setText(next)
  }

  function answer(discards: boolean): void {
    setWaiting(undefined)
    if (!discards) return showYaml()
    keep(undefined)
    waiting?.proceed()
  }

  const dialog = waiting && (
    <Dialog title={t.guardTitle} onClose={() => setWaiting(undefined)}>
      <Text>{t.guardHelp}</Text>
      <Group gap={8} mt={20} justify="flex-end">
        <Button variant="default" onClick={() => answer(true)}>
          {t.goOn}
        </Button>
        <Button data-autofocus onClick={() => answer(false)}>
          {t.correct}
        </Button>
      </Group>
    </Dialog>
  )
  return { text, unapplied, keep, guard: (proceed) => (unapplied ? setWaiting({ proceed }) : proceed()), dialog }
}
