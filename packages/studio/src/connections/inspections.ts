// The web app loads no driver, so it asks a worker: the question and its answer pass through one short-lived row.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  say,
  toProblem,
  type FileAccess,
  type InspectionKind,
  type Inspections,
  type Problem,
  type SharedState,
} from '@penstock/core'
import { hasLocalFiles, requireOneDisk } from '../pool/local-files.ts'
import { Refusal } from '../refusal.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'
import { countOnlineWorkers } from '../worker/registry.ts'
import { sharedState } from '../worker/state-store.ts'

export type Inspect = <Kind extends InspectionKind>(
  kind: Kind,
  request: Inspections[Kind]['request'],
  signal: AbortSignal,
  state: SharedState,
  fileAccess: FileAccess,
) => Promise<Inspections[Kind]['result']>

interface Question {
  readonly kind: InspectionKind
  readonly request: Inspections[InspectionKind]['request']
}

type Answer<Result> = { readonly result: Result } | { readonly error: Problem }

const TIMEOUT_SECONDS = 30
const TIMED_OUT: Problem = {
  code: 'unreachable',
  message: say(`No answer came within ${TIMEOUT_SECONDS} seconds.`, `${TIMEOUT_SECONDS} 秒内没有收到响应。`),
  remedy: say(
    'Check that the server can be reached from the worker and is not overloaded, or simplify the query.',
    '请确认 Worker 能访问该服务器且服务器未过载，或简化查询。',
  ),
}

const PREVIEWS_BUSY: Problem = {
  code: 'busy',
  message: say('Other previews kept the workers busy.', 'Worker 正忙于其他预览。'),
  remedy: say('Try again in a moment.', '请稍后重试。'),
}

const ABANDONED: Problem = { code: 'stopped', message: say('The request was withdrawn.', '请求已被取消。') }
const WATCH_MILLISECONDS = 250

async function requireWorker({ db }: Studio, group: string): Promise<void> {
  if ((await countOnlineWorkers(db, group)) > 0) return
  throw new Refusal(503, {
    code: 'unreachable',
    message: say(
      'No worker is running, and only workers connect to databases.',
      '没有正在运行的 Worker，而只有 Worker 才会连接数据库。',
    ),
    remedy: say('Start one with `penstock worker`, then try again.', '请用 `penstock worker` 启动一个，然后重试。'),
  })
}

/** A job's own group sees the servers and files that its runs will. While it has no worker, `default` answers. */
async function groupFor(studio: Studio, request: Question['request']): Promise<string> {
  const own = 'document' in request ? request.document.settings.workerGroup : undefined
  const group = own !== undefined && (await countOnlineWorkers(studio.db, own)) > 0 ? own : DEFAULT_GROUP
  await requireWorker(studio, group)
  const used = 'connection' in request ? [request.connection] : Object.values(request.connections)
  if (hasLocalFiles(used)) await requireOneDisk(studio.db, group)
  return group
}

async function waitForAnswer(
  studio: Studio,
  group: string,
  id: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const started = performance.now()
  for (let waited = 0; waited < TIMEOUT_SECONDS * 1_000; waited = performance.now() - started) {
    // Most answers take a few milliseconds; the pause grows with the wait.
    await sleep(Math.min(10 + waited / 10, 250))
    if (signal?.aborted) throw new Refusal(422, ABANDONED)
    const row = await studio.db.inspection.findUnique({ where: { id }, select: { answer: true } })
    if (row?.answer) return row.answer
    if (waited > 1_000) await requireWorker(studio, group)
  }
  return undefined
}

/** Aborting `signal` withdraws the question, which stops the worker's work on it. */
export async function askWorker<Kind extends InspectionKind>(
  studio: Studio,
  kind: Kind,
  request: Inspections[Kind]['request'],
  signal?: AbortSignal,
): Promise<Inspections[Kind]['result']> {
  const { db, vault, queues } = studio
  const group = await groupFor(studio, request)
  const id = randomUUID()
  await db.inspection.createMany({ data: { id, question: vault.seal({ kind, request } satisfies Question, id) } })
  try {
    const isPreview = kind === 'nodePreview'
    await queues.send(isPreview ? 'previews' : 'inspections', group, id)
    const text = await waitForAnswer(studio, group, id, signal)
    if (text === undefined) throw new Refusal(504, isPreview ? PREVIEWS_BUSY : TIMED_OUT)
    const answer = JSON.parse(text) as Answer<Inspections[Kind]['result']>
    if ('error' in answer) throw new Refusal(422, answer.error)
    return answer.result
  } finally {
    await db.inspection.deleteMany({ where: { id } })
  }
}

const WORKER_STOPPED: Problem = {
  code: 'transient',
  message: say('The worker shut down before it could answer.', 'Worker 在响应之前已关闭。'),
  remedy: say('Try again.', '请重试。'),
}

/** Ends when the work does, and ends the work once the question has been withdrawn. */
async function watchQuestion(db: Studio['db'], id: string, work: AbortController): Promise<void> {
  for (;;) {
    await pause(WATCH_MILLISECONDS, work.signal)
    if (work.signal.aborted) return
    if ((await db.inspection.count({ where: { id } }).catch(() => 1)) === 0) work.abort()
  }
}

/** The worker's side. A question that nobody waits for any more has no row. */
export async function answerInspection(
  { db, vault, settings }: Studio,
  inspect: Inspect,
  id: string,
  shutdown: AbortSignal,
): Promise<void> {
  const row = await db.inspection.findUnique({ where: { id } })
  if (!row) return
  const work = new AbortController()
  void watchQuestion(db, id, work)
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1_000)
  let answer: Answer<unknown>
  try {
    const { kind, request } = vault.open(row.question, id) as Question
    answer = {
      result: await inspect(
        kind,
        request,
        AbortSignal.any([work.signal, timeout, shutdown]),
        sharedState({ db }),
        settings.fileAccess,
      ),
    }
  } catch (error) {
    answer = { error: timeout.aborted ? TIMED_OUT : shutdown.aborted ? WORKER_STOPPED : toProblem(error) }
  } finally {
    work.abort()
  }
  await db.inspection.updateMany({ where: { id }, data: { answer: JSON.stringify(answer) } })
}

/** Removes what a web process left behind when it died. */
export async function dropAbandonedInspections({ db }: Studio): Promise<void> {
  await db.$executeRaw`DELETE FROM "Inspection" WHERE "createdAt" < now() - interval '10 minutes'`
}
