import type { ScheduledJob } from '@penstock/studio/contract'

export interface Dependency {
  readonly from: string
  readonly to: string
}

export function dependenciesOf(jobs: readonly ScheduledJob[]): Dependency[] {
  return jobs.flatMap(({ jobId, schedule }) => schedule?.after.map((from) => ({ from, to: jobId })) ?? [])
}

/** The dependencies that lead on from some jobs, however indirectly: to what they wait for, or to what waits for them. */
function reachedFrom(all: readonly Dependency[], ids: readonly string[], way: 'upstream' | 'downstream'): Dependency[] {
  const [near, far] = way === 'upstream' ? (['to', 'from'] as const) : (['from', 'to'] as const)
  const leaving = Map.groupBy(all, (dependency) => dependency[near])
  const reached = new Set(ids)
  for (const id of reached) for (const dependency of leaving.get(id) ?? []) reached.add(dependency[far])
  return all.filter((dependency) => reached.has(dependency[near]))
}

export interface Chain {
  readonly dependencies: readonly Dependency[]
  /** For one job: those that lead from it back to it. */
  readonly cycle: ReadonlySet<Dependency>
}

export function chainOf(all: readonly Dependency[], ids: readonly string[]): Chain {
  const [before, after] = [new Set(reachedFrom(all, ids, 'upstream')), new Set(reachedFrom(all, ids, 'downstream'))]
  return {
    dependencies: all.filter((dependency) => before.has(dependency) || after.has(dependency)),
    cycle: new Set(ids.length === 1 ? all.filter((dependency) => before.has(dependency) && after.has(dependency)) : []),
  }
}
