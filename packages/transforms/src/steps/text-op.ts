import type { LogicalType } from '@penstock/core'
import { TEXT, textOperand } from '../expression/operands.ts'
import type { Field, RowDraft } from '../rows/draft.ts'
import { newSlot, type Slot } from '../rows/ops.ts'

export const TEXTS: LogicalType = { kind: 'array', element: TEXT }

/** Adds SQL of our own over the field's canonical text. It must not fail on any text. */
export function onText(draft: RowDraft, field: Field, sql: (text: string) => string, type: LogicalType = TEXT): Slot {
  const operand = textOperand(field)
  const output = newSlot(type, true)
  draft.ops.push({ kind: 'sql', sql: sql(operand.name), operands: [operand], output, column: field.column.name })
  return output
}
