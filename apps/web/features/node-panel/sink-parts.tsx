import type { SinkNode } from '@penstock/core'
import { IconDatabase, IconPlugConnected } from '@tabler/icons-react'
import { useState, type ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import { FieldMapping } from '@/features/field-mapping/field-mapping.tsx'
import { TableMapping } from '@/features/table-mapping/table-mapping.tsx'
import { SyncStep } from '@/features/wizard/sync-step.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { panelMessages } from './messages.ts'
import type { PartProps } from './panel-props.ts'
import { hasCursor, sourcesOf } from './routes.ts'
import { SinkFeed } from './sink-feed.tsx'

interface SinkStepsProps extends PartProps<SinkNode> {
  readonly step: 'tables' | 'fields' | 'sync'
  readonly onStep: (step: 'fields') => void
}

/** The wizard's own steps, for the tables that reach a sink. */
export function SinkSteps({ step, onStep, ...props }: SinkStepsProps): ReactNode {
  const { document, node, shapes, starter } = props
  const t = useMessages(panelMessages)
  const [table, setTable] = useState<string>()
  const place = usePlace(node)
  if (step !== 'sync') {
    if (!place?.complete) return <Empty icon={IconDatabase} title={t.needsPlace} description={t.needsPlaceHelp} />
    if (!shapes.data.inputs['in']?.length) {
      return (
        <Loaded query={{ ...shapes, data: shapes.isPending || shapes.error ? undefined : shapes.data }}>
          {() => <Empty icon={IconPlugConnected} title={t.nothingArrives} description={t.nothingArrivesHelp} />}
        </Loaded>
      )
    }
  }
  function openFields(name: string): void {
    setTable(name)
    onStep('fields')
  }
  return (
    <SinkFeed {...props}>
      {(editing) =>
        step === 'tables' ? (
          <TableMapping {...editing} onOpenFields={openFields} />
        ) : step === 'fields' ? (
          <FieldMapping {...editing} incremental={false} tableName={table} onChooseTable={setTable} />
        ) : (
          <SyncStep {...editing} incremental={hasCursor(sourcesOf(document, node))} needsCursor starter={starter} />
        )
      }
    </SinkFeed>
  )
}
