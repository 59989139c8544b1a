// The run's side of the pool: which tasks may leave, and how one that has left is followed.
import { PenstockError, say, type Localized, type Receipt, type TaskPool } from '@penstock/core'
import pLimit from 'p-limit'
import type { Endpoints } from '../plan/endpoints.ts'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import type { Feed } from '../run/feed.ts'
import type { Task, TaskHost } from '../run/task.ts'
import { endsOf, type Moment, type Note, type Work } from './work.ts'

/** Without a parallelism of the job's own. Each task and each open table holds connections to both ends. */
const MOST_POOL_PARALLELISM = 16

export function staysNotice({ en, zh }: Localized): Localized {
  return say(`stays with the run’s worker, since ${en}.`, `由本次运行的 Worker 自行处理，因为${zh}。`)
}

export function spreadNotice(tasks: number): Localized {
  return tasks === 1
    ? say('goes to one worker of the pool, as a single task.', '作为单个任务交给 Worker 池中的一个 Worker。')
    : say(`spread over the pool as ${tasks} tasks.`, `切分为 ${tasks} 个任务，分发到 Worker 池。`)
}

export class Spread {
  readonly parallelism: number
  /** Left out where the job has a parallelism, which then counts tasks here and elsewhere together. */
  readonly inSlot: RunContext['inSlot'] | undefined
  private readonly pool: TaskPool
  private readonly moment: Moment
  private readonly endpoints: Endpoints

  constructor(pool: TaskPool, moment: Moment, endpoints: Endpoints, slots: number, parallelism: number | undefined) {
    this.pool = pool
    this.moment = moment
    this.endpoints = endpoints
    this.parallelism = parallelism ?? Math.min(Math.max(slots, 1), MOST_POOL_PARALLELISM)
    this.inSlot = parallelism === undefined ? pLimit(this.parallelism) : undefined
  }

  /** Why the unit's tasks must run in this process. */
  whyStays(unit: Unit, feed: Feed, recorded: boolean): Localized | undefined {
    const { manifest } = unit.into
    if (feed.verifier) return say('a repair compares the whole table at once', '修复需要一次比对整张表')
    if (manifest.sink?.idempotent)
      return say(`${manifest.title} cannot shut out a lost worker`, `${manifest.title} 无法阻止失联的 Worker 继续写入`)
    if (!recorded) return say('the target keeps no commit records', '目标无法保存提交记录')
    if (unit.trace?.isShared !== false)
      return say('its rows are read once for several uses', '其数据只读取一次并供多处使用')
    const asks = (unit.stream?.leaves ?? [unit]).some(
      ({ from }) => this.endpoints.manifestOf(from.node.connection)?.source?.mayHaveEffect,
    )
    return asks ? say('another worker would repeat its requests', '其他 Worker 会重复发送其请求') : undefined
  }

  /** As `runTask`. Whatever the task reads and rejects goes through `host`, as if it ran here. */
  async run(unit: Unit, task: Task, host: TaskHost, { progress, spend }: RunContext): Promise<Receipt> {
    const { pool } = this
    host.signal.throwIfAborted()
    const id = await pool.submit({
      table: progress.of(unit).index,
      number: task.number,
      of: task.load.tasks,
      work: JSON.stringify(this.workOf(unit, task)),
    })
    const refusal = new AbortController()
    const ended = AbortSignal.any([host.signal, refusal.signal])
    const stop = (): void => void pool.stop(id).catch(() => {})
    if (ended.aborted) stop()
    ended.addEventListener('abort', stop)

    let [read, rejected] = [0, 0]
    const hear = async (rows: number, { notices, rejections, readings, owed, finishing }: Note): Promise<number> => {
      for (const notice of notices) progress.log('warn', notice)
      host.onRead(rows - read)
      read = rows
      unit.trace!.absorb(readings)
      for (const rejection of rejections) if (await host.reject(rejection)) rejected++
      if (owed > 0) await spend(owed, ended)
      if (finishing) await host.beforeFinish({ ...finishing, rejected })
      return rejected
    }
    try {
      for (let answer: number | undefined; ;) {
        const news = await pool.next(id, ended.aborted ? undefined : answer)
        if ('receipt' in news) return news.receipt
        if ('error' in news) throw ended.aborted ? ended.reason : PenstockError.from(news.error)
        if (ended.aborted) continue
        answer = await hear(news.note.read, JSON.parse(news.note.text) as Note).catch(
          (error: unknown) => void refusal.abort(error),
        )
      }
    } finally {
      ended.removeEventListener('abort', stop)
    }
  }

  private workOf(unit: Unit, task: Task): Work {
    const { from, into, stream, name, shard } = unit
    return {
      ...this.moment,
      task,
      source: from.node.id,
      sink: into.node.id,
      place: from.place,
      derived: stream && { name, shard: shard?.value },
      ends: endsOf(unit, into),
    }
  }
}
