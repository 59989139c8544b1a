import type { Problem } from '../errors.ts'
import type { ColumnSchema, TableSchema } from '../schema.ts'
import type { LogicalType } from '../types.ts'

/** What a cursor's lookback counts. */
export type CursorUnit = 'seconds' | 'days' | 'steps'

/** Undefined for a type that cannot be a cursor. */
export function cursorUnit(type: LogicalType): CursorUnit | undefined {
  if (type.kind === 'timestamp' || type.kind === 'instant') return 'seconds'
  if (type.kind === 'date') return 'days'
  return type.kind === 'int' || (type.kind === 'decimal' && type.scale === 0) ? 'steps' : undefined
}

export interface CursorChoices {
  readonly table: string
  /** The columns that can be its cursor. */
  readonly columns: readonly { readonly name: string; readonly unit: CursorUnit; readonly indexed: boolean }[]
  readonly suggested?: string
}

/** Lower is better: a time of change sees updates too, a time of creation or a rising key only new rows. */
function rank({ name, type }: ColumnSchema, { primaryKey, series }: TableSchema): number {
  if (name === series?.time) return -1
  const unit = cursorUnit(type)
  if (unit === 'steps') return primaryKey.length === 1 && primaryKey[0] === name ? 4 : Infinity
  const coarse = unit === 'days' ? 1 : 0
  if (/updat|modif|chang|edited|mtime|writetime|更新|修改/i.test(name)) return coarse
  return /creat|insert|added|ctime|创建/i.test(name) ? 2 + coarse : Infinity
}

export function cursorChoices(table: string, schema: TableSchema): CursorChoices {
  const usable = schema.columns.filter(({ type }) => cursorUnit(type))
  const [best] = usable
    .filter((column) => rank(column, schema) < Infinity)
    .sort((a, b) => rank(a, schema) - rank(b, schema))
  return {
    table,
    columns: usable.map(({ name, type }) => ({
      name,
      unit: cursorUnit(type)!,
      indexed: schema.indexed.includes(name),
    })),
    suggested: best?.name,
  }
}

/** Where an incremental table stands. Values are canonical text, so instants are in UTC. */
export interface CursorStatus {
  readonly table: string
  readonly shard?: string
  readonly target: string
  /** The id of the sink node. */
  readonly sink?: string
  readonly cursor: string
  /** The target's greatest cursor that a finished run vouches for. */
  readonly watermark?: string
  /** The next run reads from here, and rows whose cursor is NULL. Without it, it reads everything. */
  readonly readsFrom?: string
  /** Set for a sink that takes messages: what its next run sends. Adopting then passes over the rows not yet sent. */
  readonly sends?: 'new-rows' | 'nothing-yet'
  /** The target has rows but no run has finished, so its greatest cursor can be adopted. */
  readonly canAdopt: boolean
  /** Where the cursor has no index, every run scans the whole table. */
  readonly unindexed: readonly ('source' | 'target')[]
  /** Rows that earlier runs rejected, until they are retried. */
  readonly rejectedWaiting: number
  readonly problem?: Problem
}
