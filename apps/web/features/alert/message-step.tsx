import type { SourceNode, SourceTable } from '@penstock/core'
import { IconMessage } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { usePlace, usePreview, useTables, type Place } from '@/data/catalog.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { ErrorNotice, LoadingRows } from '@/ui/loaded.tsx'
import { PageBody } from '@/ui/page.tsx'
import { MessageForm } from './message-form.tsx'
import { alertMessages } from './messages.ts'
import type { Sample } from './sample.ts'

type Show = (sample?: Sample, pending?: ReactNode) => ReactNode

function FirstRows({ place, table, show }: { place: Place; table: SourceTable; show: Show }): ReactNode {
  const { data, error, refetch } = usePreview(place, table)
  if (data) return show({ table: table.name, columns: data.columns, rows: data.rows })
  return show(undefined, error ? <ErrorNotice error={error} onRetry={refetch} /> : <LoadingRows />)
}

function FirstTable({ place, source, show }: { place: Place; source: SourceNode; show: Show }): ReactNode {
  const listed = useTables(place).data?.[0]
  const table = source.tables[0] ?? (source.allTables && listed ? { name: listed.name } : undefined)
  return table ? <FirstRows place={place} table={table} show={show} /> : show()
}

/** The wizard's message form, with the first rows of the source's first table as its sample. */
export function MessageStep({
  route: { source, sink },
  settings,
  incremental,
  onChange,
}: RouteEditorProps & { incremental: boolean }): ReactNode {
  const t = useMessages(alertMessages)
  const place = usePlace(source)
  const manifest = usePlace(sink)?.manifest
  if (!manifest) return <Empty icon={IconMessage} title={t.needsTarget} description={t.needsTargetHelp} />
  const show: Show = (sample, pending) => (
    <MessageForm
      sink={sink}
      manifest={manifest}
      sample={sample}
      pending={pending}
      timeZone={settings.timeZone}
      hasCursor={incremental}
      onChange={(changed) => onChange({ source, sink: changed })}
    />
  )
  return <PageBody>{place?.complete ? <FirstTable place={place} source={source} show={show} /> : show()}</PageBody>
}
