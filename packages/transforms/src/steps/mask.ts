import { nullColumn, type ColumnSchema, type LogicalType, type TransformOptions } from '@penstock/core'
import { madeColumn, originOf } from '../derive.ts'
import { TEXT } from '../expression/operands.ts'
import { RowDraft, type Field } from '../rows/draft.ts'
import { newSlot, type Slot } from '../rows/ops.ts'
import type { Planner } from '../step.ts'
import { onText } from './text-op.ts'

type Mask = TransformOptions<'mask'>['columns'][number]

const HEX_DIGITS = { sha256: 64, md5: 32 }

/** Plain `repeat` has a limit, and a row that it rejected would be kept unmasked. */
const stars = (count: string): string => `system.main.repeat('*', ${count})`

/** A value that is no longer than what is kept would not be hidden at all, so none of it is kept. */
function partial(text: string, { keepFirst, keepLast }: Mask): string {
  const kept = keepFirst + keepLast
  const middle = stars(`length(${text}) - ${kept}`)
  return `case when length(${text}) > ${kept} then left(${text}, ${keepFirst}) || ${middle} || right(${text}, ${keepLast}) else ${stars(`length(${text})`)} end`
}

/** Only what looks like one address keeps anything, so that a second address or a remark is not taken for a domain. */
function email(text: string): string {
  const pattern = String.raw`'^(?:([^@\s])[^@\s]+|[^@\s])(@[\pL\pN.-]+)$'`
  return `case when regexp_matches(${text}, ${pattern}) then regexp_replace(${text}, ${pattern}, '\\1***\\2') else ${stars(`length(${text})`)} end`
}

function nulls(draft: RowDraft, { slot: input }: Field): Slot {
  const slot = newSlot(input.type)
  // The hidden column is not read for this.
  draft.ops.push({
    kind: 'code',
    inputs: [],
    outputs: [slot],
    canFail: false,
    make: (_, __, length) => [nullColumn(slot.type, length)],
  })
  return slot
}

function masked(draft: RowDraft, field: Field, mask: Mask): Slot {
  const { method } = mask
  if (method === 'null') return nulls(draft, field)
  if (method === 'email') return onText(draft, field, email)
  if (method !== 'partial')
    return onText(draft, field, (text) => `${method}(${text})`, { kind: 'text', length: HEX_DIGITS[method] })
  const { type: from } = field.column
  const type: LogicalType =
    from.kind === 'text' && from.length !== undefined ? { kind: 'text', length: from.length } : TEXT
  return onText(draft, field, (text) => partial(text, mask), type)
}

export const mask: Planner<'mask'> = (step) => {
  const draft = new RowDraft(step)
  for (const [i, given] of step.options.columns.entries()) {
    const field = draft.field(['columns', i, 'column'], given.column)
    const { name, nullable, comment } = field.column
    const { method, keepFirst, keepLast } = given
    const slot = masked(draft, field, given)
    const origin = originOf(step, { method, ...(method === 'partial' && { keepFirst, keepLast }) }, [field.column])
    const column: ColumnSchema =
      method === 'null'
        ? { ...field.column, nullable: true, ...origin }
        : { ...madeColumn(name, slot.type, nullable, origin), ...(comment && { comment }) }
    draft.put({ column, slot })
  }
  return { out: draft.finish() }
}
