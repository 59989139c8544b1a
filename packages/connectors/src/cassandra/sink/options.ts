import { parseOrThrow, type TableOptions } from '@penstock/core'
import type { Layout } from '../details.ts'
import { sinkOptions, type ConsistencyLevel, type SinkOptions } from '../manifest.ts'

/** What the intake adds to a table's options, with the names that columns have in the target. */
export interface Inherited {
  readonly layout?: Layout
  readonly shardColumn?: string
}

export interface LoadOptions extends SinkOptions {
  readonly inherited: Inherited
  /** For reading the target back. */
  readonly readLevel: ConsistencyLevel
}

export function sinkOptionsOf({ inherited = {}, ...given }: TableOptions = {}): LoadOptions {
  const options = parseOrThrow(sinkOptions, given)
  const readLevel = options.consistencyLevel === 'ANY' ? 'ONE' : options.consistencyLevel
  return { ...options, inherited: inherited as Inherited, readLevel }
}
