import type { ScratchDatabase } from '@penstock/testing'
import type { Shape } from './shapes.ts'
import type { Measurement, Session } from './work.ts'

export interface Trial {
  readonly label: string
  /** Does its own setting up and checking, outside the timing. */
  run(): Promise<Measurement>
  /** For runs that must change nothing, one check after the last is enough. */
  check?(): Promise<void>
}

export interface Stage {
  readonly shape: Shape
  readonly rows: number
  /** Penstock, through one of its interfaces. */
  readonly session: Session
  readonly scratch: (dialect: 'mysql' | 'postgres') => Promise<ScratchDatabase>
  readonly cleanup: AsyncDisposableStack
}
