import type { Connection, ConnectorContext, Endpoint, Namespace, OpenEndpoint } from '@penstock/core'
import { manifestOf } from './manifests.ts'

/** Loaded on first use, so that a job pays only for the drivers it needs. */
const implementations: Readonly<Record<string, () => Promise<{ openEndpoint: OpenEndpoint }>>> = {
  mysql: () => import('./mysql/index.ts'),
  postgres: () => import('./postgres/index.ts'),
}

export async function openEndpoint(
  connection: Connection,
  namespace: Namespace,
  context: ConnectorContext,
): Promise<Endpoint> {
  const implementation = await implementations[manifestOf(connection.connector).id]!()
  return implementation.openEndpoint(connection.options, namespace, context)
}

export async function loadConnectors(): Promise<void> {
  await Promise.all(Object.values(implementations).map((load) => load()))
}
