import {
  hasCode,
  PenstockError,
  say,
  type RunAction,
  type RunHost,
  type RunReport,
  type RunRequest,
} from '@penstock/core'
import { logFault } from '../log.ts'
import { jobKeyOf } from '../runs/create.ts'
import { storedInputs } from '../runs/inputs.ts'
import { loadJobOf } from '../runs/load-job.ts'
import { logLine, problemLine, type Ending } from '../runs/write.ts'
import type { Studio } from '../studio.ts'
import type { Attempt } from './attempt.ts'
import { pause } from './pause.ts'
import { Recorder } from './recorder.ts'
import { PrismaStateStore } from './state-store.ts'
import { withinTimeout } from './timeout.ts'

/** Never rejects: failures are in the report. */
export type RunJob = (request: RunRequest, host: RunHost) => Promise<RunReport>

const FLUSH_EVERY_MS = 200
const SHUTTING_DOWN = say('The worker is shutting down, so the run stops.', 'Worker 正在关闭，运行随之停止。')

async function runEngine(
  studio: Studio,
  attempt: Attempt,
  recorder: Recorder,
  runJob: RunJob,
  signal: AbortSignal,
): Promise<Ending> {
  if (attempt.attempt > 1) await recorder.takeOver()
  let request: RunRequest
  try {
    const { document, connections } = await loadJobOf(studio, attempt.id)
    recorder.follow(document)
    const { id: runId, startOver } = attempt
    request = {
      jobKey: jobKeyOf(attempt),
      runId,
      document,
      connections,
      startOver,
      action: JSON.parse(attempt.action) as RunAction,
      inputs: storedInputs(attempt),
      fileAccess: studio.settings.fileAccess,
    }
  } catch (error) {
    // Any other fault is the studio's database's: the lease then lapses, and the run is attempted again.
    if (!(error instanceof PenstockError)) throw error
    recorder.record({ kind: 'log', ...problemLine(error.problem) })
    return { status: 'failed', error: error.problem }
  }
  const store = new PrismaStateStore(studio, attempt)
  const report = await withinTimeout(studio, attempt, request.document.settings.timeout, signal, (limited) =>
    runJob(request, { store, signal: limited, onEvent: (event) => recorder.record(event) }),
  )
  recorder.record({ kind: 'progress', tables: report.tables })
  return report
}

/** Carries one attempt from its claim to its recorded end, or until it has lost the run. */
export async function executeRun(
  studio: Studio,
  attempt: Attempt,
  runJob: RunJob,
  shutdown: AbortSignal,
): Promise<void> {
  const recorder = new Recorder(studio, attempt)
  const stop = new AbortController()
  const engineDone = new AbortController()
  let ending: Ending | undefined
  let renewedAt = performance.now()

  const engine = runEngine(studio, attempt, recorder, runJob, stop.signal)
    .then(
      (result) => (ending = result),
      (error: unknown) => logFault('start a run', error),
    )
    .finally(() => engineDone.abort())

  while (ending || !engineDone.signal.aborted) {
    if (shutdown.aborted && !ending && !stop.signal.aborted) {
      recorder.record({ kind: 'log', ...logLine('warn', SHUTTING_DOWN) })
      stop.abort()
    }
    try {
      const last = ending
      const { stopRequested } = await recorder.flush(last)
      if (last) break
      renewedAt = performance.now()
      if (stopRequested) stop.abort()
      await pause(FLUSH_EVERY_MS, engineDone.signal)
    } catch (error) {
      logFault(`record run ${attempt.id}`, error)
      // Past the lease another worker may have the run, so this one must not go on.
      if (hasCode(error, 'fenced') || performance.now() - renewedAt > studio.settings.leaseMs) break
      await pause(FLUSH_EVERY_MS)
    }
  }
  stop.abort()
  await engine
}
