import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { sqlEndpoint } from '../sql/endpoint.ts'
import { serverName } from '../sql/network.ts'
import { mysqlCatalog } from './catalog.ts'
import { mysqlManifest } from './manifest.ts'
import { MysqlSession } from './session.ts'
import { kill, mysqlSink } from './sink.ts'
import { mysqlSource } from './source.ts'
import { mysqlText } from './text.ts'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const saved = parseOrThrow(mysqlManifest.options, given)
  const options = { ...saved, database: namespace.database ?? saved.database }
  const text = mysqlText(options.database ?? '')
  return sqlEndpoint(
    {
      connector: mysqlManifest.id,
      address: `mysql://${serverName(options)}/${text.namespace}`,
      label: text.namespace,
      connect: MysqlSession.connector(options),
      kill,
      text,
      catalog: mysqlCatalog(text),
      source: mysqlSource,
      sink: mysqlSink(text),
    },
    context,
  )
}
