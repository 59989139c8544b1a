import type { ForeignKey } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'
import type { Ledger } from './ledger.ts'
import type { SessionPool } from './pool.ts'

/** What the claims and writers of one sink share. */
export interface SqlTarget {
  readonly dialect: Dialect
  readonly pool: SessionPool
  /** Left out when the user may not keep one. */
  readonly ledger: Ledger | undefined
  /** Foreign keys that lead into a table, from anywhere. */
  keysInto(session: SqlSession, table: string): Promise<readonly ForeignKey[]>
}
