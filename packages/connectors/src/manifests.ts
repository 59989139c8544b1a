import { PenstockError, say, withReadLimit, type Manifest } from '@penstock/core'
import { cassandraManifest } from './cassandra/manifest.ts'
import { fileManifest, hdfsManifest, s3Manifest } from './file/manifest.ts'
import { generatorManifest } from './generator/manifest.ts'
import { hiveManifest } from './hive/manifest.ts'
import { iotdbManifest } from './iotdb/manifest.ts'
import { mysqlManifest } from './mysql/manifest.ts'
import { postgresManifest } from './postgres/manifest.ts'
import { httpManifest } from './web-api/manifest.ts'
import { wecomManifest } from './wecom/manifest.ts'

/** No driver is imported from here, so the web app and the browser can load it. */
export const manifests: readonly Manifest[] = [
  withReadLimit(mysqlManifest),
  withReadLimit(postgresManifest),
  withReadLimit(hiveManifest),
  withReadLimit(iotdbManifest),
  withReadLimit(cassandraManifest),
  fileManifest,
  withReadLimit(hdfsManifest),
  withReadLimit(s3Manifest),
  wecomManifest,
  withReadLimit(httpManifest),
  generatorManifest,
]

export function manifestOf(id: string): Manifest {
  const manifest = manifests.find((candidate) => candidate.id === id)
  if (manifest) return manifest
  const known = manifests.map((candidate) => candidate.id).join(', ')
  throw new PenstockError(
    'invalid',
    say(`There is no connector called "${id}".`, `没有名为“${id}”的连接器。`),
    say(`Use one of: ${known}.`, `可用的连接器：${known}。`),
  )
}
