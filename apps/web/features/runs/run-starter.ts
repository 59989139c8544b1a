import type { RunAction } from '@penstock/core'

export interface RunOptions {
  readonly action?: RunAction
  /** Load even the tables that an unfinished run committed. */
  readonly startOver?: boolean
}

/** How a screen starts another run of its job. */
export interface RunStarter {
  /** A run is active or about to be, so no other can start. */
  readonly busy: boolean
  readonly start: (options: RunOptions) => void
}
