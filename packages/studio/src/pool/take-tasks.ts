import pLimit from 'p-limit'
import { logFault } from '../log.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'
import type { WorkerIdentity } from '../worker/registry.ts'
import { clearEndedTasks } from './task-rows.ts'

const LOOK_EVERY_MS = 1_000
/** Messages in hand. The slots decide how many tasks run. */
const MOST_MESSAGES = 256

/**
 * Runs the tasks that are given to this worker, in slots apart from those of runs, so that a run which waits for its
 * tasks never keeps them from starting. Aborting takes no more; it resolves when those in hand have ended.
 */
export async function takeTasks(
  { db, queues }: Studio,
  worker: WorkerIdentity,
  execute: (id: string) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const inSlot = pLimit(worker.taskSlots)
  const held = new Map<string, Promise<void>>()
  const take = (id: string): Promise<void> => {
    const taken =
      held.get(id) ??
      inSlot(execute, id)
        .catch((error: unknown) => logFault('run a task', error))
        .finally(() => held.delete(id))
    held.set(id, taken)
    return taken
  }
  const consumer = queues.consume('tasks', worker.id, MOST_MESSAGES, async (id, name) => {
    if (name === 'flow') await clearEndedTasks(db, id)
    else if (!signal.aborted) await take(id)
  })

  // The queue may have lost a message, or be down.
  for (; !signal.aborted; await pause(LOOK_EVERY_MS, signal)) {
    await db.runTask.findMany({ where: { status: 'queued', workerId: worker.id }, select: { id: true } }).then(
      (tasks) => tasks.forEach(({ id }) => void take(id)),
      (error: unknown) => logFault('look for tasks', error),
    )
  }
  await Promise.all([...held.values(), consumer.close()])
  await queues.remove('tasks', worker.id).catch((error: unknown) => logFault('remove a queue', error))
}
