import { Button, TextInput } from '@mantine/core'
import type { Manifest, SinkNode } from '@penstock/core'
import type { ReactNode } from 'react'
import { seriesModelAt, usePlace, type Place } from '@/data/catalog.ts'
import { useJobParameters } from '@/data/job-parameters.ts'
import { useConnections } from '@/data/studio.ts'
import { MessageOptions, SampleMessage } from '@/features/alert/message-form.tsx'
import { useNodePreview } from '@/features/node-preview/use-node-preview.ts'
import { ROLE_OPTIONS } from '@/features/roles/role-model.ts'
import { routeMessages } from '@/features/route/messages.ts'
import { Planner } from '@/features/route/planned-route.tsx'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import { withSinkTable, type RouteEditorProps } from '@/features/route/route-edits.ts'
import { tableMappingMessages } from '@/features/table-mapping/messages.ts'
import { TableOptionsForm } from '@/features/table-options/table-options-form.tsx'
import {
  compressionsOf,
  defaultFormat,
  faultyTableOptions,
  keptOptions,
  shownFields,
  tidyOptions,
} from '@/features/table-options/table-options.ts'
import { sinkFittedTo } from '@/features/wizard/connector-settings.ts'
import { EndpointInputs } from '@/features/wizard/endpoints-step.tsx'
import { WriteModeSelect } from '@/features/wizard/write-modes.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { useTyped } from '@/ui/use-typed.ts'
import { panelMessages } from './messages.ts'
import type { PartProps } from './panel-props.ts'
import { hasCursor, sourcesOf } from './routes.ts'
import { SetupView } from './setup-view.tsx'
import { SinkFeed } from './sink-feed.tsx'

type SinkProps = PartProps<SinkNode>

function TargetName({ table, route, onChange }: RouteEditorProps & { table: PlannedTable }): ReactNode {
  const t = useMessages(routeMessages)
  const { becomes } = useMessages(tableMappingMessages)
  const typed = useTyped(table.wanted, (name) =>
    onChange(withSinkTable(route, table.name, { name: name.trim() || undefined })),
  )
  const state = table.exists === undefined ? undefined : table.exists ? t.exists : t.willCreate
  return (
    <TextInput
      {...typed}
      label={t.targetTable}
      description={[state, table.target !== table.wanted && `${becomes} ${table.target}`].filter(Boolean).join(' · ')}
      placeholder={table.wanted}
      maxLength={255}
      spellCheck={false}
      onChange={(event) => typed.onChange(event.currentTarget.value)}
    />
  )
}

/** The connector's options for all tables. */
function SinkOptions({ node, manifest, onChange }: SinkProps & { manifest: Manifest }): ReactNode {
  const side = manifest.sink ?? {}
  const { options = {} } = node
  const usual = defaultFormat(side)
  const format = options['format'] ?? usual
  const fields = shownFields(side, format, options).filter(({ name }) => !ROLE_OPTIONS.has(name) || name in options)
  if (fields.length === 0) return null
  return (
    <TableOptionsForm
      fields={fields}
      options={options}
      inherited={{ compression: compressionsOf(side, format)?.[0] }}
      faulty={faultyTableOptions(side, options)}
      columns={2}
      onChange={(changed) =>
        onChange({
          ...node,
          options:
            changed['format'] === options['format']
              ? tidyOptions(changed)
              : keptOptions(changed, side, changed['format'] ?? usual),
        })
      }
    />
  )
}

/** Renaming a table upstream leaves its mapping behind, which nothing else would show. */
function UnusedMappings({ node, shapes, onChange }: SinkProps): ReactNode {
  const t = useMessages(panelMessages)
  const parameters = useJobParameters()
  const arriving = new Set(shapes.data.inputs['in']?.map(({ name }) => name))
  const unused = node.tables.filter(({ source }) => !arriving.has(parameters?.fillAll(source) ?? source))
  if (arriving.size === 0 || unused.length === 0 || shapes.isFetching) return null
  const remove = (): void => onChange({ ...node, tables: node.tables.filter((table) => !unused.includes(table)) })
  return (
    <Notice
      tone="warn"
      action={
        <Button variant="default" size="compact-sm" flex="none" onClick={remove}>
          {t.removeUnused}
        </Button>
      }
    >
      {t.unused(unused.map(({ source }) => source))}
    </Notice>
  )
}

function Writing({ place, ...props }: SinkProps & { place: Place }): ReactNode {
  const { document, node, onChange } = props
  const sources = sourcesOf(document, node)
  const adds = hasCursor(sources)
    ? 'changes'
    : sources.some(({ onlyNewFiles }) => onlyNewFiles)
      ? 'new-files'
      : 'everything'
  return (
    <>
      <SinkFeed {...props}>
        {(editing) => (
          <Planner route={editing.route} target={place}>
            {([table, ...others]) =>
              table &&
              others.length === 0 &&
              !editing.route.source.allTables && <TargetName {...editing} table={table} />
            }
          </Planner>
        )}
      </SinkFeed>
      <WriteModeSelect
        sink={node}
        abilities={place.manifest.sink}
        adds={adds}
        onChange={(changes) => onChange({ ...node, ...changes })}
      />
    </>
  )
}

export function SinkSetup(props: SinkProps): ReactNode {
  const { document, node, onChange } = props
  const place = usePlace(node)
  const preview = useNodePreview(document, node.id)
  const messages = place?.manifest.sink?.messages
  const message = place &&
    messages?.show && {
      sink: node,
      manifest: place.manifest,
      sample: preview.data?.inputs[0],
      timeZone: document.settings.timeZone,
      hasCursor: hasCursor(sourcesOf(document, node)),
      onChange,
    }
  return (
    <SetupView {...props} preview={preview} output={message && <SampleMessage {...message} />}>
      <Loaded query={useConnections()}>
        {(connections) => (
          <EndpointInputs node={node} connections={connections} fit={sinkFittedTo} onChange={onChange} />
        )}
      </Loaded>
      {place?.complete && !messages && <Writing {...props} place={place} />}
      {place && !messages?.show && !seriesModelAt(place) && <SinkOptions {...props} manifest={place.manifest} />}
      {message && <MessageOptions {...message} columns={1} />}
      <UnusedMappings {...props} />
    </SetupView>
  )
}
