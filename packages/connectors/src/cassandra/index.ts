import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { serverName } from '../sql/network.ts'
import { CassandraCatalog } from './catalog.ts'
import { Cluster } from './cluster.ts'
import { cassandraManifest } from './manifest.ts'
import { CassandraSink } from './sink/index.ts'
import { CassandraSource } from './source.ts'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const options = parseOrThrow(cassandraManifest.options, given)
  const database = namespace.database ?? options.database
  const cluster = new Cluster({ ...options, database }, context)
  const source = new CassandraSource(cluster)
  return {
    address: `cassandra://${cluster.nodes.map(serverName).sort().join(',')}/${database ?? ''}`,
    label: database ?? 'cassandra',
    // Clusters often share a name, but never a node.
    async installation() {
      const { hosts } = await cluster.client()
      return hosts
        .values()
        .map(({ hostId }) => String(hostId))
        .sort()[0]!
    },
    catalog: new CassandraCatalog(cluster),
    source,
    sink: new CassandraSink(cluster, source),
    close: () => cluster.close(),
  }
}
