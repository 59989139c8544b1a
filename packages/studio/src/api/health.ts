import type { Studio } from '../studio.ts'
import { countOnlineWorkers } from '../worker/registry.ts'

export interface Health {
  readonly ok: boolean
  readonly database: boolean
  readonly queue: boolean
  readonly worker: boolean
}

export async function checkHealth({ db, queues }: Studio): Promise<Health> {
  const [workers, ping] = await Promise.allSettled([countOnlineWorkers(db), queues.ping()])
  const database = workers.status === 'fulfilled'
  const queue = ping.status === 'fulfilled'
  const worker = database && workers.value > 0
  return { ok: queue && worker, database, queue, worker }
}
