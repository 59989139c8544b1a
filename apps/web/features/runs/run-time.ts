import type { Run } from '@penstock/studio/contract'

/** How long a run has taken by `now`; undefined until it starts. */
export function runSeconds({ startedAt, finishedAt }: Run, now: number): number | undefined {
  if (!startedAt) return undefined
  // The browser's clock may be behind the server's.
  return Math.max(0, ((finishedAt ? Date.parse(finishedAt) : now) - Date.parse(startedAt)) / 1_000)
}
