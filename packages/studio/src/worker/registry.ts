// Liveness is judged by the database's clock alone, so the clocks of workers need not agree.
import type { WorkerInfo } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Worker as WorkerRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'

export type WorkerIdentity = Pick<WorkerRow, 'id' | 'name' | 'group' | 'concurrency'>

export async function sendHeartbeat(
  { db, settings }: Studio,
  { id, name, group, concurrency }: WorkerIdentity,
): Promise<void> {
  await db.$executeRaw`
    INSERT INTO "Worker" (id, name, "group", concurrency, "heartbeatAt", "onlineUntil")
    VALUES (${id}, ${name}, ${group}, ${concurrency}, now(), now() + ${settings.leaseMs}::int * interval '1 ms')
    ON CONFLICT (id) DO UPDATE SET "heartbeatAt" = excluded."heartbeatAt", "onlineUntil" = excluded."onlineUntil"`
}

export async function signOff({ db }: Studio, { id }: WorkerIdentity): Promise<void> {
  await db.worker.deleteMany({ where: { id } })
}

/** A worker that died stays listed as offline for an hour. */
export async function forgetLostWorkers({ db }: Studio): Promise<void> {
  await db.$executeRaw`DELETE FROM "Worker" WHERE "onlineUntil" < now() - interval '1 hour'`
}

/** In one group, or in all. */
export async function countOnlineWorkers(db: Queries, group?: string): Promise<number> {
  const [row] = await db.$queryRaw<{ count: number }[]>`
    SELECT count(*)::int FROM "Worker" WHERE "onlineUntil" > now() AND "group" = coalesce(${group ?? null}, "group")`
  return row?.count ?? 0
}

export async function listWorkers({ db }: Studio): Promise<WorkerInfo[]> {
  const rows = await db.$queryRaw<(Omit<WorkerRow, 'onlineUntil'> & Pick<WorkerInfo, 'online' | 'activeRuns'>)[]>`
    SELECT id, name, "group", concurrency, "startedAt", "heartbeatAt", "onlineUntil" > now() AS online,
      (SELECT count(*)::int FROM "Run" WHERE status = 'running' AND "workerId" = "Worker".id) AS "activeRuns"
    FROM "Worker" ORDER BY online DESC, "group", "startedAt"`
  return rows.map((row) => ({
    ...row,
    startedAt: row.startedAt.toISOString(),
    heartbeatAt: row.heartbeatAt.toISOString(),
  }))
}
