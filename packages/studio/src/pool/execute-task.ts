// A worker's side of one task: its lease, and its line to the run.
import { toProblem, type TaskLine, type TaskNote, type TaskOutcome, type TaskRequest } from '@penstock/core'
import type { RunTask as TaskRow } from '../generated/client.ts'
import { logFault } from '../log.ts'
import { loadJobOf } from '../runs/load-job.ts'
import type { Studio } from '../studio.ts'
import { patiently } from '../worker/patiently.ts'
import { pause } from '../worker/pause.ts'
import type { WorkerIdentity } from '../worker/registry.ts'
import { sharedState } from '../worker/state-store.ts'
import { endingOf, lostWith } from './task-rows.ts'

/** Never rejects: failures are in the outcome. */
export type RunTask = (request: TaskRequest, line: TaskLine) => Promise<TaskOutcome>

type Claimed = Pick<TaskRow, 'id' | 'runId' | 'number'> & { readonly work: string }

const RENEW_MS = 250
const POLL_MS = 30

/** Undefined when the task is no longer this worker's to start. */
async function claimTask({ db, settings }: Studio, id: string, worker: WorkerIdentity): Promise<Claimed | undefined> {
  const [task] = await db.$queryRaw<Claimed[]>`
    UPDATE "RunTask" task SET
      status = 'running', "startedAt" = now(), "leaseUntil" = now() + ${settings.leaseMs}::int * interval '1 ms'
    FROM "Run" run
    WHERE task.id = ${id} AND task.status = 'queued' AND task."workerId" = ${worker.id}
      AND run.id = task."runId" AND run.status = 'running' AND run.attempt = task."runAttempt"
    RETURNING task.id, task."runId", task.number, task.work`
  return task
}

class Line {
  readonly stopped = new AbortController()
  readonly #studio: Studio
  readonly #id: string
  #asked = 0
  #unsent: TaskNote | undefined
  #answer: PromiseWithResolvers<number> | undefined

  constructor(studio: Studio, id: string) {
    this.#studio = studio
    this.#id = id
    const { signal } = this.stopped
    signal.addEventListener('abort', () => this.#answer?.reject(signal.reason))
  }

  tell = async (note: TaskNote): Promise<number> => {
    this.stopped.signal.throwIfAborted()
    this.#asked++
    this.#unsent = note
    this.#answer = Promise.withResolvers()
    return this.#answer.promise
  }

  /** Keeps the lease until `done`. It stops the task once that or its run's attempt is over, or may be. */
  async hold(done: AbortSignal): Promise<void> {
    for (let renewedAt = performance.now(); !done.aborted; await pause(POLL_MS, done)) {
      try {
        const isDue = this.#unsent !== undefined || performance.now() - renewedAt >= RENEW_MS
        if (isDue) {
          await this.#write()
          renewedAt = performance.now()
        }
        if (isDue || this.#answer) await this.#read()
      } catch (error) {
        logFault('report on a task', error)
        if (performance.now() - renewedAt > this.#studio.settings.leaseMs) this.stopped.abort()
      }
    }
  }

  async #write(): Promise<void> {
    const { db, settings } = this.#studio
    const note = this.#unsent
    await db.$executeRaw`
      UPDATE "RunTask" SET
        "leaseUntil" = now() + ${settings.leaseMs}::int * interval '1 ms', asked = ${this.#asked},
        note = coalesce(${note?.text ?? null}, note), read = coalesce(${note?.read ?? null}, read)
      WHERE id = ${this.#id} AND status = 'running'`
    if (this.#unsent === note) this.#unsent = undefined
  }

  async #read(): Promise<void> {
    const [row] = await this.#studio.db.$queryRaw<Pick<TaskRow, 'answered' | 'answer'>[]>`
      SELECT answered, answer FROM "RunTask" task JOIN "Run" run ON run.id = task."runId"
      WHERE task.id = ${this.#id} AND task.status = 'running' AND NOT task."stopRequested"
        AND run.status = 'running' AND run.attempt = task."runAttempt"`
    if (!row) return this.stopped.abort()
    if (row.answered !== this.#asked) return
    this.#answer?.resolve(row.answer)
    this.#answer = undefined
  }
}

async function requestOf(studio: Studio, { runId, work }: Claimed): Promise<TaskRequest> {
  return { ...(await loadJobOf(studio, runId)), work, fileAccess: studio.settings.fileAccess }
}

/** Carries one task from its claim to its recorded end, or until it has been given up for lost. */
export async function executeTask(
  studio: Studio,
  worker: WorkerIdentity,
  id: string,
  runTask: RunTask,
  shutdown: AbortSignal,
): Promise<void> {
  const task = shutdown.aborted ? undefined : await claimTask(studio, id, worker)
  if (!task) return
  const line = new Line(studio, id)
  const done = new AbortController()
  const held = line.hold(done.signal)
  const { signal } = line.stopped
  shutdown.addEventListener('abort', () => line.stopped.abort(), { signal: done.signal })
  if (shutdown.aborted) line.stopped.abort()

  let ending = await patiently(studio, () => requestOf(studio, task)).then(
    (request) => runTask(request, { shared: sharedState(studio), signal, tell: line.tell }),
    (error: unknown): TaskOutcome => ({ error: toProblem(error) }),
  )
  done.abort()
  await held
  const lost = signal.aborted && 'error' in ending ? lostWith(worker.name, task.number) : undefined
  ending = lost ?? ending
  const { status, outcome } = endingOf(ending)
  // A run that asked for the stop knows why. To any other, the task is to be done again.
  await patiently(
    studio,
    () => studio.db.$executeRaw`
      UPDATE "RunTask" SET outcome = ${outcome}, "finishedAt" = now(),
        status = CASE WHEN ${lost !== undefined} AND "stopRequested" THEN 'stopped' ELSE ${status}::"TaskStatus" END
      WHERE id = ${id} AND status = 'running'`,
  )
}
