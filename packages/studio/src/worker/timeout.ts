import type { JobSettings, RunReport } from '@penstock/core'
import { logFault } from '../log.ts'
import { noteTimeout, timeoutProblem } from '../runs/retries.ts'
import type { Studio } from '../studio.ts'
import { writeAs, type Attempt } from './attempt.ts'

/** Watches an attempt's time. A run that its timeout stops has failed; one that finishes all the same has not. */
export async function withinTimeout(
  studio: Studio,
  attempt: Attempt,
  timeout: JobSettings['timeout'],
  signal: AbortSignal,
  run: (signal: AbortSignal) => Promise<RunReport>,
): Promise<RunReport> {
  if (!timeout) return run(signal)
  const cut = new AbortController()
  let noted = Promise.resolve()
  const timer = setTimeout(() => {
    if (signal.aborted) return
    if (timeout.action !== 'warn') cut.abort()
    noted = writeAs(studio, attempt, (tx) => noteTimeout(tx, attempt.id, timeout)).catch((error: unknown) =>
      logFault(`note the timeout of run ${attempt.id}`, error),
    )
  }, timeout.seconds * 1_000)
  const report = await run(AbortSignal.any([signal, cut.signal])).finally(() => clearTimeout(timer))
  await noted
  const wasCut = cut.signal.aborted && report.status === 'stopped'
  return wasCut ? { ...report, status: 'failed', error: timeoutProblem(timeout) } : report
}
