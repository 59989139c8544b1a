import { Box, Group, Select } from '@mantine/core'
import { IconArrowsLeftRight } from '@tabler/icons-react'
import dynamic from 'next/dynamic'
import type { ReactNode } from 'react'
import { editorMessages } from '@/features/editor/messages.ts'
import type { JobEditor } from '@/features/editor/use-job-editor.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Dialog } from '@/ui/dialog.tsx'
import { IconButton } from '@/ui/icon-button.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded, LoadingRows } from '@/ui/loaded.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { comparisonOf, savedOf, sideName, useHistory, useSavedDocument, type Saved } from './history.ts'
import { compareMessages } from './messages.ts'

const Differences = dynamic(async () => (await import('./differences.tsx')).Differences, {
  ssr: false,
  loading: LoadingRows,
})

interface SideSelectProps {
  readonly label: string
  readonly editor: JobEditor
  readonly value: Saved | undefined
  readonly onChange: (saved: Saved | undefined) => void
}

function SideSelect({ label, editor, value, onChange }: SideSelectProps): ReactNode {
  const t = useMessages(compareMessages)
  const history = useMessages(editorMessages)
  const lists = { version: useHistory(editor.base.id, 'version').data, draft: useHistory(editor.base.id, 'draft').data }
  const groups = (['version', 'draft'] as const).map((kind) => {
    const listed = lists[kind] ?? []
    const isUnlisted = value?.kind === kind && !listed.some(({ number }) => number === value.number)
    const items = [...listed, ...(isUnlisted ? [{ number: value.number, note: null }] : [])].map(
      ({ number, note }) => ({
        value: sideName({ kind, number }),
        label: note ? `${history[kind](number)} · ${note.slice(0, 60)}` : history[kind](number),
      }),
    )
    return { group: history[`${kind}s`], items }
  })
  return (
    <Select
      w={230}
      aria-label={label}
      data={[{ value: sideName(), label: editor.dirty ? history.unsaved : t.current }, ...groups]}
      value={sideName(value)}
      allowDeselect={false}
      onChange={(side) => side && onChange(savedOf(side))}
    />
  )
}

function ComparisonDialog({ editor, sides }: { editor: JobEditor; sides: string }): ReactNode {
  const t = useMessages(compareMessages)
  const [, setInUrl] = useUrlState()
  const [before, after] = sides.split('..').map(savedOf)
  const show = (old?: Saved, now?: Saved): void => setInUrl(comparisonOf(old, now))
  const current = { data: editor.document, error: null, refetch: (): void => {} }
  const [oldQuery, newQuery] = [useSavedDocument(editor.base.id, before), useSavedDocument(editor.base.id, after)]
  return (
    <Dialog title={t.compare} width={1160} onClose={() => setInUrl({ compare: undefined })}>
      <Box pos="relative">
        <Group gap={8} mb="sm" wrap="nowrap">
          <SideSelect label={t.before} editor={editor} value={before} onChange={(saved) => show(saved, after)} />
          <IconButton icon={IconArrowsLeftRight} label={t.swap} onClick={() => show(after, before)} />
          <SideSelect label={t.after} editor={editor} value={after} onChange={(saved) => show(before, saved)} />
        </Group>
        <div className={`${layout.card} ${layout.column}`} style={{ height: 'max(320px, 86vh - 130px)' }}>
          <Loaded query={before ? oldQuery : current}>
            {(old) => (
              <Loaded query={after ? newQuery : current}>
                {(now) => <Differences key={sides} before={old} after={now} />}
              </Loaded>
            )}
          </Loaded>
        </div>
      </Box>{' '}
    </Dialog>
  )
}

/** Open while the address has `?compare=version-1..draft-4`. */
export function Comparison({ editor }: { editor: JobEditor }): ReactNode {
  const [inUrl] = useUrlState()
  const sides = inUrl('compare')
  return sides !== undefined && <ComparisonDialog editor={editor} sides={sides} />
}
