import { reasonOf } from '@penstock/servers'
import { scratchDatabase, type ScratchDatabase } from '@penstock/testing'
import { assertContents } from './checksum.ts'
import type { BenchOptions } from './options.ts'
import type { Result as AnyResult } from './report.ts'
import { TOOLS, type ToolName } from './tools/index.ts'
import { SERVERS, type Measurement, type Route, type Session, type Tables } from './work.ts'

type Result = AnyResult<ToolName>

export interface Source extends Tables {
  readonly database: ScratchDatabase
  readonly checksums: readonly string[]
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
  for (let round = 1; round <= options.repeats; round++) {
    for (const [result, session] of sessions) {
      signal.throwIfAborted()
      try {
        const run = await checkedRun(session, route, source)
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
  const reason = tool.unsuited?.(route)
  if (reason) {
    result.problem = { kind: 'not run', reason }
    return undefined
  }
  try {
    const session = await tool.open()
    result.note = session.note
    return session
  } catch (error) {
    result.problem = { kind: 'unavailable', reason: reasonOf(error) }
    return undefined
  }
}

async function checkedRun(session: Session, route: Route, source: Source): Promise<Measurement> {
  const target = await scratchDatabase(SERVERS[route.to])
  try {
    // No tool should pay for flushing what the last one wrote.
    if (route.to === 'postgres') await target.sql('checkpoint')
    const measurement = await session.copy({ ...source, source: source.database, target })
    await assertContents(target, source, source.checksums)
    return measurement
  } finally {
    await target.drop()
  }
}
