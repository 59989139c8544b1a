import type { StateReader } from '../state-store.ts'
import type { RunAction } from './action.ts'

/** The part of the engine's journal that says whose work is unfinished. */
export interface JournalHead {
  /** The last run to have done this work. */
  readonly runId?: string
  /** A run that is found `running` has crashed. One that `ended` had failed or was stopped. */
  readonly status: 'running' | 'ended' | 'finished'
  readonly setAside?: readonly JournalHead[]
}

export function journalKey(kind: RunAction['kind']): string {
  return `${kind}/run`
}

/** Whether the next run with the same parameters would go on from where this one ended. */
export async function holdsUnfinishedRun(
  state: StateReader,
  jobKey: string,
  kind: RunAction['kind'],
  runId: string,
): Promise<boolean> {
  const key = `${jobKey}/${journalKey(kind)}`
  const entry = (await state.list(key)).find((found) => found.key === key)
  const head = entry && (JSON.parse(entry.value) as JournalHead)
  return [head, ...(head?.setAside ?? [])].some((work) => work?.runId === runId && work.status !== 'finished')
}
