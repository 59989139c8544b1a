import { expect } from 'vitest'
import { errorsOf } from '../support/databases.ts'
import { MemoryStore, runSync, type Place, type SyncOptions, type SyncResult } from '../support/run.ts'
import type { Rig } from './rig.ts'
import type { ScenarioName } from './scenarios.ts'

/** Sets the scenario up, and gives what runs its job on this thread. The runs share their state. */
export async function jobFor(rig: Rig, scenario: ScenarioName, parallelism?: number) {
  const store = new MemoryStore()
  const run = (options: SyncOptions = {}, to: Place = rig.to) =>
    runSync(rig.from, to, { ...rig.job, store, ...options })
  await rig.setUp(scenario, run, parallelism)
  return run
}

export function expectSuccess({ report }: SyncResult) {
  expect([report.status, ...errorsOf(report)]).toEqual(['succeeded'])
}

export function retriesOf({ log }: SyncResult) {
  return log.filter((line) => line.includes('Trying again')).length
}
