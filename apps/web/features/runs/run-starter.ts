import type { RunAction } from '@penstock/core'
import type { Run } from '@penstock/studio/contract'

export interface RunOptions {
  readonly action?: RunAction
  /** Load even the tables that an unfinished run committed. */
  readonly startOver?: boolean
  /** What time expressions count from; by default, now. */
  readonly time?: string
  readonly parameters?: Record<string, string>
}

/** How a screen starts another run of its job. */
export interface RunStarter {
  /** A run is active or about to be, so no other can start. */
  readonly busy: boolean
  readonly start: (options: RunOptions) => void
}

/** Starts runs that follow up on `run`, and so have its parameters. */
export function followingUp({ inputs: { time, parameters } }: Run, starter: RunStarter): RunStarter {
  return { ...starter, start: (options) => starter.start({ time, parameters, ...options }) }
}
