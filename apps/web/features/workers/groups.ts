import type { WorkerInfo } from '@penstock/studio/contract'

const EVERY_WORKER = 'default'

export function isTakingWork({ online, draining }: WorkerInfo): boolean {
  return online && !draining
}

/** The online workers that a job of this group may go to. */
export function workersFor(group: string, workers: readonly WorkerInfo[]): WorkerInfo[] {
  return workers.filter((worker) => worker.online && (group === EVERY_WORKER || worker.group === group))
}

export function groupsOf(workers: readonly WorkerInfo[]): string[] {
  return [...new Set([EVERY_WORKER, ...workers.map(({ group }) => group).toSorted()])]
}
