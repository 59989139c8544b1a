import { say } from '@penstock/core'
import { fault, nameTaken } from '../faults.ts'
import { renamedField, RowDraft } from '../rows/draft.ts'
import type { Planner } from '../step.ts'

export const select: Planner<'select'> = (step) => {
  const { columns, others, drop } = step.options
  const draft = new RowDraft(step)
  const dropped = new Set(drop.map((name, i) => draft.field(['drop', i], name)))
  const listed = columns.map(({ column, as }, i) => ({ from: draft.field(['columns', i, 'column'], column), as, i }))
  const named = new Set(listed.map(({ from }) => from))
  const rest = others === 'keep' ? draft.fields.filter((field) => !named.has(field) && !dropped.has(field)) : []
  const taken = new Set(rest.map(({ column }) => column.name))
  const first = listed
    .filter(({ from }) => !dropped.has(from))
    .map(({ from, as, i }) => {
      const name = as ?? from.column.name
      if (taken.has(name)) throw nameTaken(step, ['columns', i, as ? 'as' : 'column'], name)
      taken.add(name)
      return renamedField(from, name)
    })
  draft.fields = [...first, ...rest]
  if (draft.fields.length === 0)
    throw fault(
      step,
      ['columns'],
      say('No column would be left.', '没有剩下任何字段。'),
      say('Keep at least one.', '请至少保留一个字段。'),
    )
  return { out: draft.finish() }
}

export const copy: Planner<'copy'> = (step) => {
  const draft = new RowDraft(step)
  for (const [i, { column, as }] of step.options.columns.entries())
    draft.add(['columns', i, 'as'], renamedField(draft.field(['columns', i, 'column'], column), as))
  return { out: draft.finish() }
}
