import { posix } from 'node:path'
import type { ConnectorContext, Endpoint, Namespace, Probe } from '@penstock/core'
import { Readers } from '../file-tables/readers.ts'
import { FileSink } from '../file-tables/sink.ts'
import { FileSource } from '../file-tables/source.ts'
import type { Storage } from '../storage/storage.ts'
import { FileCatalog } from './catalog.ts'
import { FileKinds } from './file-kinds.ts'
import { FolderHost } from './host.ts'
import { pathWithin } from './place.ts'
import { soleTableAt, TableNames } from './table-names.ts'

/** What the local, HDFS and S3 connectors differ in. */
export interface Store {
  /** The connection's, absolute. */
  readonly path: string
  readonly open: (signal: AbortSignal) => Storage
  /** Follows links, so that two paths to one folder are seen to be the same. */
  readonly realPath?: (path: string) => Promise<string>
  /** A job's paths may lead out of the connection's folder. */
  readonly mayLeave?: boolean
  readonly probe: Omit<Probe, 'milliseconds'>
}

export function fileEndpoint(
  connector: string,
  store: Store,
  { folder }: Namespace,
  context: ConnectorContext,
): Endpoint {
  const root = folder ? pathWithin(store.path, folder, store.mayLeave) : store.path
  const closed = new AbortController()
  const signal = AbortSignal.any([context.signal, closed.signal])
  const [storage, unstoppable] = [store.open(signal), store.open(closed.signal)]
  const kinds = new FileKinds(storage)
  const readers = new Readers({ storageOf: () => storage })
  const locate = async (path: string): Promise<string> => storage.urlOf((await store.realPath?.(path)) ?? path)
  const describer = { connector, storage, kinds, readers, locate }
  const names = new TableNames(root, store.mayLeave === true, storage, kinds, readers)
  const catalog = new FileCatalog(root, names, describer, store.probe)
  const host = new FolderHost({ root, names, catalog, describer, unstoppable }, context.notice)
  const source = new FileSource(host, signal, readers)
  return {
    address: storage.urlOf(root),
    label: posix.basename(root) || storage.urlOf(root),
    soleTable: soleTableAt(root),
    catalog,
    source,
    sink: new FileSink(host, source),
    async close() {
      closed.abort()
      await Promise.all([storage.close(), unstoppable.close()])
    },
  }
}
