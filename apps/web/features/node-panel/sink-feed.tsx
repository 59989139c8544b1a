import type { FlowTable, SinkNode } from '@penstock/core'
import { useMemo, type ReactNode } from 'react'
import { FeedContext } from '@/features/route/feed.ts'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import type { PartProps } from './panel-props.ts'
import { routeInto } from './routes.ts'
import { upTo } from './upstream.ts'

const NONE: readonly FlowTable[] = []

interface SinkFeedProps extends PartProps<SinkNode> {
  readonly children: (editing: RouteEditorProps) => ReactNode
}

/** Lets the wizard's editors work on the tables that reach a sink, by whatever way they come. */
export function SinkFeed({ document, node, shapes, onChange, children }: SinkFeedProps): ReactNode {
  const tables = shapes.data.inputs['in'] ?? NONE
  const feed = useMemo(() => ({ document: upTo(document, node.id), tables }), [document, node.id, tables])
  const route = useMemo(() => routeInto(document, node, tables), [document, node, tables])
  return (
    <FeedContext value={feed}>
      {children({ route, settings: document.settings, onChange: ({ sink }) => onChange(sink) })}
    </FeedContext>
  )
}
