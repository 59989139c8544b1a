import {
  withoutReadLimit,
  type Alert,
  type AlertTarget,
  type Connection,
  type ConnectorContext,
  type Endpoint,
  type Manifest,
  type Namespace,
  type OpenEndpoint,
} from '@penstock/core'
import { consoleManifest } from './console/manifest.ts'
import { manifestOf as savableManifestOf } from './manifests.ts'

/** Loaded on first use, so that a job pays only for the drivers it needs. */
const implementations: Readonly<Record<string, () => Promise<{ openEndpoint: OpenEndpoint }>>> = {
  cassandra: () => import('./cassandra/index.ts'),
  console: () => import('./console/index.ts'),
  file: () => import('./file/local.ts'),
  generator: () => import('./generator/index.ts'),
  hdfs: () => import('./file/hdfs.ts'),
  s3: () => import('./file/s3.ts'),
  hive: () => import('./hive/index.ts'),
  http: () => import('./web-api/index.ts'),
  iotdb: () => import('./iotdb/index.ts'),
  mysql: () => import('./mysql/index.ts'),
  postgres: () => import('./postgres/index.ts'),
  wecom: () => import('./wecom/index.ts'),
}

/** Any connector's, including those that a studio's connection cannot be. */
export function manifestOf(id: string): Manifest {
  return id === consoleManifest.id ? consoleManifest : savableManifestOf(id)
}

export async function openEndpoint(
  connection: Connection,
  namespace: Namespace,
  context: ConnectorContext,
): Promise<Endpoint> {
  const implementation = await implementations[manifestOf(connection.connector).id]!()
  return implementation.openEndpoint(withoutReadLimit(connection.options), namespace, context)
}

export async function loadConnectors(): Promise<void> {
  await Promise.all(Object.values(implementations).map((load) => load()))
}

export async function sendAlert(target: AlertTarget, alert: Alert, context: ConnectorContext): Promise<void> {
  return (await import('./alerts/index.ts')).sendAlert(target, alert, context)
}
