import { madeColumn } from '../derive.ts'
import { compileExpression } from '../expression/compile.ts'
import { renamedField, RowDraft } from '../rows/draft.ts'
import type { Planner } from '../step.ts'

/** Each expression sees the columns of those before it. */
export const compute: Planner<'compute'> = async (step) => {
  const draft = new RowDraft(step)
  for (const [i, { name, expression }] of step.options.columns.entries()) {
    const path = ['columns', i, 'expression']
    const { op, origin, copies } = await compileExpression(draft, path, expression)
    if (copies && !step.filled.has(path.join('.'))) draft.put(renamedField(copies, name))
    else {
      draft.ops.push({ ...op, column: name })
      draft.put({ column: madeColumn(name, op.output.type, true, origin), slot: op.output })
    }
  }
  return { out: draft.finish() }
}
