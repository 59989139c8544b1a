import type { Range, Receipt, TableLoad } from '@penstock/core'
import type { Comparison } from '../compare/comparison.ts'
import type { DeviceWindow } from '../incremental/device-windows.ts'
import type { Verifier } from '../verify/verifier.ts'
import type { Rejection } from './rejects.ts'

/** Which rows a load takes, and what is remembered of it. The plain feed, `{}`, takes them all. */
export interface Feed {
  readonly where?: readonly Range[]
  readonly onlyFiles?: readonly string[]
  /** Another load of the table follows in this run. */
  readonly hasMore?: boolean
  /** Write only what the target lacks. Such a load has one task. */
  readonly comparison?: Comparison
  /** Read one after another, each in place of `where` and `comparison`. No row is in two. */
  readonly windows?: readonly DeviceWindow[]
  /** What it noted before reading holds only for this attempt, so no earlier attempt's splits count. */
  readonly restarts?: boolean
  /** Makes it a repair: the verifier decides what is written and deleted. */
  readonly verifier?: Verifier
  /** Takes the place of the job's write mode. */
  readonly mode?: TableLoad['mode']
  /** Noted before reading, and saved by `afterCommit`. A resumed load keeps its first one. */
  readonly bound?: string
  /** Whether a rejected row counts against the error limit, and is kept. */
  readonly admit?: (rejection: Rejection) => 'count' | 'keep' | 'known'
  readonly beforeCommit?: (earlierRejects: number) => Promise<void>
  readonly afterCommit?: (receipt: Receipt, bound: string | undefined) => Promise<void>
}
