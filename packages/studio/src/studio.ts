import { openDatabase, type Database } from './database/database.ts'
import { Queues } from './queue/queues.ts'
import { Vault } from './secrets/vault.ts'
import type { Settings } from './settings.ts'

/** What every service works with. A process has one. */
export interface Studio extends AsyncDisposable {
  readonly settings: Settings
  readonly db: Database
  readonly vault: Vault
  readonly queues: Queues
}

/** Nothing connects until it is used. */
export function openStudio(settings: Settings): Studio {
  const db = openDatabase(settings.databaseUrl)
  const vault = new Vault(settings.secretKey)
  const queues = new Queues(settings, `penstock-${vault.fingerprint}`)
  return {
    settings,
    db,
    vault,
    queues,
    async [Symbol.asyncDispose]() {
      await Promise.all([queues.close(), db.$disconnect()])
    },
  }
}
