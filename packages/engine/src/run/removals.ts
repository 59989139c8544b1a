import { ROW_KINDS, say, type Batch } from '@penstock/core'

const REMOVAL = say(
  'It is a delete, or the old row of an update, and targets only take rows to write. Drop such rows with a row-kind filter.',
  '该行是删除或更新前的旧行，而目标只接收要写入的行。请用“变更类型过滤”去掉这些行。',
)

/** Marks the rows that stand for a removal as unreadable, so that they are rejected and not written as new. */
export function withoutRemovals(batch: Batch): Batch {
  if (!batch.kinds) return batch
  const unreadable = new Map(batch.unreadable)
  for (const [row, kind] of batch.kinds.entries())
    if (ROW_KINDS[kind] === 'delete' || ROW_KINDS[kind] === 'update-before') unreadable.set(row, REMOVAL)
  return { ...batch, unreadable }
}
