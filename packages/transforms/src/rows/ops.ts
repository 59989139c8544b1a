// Row-wise steps as operations on nameless columns. Renaming, copying and dropping columns are no operations at all.
import type { Column, Localized, LogicalType } from '@penstock/core'

/** One column's values, whatever it is called. */
export interface Slot {
  /** In SQL. */
  readonly name: string
  readonly type: LogicalType
  /** DuckDB made it, and holds it just as it would if the values had left it and come back. */
  readonly staysInSql?: boolean
}

let slotCount = 0

export function newSlot(type: LogicalType, staysInSql = false): Slot {
  return { name: `slot_${slotCount++}_`, type, staysInSql }
}

export type Refuse = (row: number, reason: Localized, column?: string) => void

/** A column as an expression sees it. */
export interface Operand {
  /** In SQL. Operands of one name are the same. */
  readonly name: string
  /** The user's name for it. */
  readonly label: string
  readonly type: LogicalType
  readonly inputs: readonly Slot[]
  /** Left out where it is its one input, unchanged. */
  readonly prepare?: (columns: readonly Column[], refuse: Refuse) => Column
}

export interface SqlOp {
  readonly kind: 'sql'
  readonly sql: string
  readonly operands: readonly Operand[]
  readonly output: Slot
  /** What a row on which it fails comes to. Left out where it fails on none. */
  readonly onFailure?: 'reject' | 'false'
  /** For messages: the expression as the user wrote it, and the column that it makes. */
  readonly text?: string
  readonly column?: string
}

/** Makes columns. The rows that it refuses are rejected. */
export interface CodeOp {
  readonly kind: 'code'
  readonly inputs: readonly Slot[]
  readonly outputs: readonly Slot[]
  readonly canFail: boolean
  make(columns: readonly Column[], refuse: Refuse, length: number): Column[]
}

/** Keeps the rows where the condition, which the operation before it made, is true. */
export interface KeepOp {
  readonly kind: 'keep'
  readonly condition: Slot
}

export interface Picking {
  readonly length: number
  readonly kinds: Uint8Array | undefined
  /** The other columns, whose rows will be picked. */
  readonly passing: readonly Column[]
  readonly refuse: Refuse
}

/** Drops or repeats rows. */
export interface PickOp {
  readonly kind: 'pick'
  readonly inputs: readonly Slot[]
  readonly outputs: readonly Slot[]
  pick(columns: readonly Column[], picking: Picking): Iterable<{ rows: ArrayLike<number>; columns?: readonly Column[] }>
}

export type Op = SqlOp | CodeOp | KeepOp | PickOp

export interface RowPlan {
  readonly ops: readonly Op[]
  /** By the name of each column of the result. */
  readonly slots: ReadonlyMap<string, Slot>
}

export function inputsOf(op: Op): readonly Slot[] {
  if (op.kind === 'sql') return op.operands.flatMap(({ inputs }) => inputs)
  return op.kind === 'keep' ? [op.condition] : op.inputs
}

export function outputsOf(op: Op): readonly Slot[] {
  if (op.kind === 'sql') return [op.output]
  return op.kind === 'keep' ? [] : op.outputs
}

/** Such an operation runs even where nothing reads its result, so that a table's rows never depend on who asks. */
export function decidesRows(op: Op): boolean {
  if (op.kind === 'sql') return op.onFailure === 'reject'
  return op.kind !== 'code' || op.canFail
}
