// The run's side of its tasks. Each is a row, through which its notes, their answers and its end pass.
import { randomUUID } from 'node:crypto'
import { say, type TaskNews, type TaskOrder, type TaskOutcome, type TaskPool } from '@penstock/core'
import type { RunTask as TaskRow } from '../generated/client.ts'
import { logFault } from '../log.ts'
import type { Studio } from '../studio.ts'
import type { Attempt } from '../worker/attempt.ts'
import { patiently } from '../worker/patiently.ts'
import { pause } from '../worker/pause.ts'
import { dispatch, takersOf, type Reach } from './dispatch.ts'
import { clearEndedTasks, endingOf, lostWith, STOPPED } from './task-rows.ts'

const POLL_MS = 50

const CUT_OFF: TaskOutcome = {
  error: { code: 'transient', message: say('The run lost touch with its tasks.', '运行与其任务失去联系。') },
}

/** `order`, `answer` and `stop` are cleared once they are written. */
interface Followed {
  order?: TaskOrder
  answer?: number
  stop?: boolean
  /** The number of the last note that was passed on. */
  heard: number
  wake?: (news: TaskNews) => void
}

type Seen = Pick<
  TaskRow,
  'id' | 'status' | 'number' | 'workerId' | 'workerName' | 'asked' | 'read' | 'note' | 'outcome'
> & {
  readonly isLost: boolean
}

/** One loop does all the reading and writing, and does again whatever an outage of the database cut short. */
export class RunPool implements TaskPool, AsyncDisposable {
  readonly #studio: Studio
  readonly #attempt: Attempt
  readonly #reach: Reach
  readonly #tasks = new Map<string, Followed>()
  readonly #closed = new AbortController()
  readonly #following: Promise<void>

  constructor(studio: Studio, attempt: Attempt, reach: Reach) {
    this.#studio = studio
    this.#attempt = attempt
    this.#reach = reach
    this.#following = this.#follow()
  }

  async slots(): Promise<number> {
    const takers = await patiently(this.#studio, () => takersOf(this.#studio.db, this.#reach))
    return takers.reduce((sum, { taskSlots }) => sum + taskSlots, 0)
  }

  async submit(order: TaskOrder): Promise<string> {
    const id = randomUUID()
    this.#tasks.set(id, { order, heard: 0 })
    return id
  }

  next(id: string, answer?: number): Promise<TaskNews> {
    return new Promise((wake) => void Object.assign(this.#tasks.get(id)!, { answer, wake }))
  }

  async stop(id: string): Promise<void> {
    const task = this.#tasks.get(id)
    if (task) task.stop = true
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort()
    await this.#following
    await clearEndedTasks(this.#studio.db, this.#attempt.id).catch((error: unknown) => logFault('clear tasks', error))
  }

  async #follow(): Promise<void> {
    const { signal } = this.#closed
    for (let heardAt = performance.now(); !signal.aborted; await pause(POLL_MS, signal)) {
      try {
        await this.#write()
        await this.#read()
        heardAt = performance.now()
      } catch (error) {
        logFault('follow the tasks of a run', error)
        if (performance.now() - heardAt < this.#studio.settings.leaseMs) continue
        for (const [id, { wake }] of this.#tasks) if (wake) this.#pass(id, CUT_OFF)
      }
    }
  }

  async #write(): Promise<void> {
    const { db } = this.#studio
    const { id: runId, attempt: runAttempt } = this.#attempt
    for (const [id, task] of this.#tasks) {
      if (task.order) {
        const { table, number, of, work } = task.order
        await db.$executeRaw`
          INSERT INTO "RunTask" (id, "runId", "runAttempt", "tableIndex", number, "of", work)
          VALUES (${id}, ${runId}, ${runAttempt}, ${table}, ${number}, ${of}, ${work}) ON CONFLICT DO NOTHING`
        task.order = undefined
      }
      if (task.stop) {
        await this.#end(id, 'queued', STOPPED)
        await db.runTask.updateMany({ where: { id }, data: { stopRequested: true } })
        task.stop = false
      } else if (task.answer !== undefined) {
        await db.runTask.updateMany({ where: { id }, data: { answered: task.heard, answer: task.answer } })
        task.answer = undefined
      }
    }
  }

  async #read(): Promise<void> {
    const { db } = this.#studio
    const waiting = [...this.#tasks].filter(([, { wake }]) => wake)
    if (waiting.length === 0) return
    const rows = await db.$queryRaw<Seen[]>`
      SELECT task.id, status, number, "workerId", "workerName", asked, read, outcome,
        CASE WHEN asked > known.heard THEN note END AS note,
        coalesce("leaseUntil", (SELECT "onlineUntil" FROM "Worker" WHERE id = "workerId"), '-infinity') < now() AS "isLost"
      FROM unnest(${waiting.map(([id]) => id)}::text[], ${waiting.map(([, { heard }]) => heard)}::int[]) AS known (id, heard)
      JOIN "RunTask" task USING (id) ORDER BY "queuedAt"`
    for (const { id, status, number, workerName, asked, read, note, outcome, isLost } of rows) {
      if (status !== 'queued' && status !== 'running') {
        this.#pass(id, outcome ? (JSON.parse(outcome) as TaskOutcome) : CUT_OFF)
      } else if (status === 'running' && isLost) {
        await this.#end(id, status, lostWith(workerName, number))
      } else if (note !== null) {
        this.#tasks.get(id)!.heard = asked
        this.#pass(id, { note: { read, text: note } })
      }
    }
    const homeless = rows.filter(({ status, isLost }) => status === 'queued' && isLost).map(({ id }) => id)
    if (homeless.length > 0) await dispatch(this.#studio, this.#attempt.id, this.#reach, homeless)
  }

  async #end(id: string, from: 'queued' | 'running', how: TaskOutcome): Promise<void> {
    const { status, outcome } = endingOf(how)
    await this.#studio.db.$executeRaw`
      UPDATE "RunTask" SET status = ${status}::"TaskStatus", outcome = ${outcome}, "finishedAt" = now()
      WHERE id = ${id} AND status = ${from}::"TaskStatus"`
  }

  #pass(id: string, news: TaskNews): void {
    const task = this.#tasks.get(id)!
    task.wake!(news)
    task.wake = undefined
    if (!('note' in news)) this.#tasks.delete(id)
  }
}
