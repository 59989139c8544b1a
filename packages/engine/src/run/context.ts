import type { JobSettings, RunAction, StateStore } from '@penstock/core'
import type { Spend } from '../limits/pace.ts'
import type { Spread } from '../pool/spread.ts'
import type { CursorStates } from '../state/cursor-states.ts'
import type { FileStates } from '../state/file-states.ts'
import type { Journal } from '../state/journal.ts'
import type { TableMemories } from '../state/table-memory.ts'
import type { KeptRows } from './kept-rows.ts'
import type { Progress } from './progress.ts'

/** What every table of a run shares. */
export interface RunContext {
  readonly action: RunAction
  readonly settings: JobSettings
  readonly parallelism: number
  readonly signal: AbortSignal
  readonly store: StateStore
  readonly journal: Journal
  readonly cursors: CursorStates
  readonly files: FileStates
  readonly memories: TableMemories
  readonly progress: Progress
  /** Runs a task or a commit under the run's one concurrency limit. */
  readonly inSlot: <Result>(work: () => Promise<Result>) => Promise<Result>
  readonly keptRows: KeptRows
  /** The run's one allowance under its rate limit. */
  readonly spend: Spend
  /** Set where tasks may run in other processes. */
  readonly spread?: Spread
}
