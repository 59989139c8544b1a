import { ROW_KINDS, rowsWhere } from '@penstock/core'
import { compileCondition } from '../expression/compile.ts'
import { RowDraft } from '../rows/draft.ts'
import type { Planner } from '../step.ts'

export const filter: Planner<'filter'> = async (step) => {
  const draft = new RowDraft(step)
  const { op } = await compileCondition(draft, ['condition'], step.options.condition)
  draft.ops.push(op, { kind: 'keep', condition: op.output })
  return { out: draft.finish() }
}

export const rowKindFilter: Planner<'row-kind-filter'> = (step) => {
  const draft = new RowDraft(step)
  const isKept = ROW_KINDS.map((kind) => step.options.kinds.includes(kind))
  draft.ops.push({
    kind: 'pick',
    inputs: [],
    outputs: [],
    pick: (_, { length, kinds }) => [{ rows: rowsWhere(length, (row) => isKept[kinds?.[row] ?? 0]!) }],
  })
  return { out: draft.finish() }
}
