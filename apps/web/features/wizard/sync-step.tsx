import { Select, SimpleGrid, Stack } from '@mantine/core'
import { CREATE_MODES, type SinkNode } from '@penstock/core'
import type { ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import { FirstRunChoice } from '@/features/alert/message-form.tsx'
import { NewFilesSection } from '@/features/reading/new-files-section.tsx'
import { useFeed } from '@/features/route/feed.ts'
import { isSharded } from '@/features/route/planned-tables.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { ByTimeSection } from '@/features/series/by-time-section.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { PageBody } from '@/ui/page.tsx'
import { Section } from '@/ui/section.tsx'
import { wizardMessages } from './messages.ts'
import { SqlStatements } from './sql-statements.tsx'
import { UpsertKeys } from './upsert-keys.tsx'
import { WriteModes } from './write-modes.tsx'

const ON_SCHEMA_CHANGE = ['apply', 'stop'] as const

interface SyncStepProps extends RouteEditorProps {
  readonly incremental: boolean
  /** The template is incremental, so that is no choice. */
  readonly needsCursor: boolean
  readonly starter: RunStarter
}

export function SyncStep({ incremental, needsCursor, starter, ...props }: SyncStepProps): ReactNode {
  const t = useMessages(wizardMessages)
  const { source, sink } = props.route
  const target = usePlace(sink)?.manifest
  const sourcePlace = usePlace(source)
  // On the canvas, a source is edited in its own panel.
  const origin = useFeed() ? undefined : sourcePlace?.manifest
  const hasNewFiles = origin?.source?.newFiles && (!incremental || source.onlyNewFiles)
  const adds = incremental ? 'changes' : source.onlyNewFiles ? 'new-files' : 'everything'
  // An incremental job must keep its target, and shards share theirs.
  const createModes = CREATE_MODES.filter(
    (mode) => mode !== 'recreate' || mode === sink.create || (adds === 'everything' && !isSharded(source)),
  )
  const upserts = sink.mode === 'upsert' && target?.sink?.modes.includes('upsert') !== false
  // Statements that the target cannot run stay in sight, to be removed.
  const hasSql = !target || target.sql || sink.sqlBefore.length + sink.sqlAfter.length > 0
  const sqlHelp = (target?.sink?.filesOnly ?? target?.sink?.idempotent) ? t.sqlOnceHelp : t.sqlHelp
  const change = (changes: Partial<SinkNode>): void => props.onChange({ source, sink: { ...sink, ...changes } })
  return (
    <PageBody>
      <Stack gap={24}>
        {origin?.seriesModel && !needsCursor && <ByTimeSection {...props} incremental={incremental} />}
        <WriteModes sink={sink} abilities={target?.sink} adds={adds} onChange={change} />
        {hasNewFiles && (
          <NewFilesSection
            source={source}
            starter={starter}
            onChange={(changed) => props.onChange({ source: changed, sink })}
          />
        )}
        {/* Keys also shape a created table, so any that are set stay in sight in every mode. */}
        {(upserts || sink.tables.some(({ keys }) => keys)) && (
          <Section title={t.keys} description={t.keysHelp}>
            <UpsertKeys {...props} />
          </Section>
        )}
        {target?.sink?.messages && !target.sink.messages.show && incremental && (
          <FirstRunChoice sink={sink} onChange={change} />
        )}
        {!target?.sink?.messages && (
          <Section title={t.targetTables}>
            <SimpleGrid cols={2} spacing="sm">
              <Select
                label={t.create}
                description={
                  sink.create === 'if-missing' && target?.sink?.filesOnly ? t.createFilesHelp : t[`${sink.create}Help`]
                }
                data={createModes.map((value) => ({ value, label: t[value] }))}
                value={sink.create}
                allowDeselect={false}
                onChange={(create) => create && change({ create })}
              />
              <Select
                label={t.onSchemaChange}
                description={t[`${sink.onSchemaChange}Help`]}
                data={ON_SCHEMA_CHANGE.map((value) => ({ value, label: t[value] }))}
                value={sink.onSchemaChange}
                allowDeselect={false}
                onChange={(onSchemaChange) => onSchemaChange && change({ onSchemaChange })}
              />
            </SimpleGrid>
          </Section>
        )}
        {hasSql && (
          <Section title={t.sql} description={sqlHelp}>
            <SimpleGrid cols={2} spacing="sm">
              {(['sqlBefore', 'sqlAfter'] as const).map((when) => (
                <SqlStatements
                  key={when}
                  when={when}
                  statements={sink[when]}
                  help={sqlHelp}
                  rules={target?.sql}
                  onChange={(statements) => change({ [when]: statements })}
                />
              ))}
            </SimpleGrid>
          </Section>
        )}
      </Stack>
    </PageBody>
  )
}
