import {
  isDated,
  isExact,
  outlierKind,
  parseTypeText,
  say,
  typeText,
  type Column,
  type ColumnSchema,
  type LogicalType,
} from '@penstock/core'
import { keptKeys, madeColumn, originOf, settingsAt } from '../derive.ts'
import { fault } from '../faults.ts'
import { RowDraft } from '../rows/draft.ts'
import { newSlot, type Refuse } from '../rows/ops.ts'
import { castExactly, withNulls } from '../rows/values.ts'
import type { Path, Planner, Step } from '../step.ts'

export function typeAt(step: Step, path: Path, text: string): LogicalType {
  const type = parseTypeText(text)
  if (type) return type
  const remedy = say(
    'Write one such as text, int64, decimal(18,2), date, timestamp or array<text>.',
    '请填写 text、int64、decimal(18,2)、date、timestamp、array<text> 等类型。',
  )
  throw fault(step, path, say(`"${text}" is not a type.`, `“${text}”不是有效的类型。`), remedy)
}

/** Whether values that differ still do after an exact cast. `7` and `07` do not, nor two instants in a repeated hour. */
function staysDistinct(from: LogicalType, to: LogicalType): boolean {
  if (to.kind === 'text' || to.kind === 'binary') return true
  if (isDated(from)) return from.kind !== 'instant' || to.kind === 'instant'
  return isExact(from) || from.kind === 'uuid'
}

/** A zero date is still one in another kind of date, and sinks prepare for it by this. */
function keptLimits({ type, limits }: ColumnSchema, to: LogicalType): Pick<ColumnSchema, 'limits'> {
  return isDated(type) && isDated(to) && limits?.outliers ? { limits: { outliers: limits.outliers } } : {}
}

function converted(step: Step<'cast'>, column: Column, type: LogicalType, name: string, refuse: Refuse): Column {
  const how = { zone: step.zone, round: step.options.round }
  if (step.options.onFailure === 'reject')
    return castExactly(column, type, how, (row, reason) => refuse(row, reason(), name))
  const misfits = new Set<number>()
  const result = castExactly(column, type, how, (row) => misfits.add(row))
  for (const [row, text] of result.outliers ?? []) if (outlierKind(text) !== 'non-finite') misfits.add(row)
  return withNulls(result, misfits)
}

export const cast: Planner<'cast'> = (step) => {
  const { columns, round, onFailure } = step.options
  const draft = new RowDraft(step)
  const distinct = new Map(draft.columns.map(({ name }) => [name, name]))
  const rejects = onFailure === 'reject'
  for (const [i, given] of columns.entries()) {
    const { column, slot: input } = draft.field(['columns', i, 'column'], given.column)
    const { name, comment } = column
    const type = typeAt(step, ['columns', i, 'type'], given.type)
    if (rejects && typeText(type) === typeText(column.type)) continue
    const slot = newSlot(type)
    draft.ops.push({
      kind: 'code',
      inputs: [input],
      outputs: [slot],
      canFail: rejects,
      make: ([values], refuse) => [converted(step, values!, type, name, refuse)],
    })
    const origin = originOf(step, { ...settingsAt(['columns', i], { type: typeText(type) }), round, onFailure }, [
      column,
    ])
    const made = madeColumn(name, type, column.nullable || !rejects, origin)
    draft.put({ column: { ...made, ...(comment && { comment }), ...(rejects && keptLimits(column, type)) }, slot })
    if (round || !rejects || !staysDistinct(column.type, type)) distinct.delete(name)
  }
  return { out: draft.finish(() => keptKeys(draft.input, distinct)) }
}
