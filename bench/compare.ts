import { reasonOf } from '@penstock/servers'
import type { ScratchDatabase } from '@penstock/testing'
import { assertContents, checksums } from './checksum.ts'
import { emptyEnd, hasFolder, isDatabase, type End } from './ends.ts'
import type { BenchOptions } from './options.ts'
import { outputSize } from './output-size.ts'
import type { Result as AnyResult } from './report.ts'
import { TOOLS, type ToolName } from './tools/index.ts'
import type { Measurement, Route, Session, Tables } from './work.ts'

type Result = AnyResult<ToolName>

export interface Source extends Tables {
  readonly end: End
  /** The same rows in MariaDB, which every target is checked against. */
  readonly generated: ScratchDatabase
}

/** Times each tool in turn, round after round, so that a slow spell of the machine falls on them all. */
export async function compareTools(
  route: Route,
  options: BenchOptions,
  source: Source,
  signal: AbortSignal,
): Promise<Result[]> {
  const results = options.tools.map((tool): Result => ({ tool, runs: [] }))
  await using open = new AsyncDisposableStack()
  const sessions = new Map<Result, Session>()
  for (const result of results) {
    signal.throwIfAborted()
    const session = await openTool(result, route)
    if (session)
      sessions.set(
        result,
        open.adopt(session, async () => session.close?.()),
      )
  }
  const expected = new Map<number | undefined, readonly string[]>()
  for (let round = 1; round <= options.repeats; round++) {
    for (const [result, session] of sessions) {
      signal.throwIfAborted()
      try {
        const work = { ...source, timeDigits: TOOLS[result.tool].timeDigits?.(route) }
        if (!expected.has(work.timeDigits)) {
          expected.set(work.timeDigits, await checksums(source.generated, work, { unkeyed: !work.shape.key }))
        }
        const run = await checkedRun(session, route, work, expected.get(work.timeDigits)!)
        result.runs.push(run)
        console.error(`Round ${round}, ${result.tool}: ${run.seconds.toFixed(2)} s`)
      } catch (error) {
        result.problem = { kind: 'failed', reason: reasonOf(error) }
        sessions.delete(result)
      }
    }
  }
  return results
}

async function openTool(result: Result, route: Route): Promise<Session | undefined> {
  const tool = TOOLS[result.tool]
  const reason = route.shape && !tool.series ? 'It is not timed on time series.' : tool.unsuited?.(route)
  if (reason) {
    result.problem = { kind: 'not run', reason }
    return undefined
  }
  try {
    const session = await tool.open()
    const digits = tool.timeDigits?.(route)
    result.note = digits === undefined ? session.note : `${session.note}; times checked to ${digits} digits`
    return session
  } catch (error) {
    result.problem = { kind: 'unavailable', reason: reasonOf(error) }
    return undefined
  }
}

async function checkedRun(
  session: Session,
  route: Route,
  source: Source,
  expected: readonly string[],
): Promise<Measurement> {
  const target = await emptyEnd(route.to)
  try {
    // No tool should pay for flushing what the last one wrote.
    if (isDatabase(target) && route.to === 'postgres') await target.sql('checkpoint')
    const measurement = await session.copy({ ...source, source: source.end, target })
    await assertContents(target, source, expected)
    return hasFolder(target) ? { ...measurement, ...(await outputSize(target)) } : measurement
  } finally {
    await target.drop()
  }
}
