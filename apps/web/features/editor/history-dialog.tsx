import { Box, Button, Group, SegmentedControl, Stack, Text, Title } from '@mantine/core'
import { IconGitCompare, IconVersions } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import {
  comparisonOf,
  HISTORY_REQUESTS,
  useHistory,
  useSavedDocument,
  type HistoryEntry,
  type HistoryKind,
  type Saved,
} from '@/features/compare/history.ts'
import { compareMessages } from '@/features/compare/messages.ts'
import { formatDateTime } from '@/i18n/format.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Dialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { Tag } from '@/ui/tag.tsx'
import { useUrlState } from '@/ui/use-url-state.ts'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { DocumentSummary } from './document-summary.tsx'
import { editorMessages } from './messages.ts'
import type { JobEditor } from './use-job-editor.ts'
import { useJobWrite } from './use-job-write.ts'

interface HistoryDialogProps {
  readonly kind: HistoryKind
  readonly editor: JobEditor
  readonly onClose: () => void
}

function EntryDetail({ kind, id, entry }: { kind: HistoryKind; id: string; entry: HistoryEntry }): ReactNode {
  const t = useMessages(editorMessages)
  const [view, setView] = useState('summary')
  const { number, author, note } = entry
  const saved = useSavedDocument(id, { kind, number })
  const views = [
    { value: 'summary', label: t.summary },
    { value: 'document', label: t.document },
  ]
  return (
    <div className={layout.column}>
      <div className={layout.bar}>
        <Title order={3} flex="none">
          {t[kind](number)}
        </Title>
        <Clipped dimmed>{author ?? undefined}</Clipped>
        <SegmentedControl
          size="xs"
          ml="auto"
          flex="none"
          aria-label={t[kind](number)}
          data={views}
          value={view}
          onChange={setView}
        />
      </div>
      {note && (
        <Text px="md" pt="sm" mah={80} flex="none" style={{ overflow: 'auto', whiteSpace: 'pre-wrap' }}>
          {note}
        </Text>
      )}
      <Loaded query={saved}>
        {(document) => <DocumentSummary document={document} inFull={view === 'document'} />}
      </Loaded>
    </div>
  )
}

/** The drafts or the versions of a job: look at any of them, compare it, and switch to it. */
export function HistoryDialog({ kind, editor, onClose }: HistoryDialogProps): ReactNode {
  const t = useMessages(editorMessages)
  const { locale } = useLocale()
  const { id, revision, origin } = editor.base
  const history = useHistory(id, kind)
  const comparing = useMessages(compareMessages)
  const [, setInUrl] = useUrlState()
  const [chosen, setChosen] = useState<number>()
  const isCurrent = (number: number): boolean => origin.kind === kind && origin.number === number
  const switchTo = useJobWrite((number: number) =>
    HISTORY_REQUESTS[kind]
      .switchTo({ params: { id, number }, body: { baseRevision: revision } })
      .then(editor.load)
      .finally(onClose),
  )

  function compare(before: Saved, after?: Saved): void {
    onClose()
    setInUrl(comparisonOf(before, after))
  }

  return (
    <Dialog title={t[`${kind}s`]} width={920} onClose={onClose}>
      <Loaded query={history}>
        {(entries) => {
          const entry = entries.find(({ number }) => number === chosen) ?? entries[0]
          if (!entry)
            return (
              <Empty
                icon={IconVersions}
                title={kind === 'draft' ? t.noDrafts : t.noVersions}
                description={kind === 'version' ? t.noVersionsHelp : undefined}
              />
            )
          const saved = { kind, number: entry.number }
          const earlier = entries[entries.indexOf(entry) + 1]?.number
          const compareButton = { variant: 'default', flex: 'none', leftSection: <IconGitCompare size={15} /> }
          return (
            <>
              <Box className={`${layout.card} ${layout.row}`} h="min(420px, 60vh)">
                <Box className={layout.side} w={230}>
                  <VirtualList label={t[`${kind}s`]} items={entries} rowHeight={48} keyOf={({ number }) => number}>
                    {({ number, createdAt, note }) => (
                      <button
                        type="button"
                        className={layout.item}
                        aria-current={number === entry.number}
                        onClick={() => setChosen(number)}
                      >
                        <Stack component="span" gap={0} flex={1} miw={0}>
                          <Clipped>{note ? `${t[kind](number)} · ${note}` : t[kind](number)}</Clipped>
                          <Clipped dimmed>{formatDateTime(createdAt, locale)}</Clipped>
                        </Stack>
                        {isCurrent(number) && <Tag tone="accent">{t.current}</Tag>}
                      </button>
                    )}
                  </VirtualList>
                </Box>
                <EntryDetail kind={kind} id={id} entry={entry} />
              </Box>
              <Group mt="md" gap={8} wrap="nowrap">
                <Text flex={1} c={editor.dirty ? 'var(--warn)' : 'dimmed'}>
                  {editor.dirty ? t.switchLosesEdits : t[`${kind}sHelp`]}
                </Text>
                {earlier !== undefined && (
                  <Button {...compareButton} onClick={() => compare({ kind, number: earlier }, saved)}>
                    {comparing.compareWith(t[kind](earlier))}
                  </Button>
                )}
                {(editor.dirty || !isCurrent(entry.number)) && (
                  <Button {...compareButton} onClick={() => compare(saved)}>
                    {comparing.compareWithCurrent}
                  </Button>
                )}
                <Button
                  flex="none"
                  disabled={isCurrent(entry.number) && !editor.dirty}
                  loading={switchTo.isPending}
                  onClick={() => switchTo.mutate(entry.number)}
                >
                  {t.switchTo(t[kind](entry.number))}
                </Button>
              </Group>
            </>
          )
        }}
      </Loaded>
    </Dialog>
  )
}
