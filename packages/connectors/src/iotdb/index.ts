import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { serverName } from '../sql/network.ts'
import { IotdbCatalog } from './catalog.ts'
import { iotdbManifest } from './manifest.ts'
import { IotdbServer } from './server.ts'
import { IotdbSink } from './sink/index.ts'
import { IotdbSource } from './source.ts'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const options = parseOrThrow(iotdbManifest.options, given)
  const named = namespace.database ?? options.database
  // The tree model has no such setting, so there a name that is no path means nothing.
  const database =
    options.sqlDialect === 'table' ? named?.toLowerCase() : named?.startsWith('root.') ? named : undefined
  const server = new IotdbServer({ ...options, database }, context)
  const source = new IotdbSource(server)
  const sink = new IotdbSink(server, source)
  return {
    address: `iotdb://${server.nodes.map(serverName).sort().join(',')}/${database ?? ''}`,
    label: database ?? 'root',
    installation: () => server.clusterId(),
    catalog: new IotdbCatalog(server, sink),
    source,
    sink,
    close: () => server.pool.close(),
  }
}
