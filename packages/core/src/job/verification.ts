export const MAX_SAMPLES_PER_KIND = 10

export type DifferenceKind = 'missing' | 'different' | 'extra'

export interface Difference {
  readonly kind: DifferenceKind
  /** `column=value` pairs; empty when the table has no key. */
  readonly key: string
  /** The source's row as the target would store it, by target column. Long values are cut. */
  readonly source?: Readonly<Record<string, string | null>>
  readonly target?: Readonly<Record<string, string | null>>
}

/** How a table compared, before any repair. */
export interface Verification {
  readonly sourceRows: number
  readonly targetRows: number
  /** Source rows whose key the target lacks. */
  readonly missing: number
  /** Source rows whose key the target has, with other values. */
  readonly different: number
  /** Target rows whose key the source lacks, and second copies. */
  readonly extra: number
  /** Source rows that the target cannot hold. No repair can bring them. */
  readonly unfit: number
  /** Earlier versions of rows, and rows outside the source's filter, which the job keeps. Not a fault. */
  readonly history: number
  /** Source rows newer than the last incremental run. Not a fault. */
  readonly pending: number
  readonly repaired: number
  readonly deleted: number
  readonly samples: readonly Difference[]
}

/** The faults that remain after any repair. */
export function differencesLeft({ missing, different, extra, unfit, repaired, deleted }: Verification): number {
  return Math.max(0, missing + different - repaired) + Math.max(0, extra - deleted) + unfit
}
