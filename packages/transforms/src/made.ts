// The tables that the transformer hands out.
import type { Derived, Table } from './contract.ts'
import { newSlot, type RowPlan, type Slot } from './rows/ops.ts'
import type { Output } from './step.ts'

export interface Made extends Derived {
  readonly output: Output
}

export const isMade = (table: Table): table is Made => 'output' in table

export function planOf(table: Table): RowPlan | undefined {
  return isMade(table) && 'plan' in table.output ? table.output.plan : undefined
}

const ownSlots = new WeakMap<Table, ReadonlyMap<string, Slot>>()

/** By column name. A column that a row-wise step leaves alone has the same slot before and after it. */
export function slotsOf(table: Table): ReadonlyMap<string, Slot> {
  const known = planOf(table)?.slots ?? ownSlots.get(table)
  if (known) return known
  const slots = new Map(table.schema.columns.map(({ name, type }) => [name, newSlot(type)]))
  ownSlots.set(table, slots)
  return slots
}
