// What a run and its tasks in other processes say to each other.
import type { Endpoint, Localized, Receipt, RunInputs, Shard } from '@penstock/core'
import type { Readings } from '../graph/counts.ts'
import type { SourcePart } from '../plan/sources.ts'
import { schemaOf, shortHash } from '../plan/units.ts'
import type { Rejection } from '../run/rejects.ts'
import type { Task } from '../run/task.ts'

/** The values that every process fills the job with. */
export interface Moment {
  readonly inputs: RunInputs
  /** What `now()` gives in transforms. */
  readonly now: number
}

export interface Work extends Moment {
  readonly task: Task
  /** Node ids. */
  readonly source: string
  readonly sink: string
  readonly place: Shard
  /** Set where transforms make the rows: which of the tables that reach the sink it is. */
  readonly derived?: { readonly name: string; readonly shard?: string }
  readonly ends: string
}

export interface Note {
  readonly notices: readonly Localized[]
  readonly rejections: readonly Rejection[]
  readonly readings: Readings
  /** What the rows since the last note cost under the rate limit, in seconds. The answer waits until that is paid. */
  readonly owed: number
  /** Asks for leave to keep the rows. */
  readonly finishing?: Receipt
}

/** Changes if a connection is pointed elsewhere, or a transform's columns change, while the run goes on. */
export function endsOf(part: SourcePart, into: Endpoint): string {
  const sources = (part.stream?.leaves ?? [part]).map(({ from }) => from.address)
  const columns = part.stream && schemaOf(part)?.columns.map(({ name, type }) => [name, type])
  return shortHash(sources, into.address, columns)
}
