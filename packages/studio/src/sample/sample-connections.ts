import { say, type Locale } from '@penstock/core'
import { createConnection, updateConnection } from '../connections/connections.ts'
import { publicOptions } from '../connections/options.ts'
import { freeName } from '../free-name.ts'
import type { Studio } from '../studio.ts'
import { sampleOf } from './sample-login.ts'

/** Fixed ids find the sample again, however it was renamed. */
export const SAMPLE_CONNECTIONS = {
  source: { id: 'sample-source', name: say('Sample shop', '示例商店') },
  target: { id: 'sample-target', name: say('Sample warehouse', '示例数仓') },
} as const

/** Keeps the sample's connections working when the server's port or the key has changed. One that now leads elsewhere is left. */
export async function refreshSampleConnections(studio: Studio): Promise<void> {
  const { login } = sampleOf(studio)
  const ids = Object.values(SAMPLE_CONNECTIONS).map(({ id }) => id)
  for (const row of await studio.db.connection.findMany({ where: { id: { in: ids } } })) {
    const options = publicOptions(row)
    const ours = options.host === login.host && options.user === login.user
    if (ours && (options.port !== login.port || row.secrets === null)) {
      await updateConnection(studio, row.id, { name: row.name, options: { ...options, ...login } })
    }
  }
}

export async function createSampleConnections(studio: Studio, locale: Locale): Promise<void> {
  const { login, databases } = sampleOf(studio)
  const existing = await studio.db.connection.findMany({ select: { id: true, name: true } })
  for (const side of ['source', 'target'] as const) {
    const { id, name } = SAMPLE_CONNECTIONS[side]
    if (existing.some((connection) => connection.id === id)) continue
    const options = { ...login, database: databases[side] }
    await createConnection(studio, { name: freeName(name[locale], existing), connector: 'postgres', options }, id)
  }
}
