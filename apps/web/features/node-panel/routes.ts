// The wizard's editors work on a source and its sink. These give them the other end of a node that is edited alone.
import {
  databaseSyncJob,
  readsIncrementally,
  routesOf,
  upstreamOf,
  type FlowTable,
  type JobDocument,
  type Route,
  type SinkNode,
  type SourceNode,
} from '@penstock/core'

export const BLANK = routesOf(databaseSyncJob())[0]!

function soleRoutes(document: JobDocument): Route[] {
  return routesOf(document).filter(({ sink }) => document.edges.filter(({ to }) => to === sink.id).length === 1)
}

/** With a sink that it alone feeds, so that a mapping follows its table's name; otherwise with a stand-in. */
export function routeFrom(document: JobDocument, source: SourceNode): Route {
  const id = source.id === BLANK.sink.id ? BLANK.source.id : BLANK.sink.id
  return soleRoutes(document).find((route) => route.source === source) ?? { source, sink: { ...BLANK.sink, id } }
}

/** The sources whose rows reach a sink, rather than being matched to those that do. */
export function sourcesOf({ nodes, edges }: JobDocument, sink: SinkNode): SourceNode[] {
  const upstream = upstreamOf({ edges: edges.filter(({ toPort }) => toPort !== 'right') }, sink.id)
  return nodes.filter((node) => node.kind === 'source').filter(({ id }) => upstream.has(id))
}

export function hasCursor(sources: readonly SourceNode[]): boolean {
  return sources.some((source) => readsIncrementally({ ...source, onlyNewFiles: undefined }))
}

export function routeInto(document: JobDocument, sink: SinkNode, arriving: readonly FlowTable[]): Route {
  const tables = [...new Set(arriving.map(({ name }) => name))].map((name) => ({ name }))
  const onlyNewFiles = sourcesOf(document, sink).some((source) => source.onlyNewFiles)
  return (
    soleRoutes(document).find((route) => route.sink === sink) ?? {
      source: { ...BLANK.source, tables, onlyNewFiles },
      sink,
    }
  )
}
