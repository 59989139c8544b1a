import { parseOrThrow, type OpenEndpoint } from '@penstock/core'
import { sqlEndpoint } from '../sql/endpoint.ts'
import { serverName } from '../sql/network.ts'
import { postgresCatalog } from './catalog.ts'
import { postgresManifest } from './manifest.ts'
import { PostgresSession } from './session.ts'
import { postgresSink } from './sink.ts'
import { postgresSource } from './source.ts'
import { postgresText } from './text.ts'

export const openEndpoint: OpenEndpoint = (given, namespace, context) => {
  const saved = parseOrThrow(postgresManifest.options, given)
  const options = { ...saved, database: namespace.database ?? saved.database ?? 'postgres' }
  const text = postgresText(namespace.schema ?? saved.schema)
  return sqlEndpoint(
    {
      connector: postgresManifest.id,
      address: `postgres://${serverName(options)}/${options.database}?schema=${text.namespace}`,
      label: text.namespace === 'public' ? options.database : `${options.database}.${text.namespace}`,
      connect: PostgresSession.connector(options),
      async kill(session, id) {
        await session.query(
          `select pg_terminate_backend(pid) from pg_stat_activity where pid = ${Number(id)} and application_name = 'penstock'`,
        )
      },
      // The cast fails for a missing schema, which a search path would pass over.
      enterNamespace: `select set_config('search_path', concat_ws(', ', ${text.literal(text.quote(text.namespace))}::regnamespace::text,
        nullif(current_setting('search_path'), '')), false)`,
      text,
      catalog: postgresCatalog(text.namespace),
      source: postgresSource(text),
      sink: postgresSink(text),
    },
    context,
  )
}
