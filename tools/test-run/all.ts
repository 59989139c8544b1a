import { DEFAULT_SERVERS, leavingServersAsFound } from '@penstock/servers'
import { skipReason } from '@penstock/testing'
import { runPlaywright, runVitest } from './runners.ts'
import { build, step } from './step.ts'
import { conclude, failure, sum, type Tally } from './tally.ts'

const CHECKS = { Lint: 'lint', Format: 'format:check', Types: 'typecheck' }

/** Goes on past a failed check, so that one run shows everything that is wrong. */
async function runAll(): Promise<Tally> {
  if (!(await build('generate'))) return failure('Generate')
  // Downloads and starts go on beside the checks. One that fails is reported by the suites that need it.
  const prepared = Promise.allSettled(
    ([...DEFAULT_SERVERS, 'pyarrow', 'series-clients', 'cassandra-client'] as const).map((need) => skipReason([need])),
  )
  const tallies: Tally[] = []
  for (const [title, script] of Object.entries(CHECKS)) {
    if (!(await step(title, ['npm', 'run', '--silent', script]))) tallies.push(failure(title))
  }
  const built = await build('web')
  tallies.push(await runVitest())
  tallies.push(built ? await runPlaywright([]) : failure('Build'))
  await prepared
  return sum(tallies)
}

conclude(await leavingServersAsFound(runAll))
