import { Box } from '@mantine/core'
import type { SourceNode } from '@penstock/core'
import { IconDatabase, IconTable } from '@tabler/icons-react'
import { useMemo, type ReactNode } from 'react'
import { usePlace } from '@/data/catalog.ts'
import { useConnections } from '@/data/studio.ts'
import { AskedCursors } from '@/features/cursor/cursor-step.tsx'
import { useNodePreview } from '@/features/node-preview/use-node-preview.ts'
import { NewFilesSection } from '@/features/reading/new-files-section.tsx'
import { routeMessages } from '@/features/route/messages.ts'
import { Planner } from '@/features/route/planned-route.tsx'
import type { RouteEditorProps } from '@/features/route/route-edits.ts'
import { ByTimeSection } from '@/features/series/by-time-section.tsx'
import { ShardsSection } from '@/features/shards/shards-section.tsx'
import { sourceFittedTo } from '@/features/wizard/connector-settings.ts'
import { EndpointInputs } from '@/features/wizard/endpoints-step.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Empty } from '@/ui/empty.tsx'
import { Loaded } from '@/ui/loaded.tsx'
import { PageBody } from '@/ui/page.tsx'
import { panelMessages } from './messages.ts'
import type { PartProps } from './panel-props.ts'
import { hasCursor, routeFrom } from './routes.ts'
import { SetupView } from './setup-view.tsx'
import { SourceTables } from './source-tables.tsx'

type SourceProps = PartProps<SourceNode>

function useEditing({ document, node, onChange }: SourceProps): RouteEditorProps {
  const route = useMemo(() => routeFrom(document, node), [document, node])
  return {
    route,
    settings: document.settings,
    onChange: ({ source, sink }) => onChange(source, ...(document.nodes.includes(route.sink) ? [sink] : [])),
  }
}

export function SourceSetup(props: SourceProps): ReactNode {
  const { document, node, onChange } = props
  const editing = useEditing(props)
  const place = usePlace(node)
  const preview = useNodePreview(document, node.id)
  return (
    <SetupView {...props} preview={preview}>
      <Loaded query={useConnections()}>
        {(connections) => (
          <EndpointInputs node={node} connections={connections} fit={sourceFittedTo} onChange={onChange} />
        )}
      </Loaded>
      {place?.complete && (
        <Planner route={editing.route} source={place}>
          {(tables) => <SourceTables {...editing} plan={{ source: place, tables }} preview={preview} />}
        </Planner>
      )}
    </SetupView>
  )
}

/** How runs find the rows that are new. */
export function SourceIncremental(props: SourceProps): ReactNode {
  const { node, starter, onChange } = props
  const t = useMessages(panelMessages)
  const { noTables } = useMessages(routeMessages)
  const editing = useEditing(props)
  const place = usePlace(node)
  if (!place?.complete) return <Empty icon={IconDatabase} title={t.needsPlace} description={t.needsPlaceHelp} />
  const incremental = hasCursor([node])
  const isSeries = place.manifest.seriesModel !== undefined
  const hasNewFiles = place.manifest.source?.newFiles && (!incremental || node.onlyNewFiles)
  const hasCursors = incremental || !(isSeries || node.onlyNewFiles)
  return (
    <>
      {(isSeries || hasNewFiles) && (
        <Box p="md" style={{ borderBottom: '1px solid var(--line)' }}>
          {isSeries && <ByTimeSection {...editing} incremental={incremental} />}
          {hasNewFiles && <NewFilesSection source={node} starter={starter} onChange={onChange} />}
        </Box>
      )}
      {hasCursors && (
        <Planner route={editing.route} source={place}>
          {(tables) =>
            tables.length === 0 ? (
              <Empty icon={IconTable} title={noTables} />
            ) : (
              <AskedCursors {...editing} plan={{ source: place, tables }} />
            )
          }
        </Planner>
      )}
    </>
  )
}

export function SourceShards({ node, onChange }: SourceProps): ReactNode {
  return (
    <Loaded query={useConnections()}>
      {(connections) => (
        <PageBody>
          <ShardsSection source={node} connections={connections} onChange={onChange} />
        </PageBody>
      )}
    </Loaded>
  )
}
