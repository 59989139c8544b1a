// Liveness is judged by the database's clock alone, so the clocks of workers need not agree.
import { say } from '@penstock/core'
import type { WorkerInfo } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Worker as WorkerRow } from '../generated/client.ts'
import { notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'

export type WorkerIdentity = Pick<WorkerRow, 'id' | 'name' | 'group' | 'concurrency' | 'taskSlots' | 'disk'>

/** Says whether the worker is to drain, which it or a user may have decided. */
export async function sendHeartbeat(
  { db, settings }: Studio,
  { id, name, group, concurrency, taskSlots, disk }: WorkerIdentity,
  { draining, cpuPercent, memoryMb }: Pick<WorkerRow, 'draining' | 'cpuPercent' | 'memoryMb'>,
): Promise<Pick<WorkerRow, 'draining'>> {
  const [row] = await db.$queryRaw<Pick<WorkerRow, 'draining'>[]>`
    INSERT INTO "Worker" (
      id, name, "group", concurrency, "taskSlots", disk, draining, "cpuPercent", "memoryMb", "heartbeatAt", "onlineUntil"
    ) VALUES (
      ${id}, ${name}, ${group}, ${concurrency}, ${taskSlots}, ${disk}, ${draining}, ${cpuPercent}, ${memoryMb},
      now(), now() + ${settings.leaseMs}::int * interval '1 ms'
    )
    ON CONFLICT (id) DO UPDATE SET
      "heartbeatAt" = excluded."heartbeatAt", "onlineUntil" = excluded."onlineUntil",
      "cpuPercent" = excluded."cpuPercent", "memoryMb" = excluded."memoryMb",
      draining = "Worker".draining OR excluded.draining
    RETURNING draining`
  return row!
}

export async function signOff({ db }: Studio, { id }: WorkerIdentity): Promise<void> {
  await db.worker.deleteMany({ where: { id } })
}

/** A worker that died stays listed as offline for an hour. */
export async function forgetLostWorkers({ db, queues }: Studio): Promise<void> {
  const lost = await db.$queryRaw<Pick<WorkerRow, 'id'>[]>`
    DELETE FROM "Worker" WHERE "onlineUntil" < now() - interval '1 hour' RETURNING id`
  for (const { id } of lost) await queues.remove('tasks', id)
}

/** In one group, or in all. */
export async function countOnlineWorkers(db: Queries, group?: string): Promise<number> {
  const [row] = await db.$queryRaw<{ count: number }[]>`
    SELECT count(*)::int FROM "Worker" WHERE "onlineUntil" > now() AND "group" = coalesce(${group ?? null}, "group")`
  return row?.count ?? 0
}

export async function listWorkers({ db }: Studio): Promise<WorkerInfo[]> {
  const rows = await db.$queryRaw<
    (Omit<WorkerRow, 'onlineUntil'> & Pick<WorkerInfo, 'online' | 'activeRuns' | 'activeTasks'>)[]
  >`
    SELECT id, name, "group", concurrency, "taskSlots", disk, draining, "cpuPercent", "memoryMb",
      "startedAt", "heartbeatAt", "onlineUntil" > now() AS online,
      (SELECT count(*)::int FROM "RunTask" WHERE status = 'running' AND "workerId" = "Worker".id) AS "activeTasks",
      (SELECT count(*)::int FROM "Run" WHERE status = 'running' AND "workerId" = "Worker".id) AS "activeRuns"
    FROM "Worker" ORDER BY online DESC, "group", "startedAt"`
  return rows.map((row) => ({
    ...row,
    startedAt: row.startedAt.toISOString(),
    heartbeatAt: row.heartbeatAt.toISOString(),
  }))
}

/** The worker learns of it with its next heartbeat. */
export async function drainWorker(studio: Studio, id: string): Promise<WorkerInfo> {
  const worker = (await listWorkers(studio)).find((each) => each.id === id)
  if (!worker) throw notFound(say('worker', 'Worker'))
  await studio.db.worker.updateMany({ where: { id }, data: { draining: true } })
  return { ...worker, draining: true }
}
