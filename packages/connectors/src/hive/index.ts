import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { serverName } from '../sql/network.ts'
import { HiveCatalog } from './catalog.ts'
import { HiveHost } from './host.ts'
import { hiveManifest } from './manifest.ts'
import { HiveServer } from './server.ts'
import { HiveSink } from './sink.ts'
import { HiveSource } from './source.ts'
import { Stores } from './stores.ts'

/** As Hive's own clients call a user who gives no name. */
const ANONYMOUS = 'anonymous'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const options = parseOrThrow(hiveManifest.options, given)
  const database = (namespace.database ?? options.database ?? 'default').toLowerCase()
  // Giving a CA counts as asking for TLS.
  const tls = options.tls === 'off' && options.tlsCa ? 'verify' : options.tls
  const server = new HiveServer({ ...options, tls, user: options.user ?? ANONYMOUS }, database, context.signal)
  const stores = new Stores(options, context)
  const catalog = new HiveCatalog(server, stores)
  const host = new HiveHost(server, stores, catalog)
  const source = new HiveSource(server, host, context)
  return {
    address: `hive://${serverName(server.options)}/${database}`,
    label: database,
    catalog,
    source,
    sink: new HiveSink(server, host, source),
    async close() {
      await Promise.all([server.close(), stores.close()])
    },
  }
}
