import { Box, Code, Text } from '@mantine/core'
import {
  routesOf,
  scriptOf,
  wantedTableName,
  withoutStars,
  type JobDocument,
  type Route,
  type ScriptNode,
  type SinkNode,
  type SourceNode,
  type SourceTable,
} from '@penstock/core'
import { Fragment, type ReactNode } from 'react'
import { seriesModelAt, usePlace } from '@/data/catalog.ts'
import { GraphView } from '@/features/canvas/graph-view.tsx'
import { generalFacts } from '@/features/general/words.ts'
import { routeMessages } from '@/features/route/messages.ts'
import { tableMappingMessages } from '@/features/table-mapping/messages.ts'
import { wizardMessages } from '@/features/wizard/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { DataTable, type Column } from '@/ui/data-table.tsx'
import layout from '@/ui/layout.module.css'
import { isCanvasJob } from './job-views.ts'
import { editorMessages } from './messages.ts'

function usePlaceText(node: SourceNode | SinkNode): string {
  const t = useMessages(editorMessages)
  const place = usePlace(node)
  if (!place) return node.connection ? t.deletedConnection : t.notChosen
  return [place.connection.name, ...Object.values(place.namespace)].join(' / ')
}

function Facts({ facts }: { facts: readonly (readonly string[])[] }): ReactNode {
  return (
    <Box
      component="dl"
      m={0}
      p="md"
      display="grid"
      style={{ gridTemplateColumns: 'auto minmax(0, 2fr) auto minmax(0, 1fr)', gap: '6px 14px' }}
    >
      {facts.map(([label, value]) => (
        <Fragment key={label}>
          <Text component="dt" c="dimmed">
            {label}
          </Text>
          <Text component="dd" title={value} truncate>
            {value}
          </Text>
        </Fragment>
      ))}
    </Box>
  )
}

function ScriptSummary({ node, settings }: { node: ScriptNode; settings: JobDocument['settings'] }): ReactNode {
  const wizard = useMessages(wizardMessages)
  const facts = [
    [wizard.connection, usePlaceText(node)],
    [wizard.timeZone, settings.timeZone],
    ...generalFacts(settings, useLocale().locale),
  ]
  return (
    <>
      <Facts facts={facts} />
      <Code block className={layout.scroll} p="md" pt={0} bg="none" tabIndex={0}>
        {node.script}
      </Code>
    </>
  )
}

function RouteSummary({
  route: { source, sink },
  settings,
}: {
  route: Route
  settings: JobDocument['settings']
}): ReactNode {
  const t = useMessages(editorMessages)
  const wizard = useMessages(wizardMessages)
  const routeText = useMessages(routeMessages)
  const tableText = useMessages(tableMappingMessages)
  const facts = [
    [wizard.source, usePlaceText(source)],
    [wizard.mode, wizard[sink.mode]],
    [wizard.sink, usePlaceText(sink)],
    [wizard.timeZone, settings.timeZone],
    [t.tables, source.allTables ? tableText.wholeDatabase : t.tableCount(source.tables.length)],
    [wizard.errorLimit, String(settings.errorLimit.rows)],
    ...generalFacts(settings, useLocale().locale),
  ]
  const origin = usePlace(source)
  const takesPaths = origin && seriesModelAt(origin) === 'tree'
  const writings = new Map(sink.tables.map((table) => [table.source, table]))
  const readings = new Map<string, SourceTable>(sink.tables.map((table) => [table.source, { name: table.source }]))
  for (const table of source.tables) readings.set(table.name, table)
  const fieldsText = (count: number | undefined): string => (count === undefined ? t.byName : t.fieldCount(count))
  const cursorColumn: Column<SourceTable> = {
    title: wizard.cursor,
    width: '1fr',
    cell: ({ cursor }) => <Clipped>{cursor ?? source.cursor}</Clipped>,
  }
  const columns: Column<SourceTable>[] = [
    { title: routeText.sourceTable, width: '1fr', cell: ({ name }) => <Clipped>{name}</Clipped> },
    {
      title: routeText.targetTable,
      width: '1fr',
      cell: ({ name, query }) => (
        <Clipped>
          {wantedTableName(takesPaths && !query ? withoutStars(name) : name, sink.naming, writings.get(name)?.name)}
        </Clipped>
      ),
    },
    {
      title: wizard.fields,
      width: 120,
      cell: ({ name }) => <Clipped dimmed>{fieldsText(writings.get(name)?.fields?.length)}</Clipped>,
    },
    ...(source.cursor || source.tables.some(({ cursor }) => cursor) ? [cursorColumn] : []),
    { title: tableText.filter, width: '1fr', cell: ({ filter }) => <Clipped dimmed>{filter}</Clipped> },
  ]
  return (
    <>
      <Facts facts={facts} />
      {readings.size > 0 && (
        <DataTable label={t.tables} rows={[...readings.values()]} columns={columns} rowHeight={30} />
      )}
    </>
  )
}

/** A saved document, read-only: in brief, as its route or its graph, or in full as JSON. */
export function DocumentSummary({ document, inFull }: { document: JobDocument; inFull: boolean }): ReactNode {
  const script = scriptOf(document)
  if (!inFull && script) return <ScriptSummary node={script} settings={document.settings} />
  if (!inFull && isCanvasJob(document)) return <GraphView document={document} />
  if (!inFull) return <RouteSummary route={routesOf(document)[0]!} settings={document.settings} />
  return (
    <Code block className={layout.scroll} p="md" bg="none" tabIndex={0}>
      {JSON.stringify(document, null, 2)}
    </Code>
  )
}
