import { scratchDatabase, type ScratchDatabase } from '@penstock/testing'
import { SERVERS } from './ends.ts'
import type { BenchOptions } from './options.ts'
import { formatReport, serverVersion, type Result } from './report.ts'
import { SCENARIOS, type ScenarioName } from './scenarios.ts'
import { SHAPES, type Dialect } from './shapes.ts'
import { TOOLS } from './tools/index.ts'

/** Times a scenario's trials in turn, through each of Penstock's interfaces that was asked for. */
export async function runScenario(name: ScenarioName, options: BenchOptions, signal: AbortSignal): Promise<void> {
  const interfaces = 'hasSteps' in SCENARIOS[name] ? ['cli'] : ['cli', 'studio']
  for (const tool of options.tools.filter((candidate) => interfaces.includes(candidate))) {
    await using cleanup = new AsyncDisposableStack()
    const servers = new Set<string>()
    const scratch = async (dialect: Dialect): Promise<ScratchDatabase> => {
      const database = await scratchDatabase(SERVERS[dialect])
      cleanup.defer(database.drop)
      servers.add(await serverVersion(database))
      return database
    }
    const session = cleanup.adopt(await TOOLS[tool].open(), async (opened) => opened.close?.())
    console.error(`Setting up ${name} for ${tool}`)
    const trials = await SCENARIOS[name].trials({
      shape: SHAPES[options.shape],
      rows: options.rows,
      session,
      scratch,
      cleanup,
    })
    const results = trials.map(({ label }): Result => ({ tool: label, runs: [] }))
    for (let round = 1; round <= options.repeats; round++) {
      for (const [index, trial] of trials.entries()) {
        signal.throwIfAborted()
        results[index]!.runs.push(await trial.run())
      }
    }
    for (const trial of trials) await trial.check?.()
    console.log(formatReport({ ...options, route: `${name} through ${tool}` }, [...servers], results))
  }
}
