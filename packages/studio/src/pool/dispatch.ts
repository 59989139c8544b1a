// Gives waiting tasks to the least loaded workers.
import type { Queries } from '../database/database.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import { logFault } from '../log.ts'

/** Who may take a run's tasks. */
export interface Reach {
  readonly group: string
  /** The run's own worker, which takes them even while it drains, if no other can. */
  readonly coordinator: string
  /** Set where the job has local files: only workers that see the same ones. */
  readonly disk?: string
}

interface Taker {
  readonly id: string
  readonly name: string
  readonly taskSlots: number
  readonly draining: boolean
  held: number
}

export async function takersOf(db: Queries, { group, coordinator, disk }: Reach): Promise<Taker[]> {
  const all = await db.$queryRaw<Taker[]>`
    SELECT id, name, "taskSlots", draining,
      (SELECT count(*)::int FROM "RunTask" WHERE status IN ('queued', 'running') AND "workerId" = "Worker".id) AS held
    FROM "Worker"
    WHERE "onlineUntil" > now() AND ${group} IN ("group", ${DEFAULT_GROUP}) AND "taskSlots" > 0
      AND (NOT draining OR id = ${coordinator}) AND disk = coalesce(${disk ?? null}, disk)
    ORDER BY random()`
  const staying = all.filter(({ draining }) => !draining)
  return staying.length > 0 ? staying : all
}

/**
 * Assigns as many as there are free slots for, and sends them as one flow. Two runs may pick one slot at the same
 * moment; the later task then waits on that worker.
 */
export async function dispatch({ db, queues }: Studio, runId: string, reach: Reach, ids: string[]): Promise<void> {
  const takers = await takersOf(db, reach)
  const loadOf = ({ held, taskSlots }: Taker): number => held / taskSlots
  const children = []
  for (const id of ids) {
    const [taker] = takers.sort((a, b) => loadOf(a) - loadOf(b))
    if (!taker || loadOf(taker) >= 1) break
    taker.held++
    const data = { workerId: taker.id, workerName: taker.name }
    await db.runTask.updateMany({ where: { id, status: 'queued' }, data })
    children.push({ worker: taker.id, id })
  }
  if (children.length === 0) return
  // Not awaited: a worker also looks for its tasks by itself, so they run even while the queue is down.
  queues
    .sendFlow({ worker: reach.coordinator, id: runId }, children)
    .catch((error: unknown) => logFault('queue tasks', error))
}
