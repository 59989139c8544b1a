import type { ReadRequest, TableMapping } from '@penstock/core'
import { targetReader } from '../incremental/watermark.ts'
import { fieldPlans } from '../mapping/field-plans.ts'
import { relationOf, type Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'
import type { Feed } from './feed.ts'
import { Rejects } from './rejects.ts'
import { TaskRows, type RowHost, type RowPlan } from './task-rows.ts'

export function rowPlanOf(unit: Unit, mapping: TableMapping, feed: Feed, { settings }: RunContext): RowPlan {
  const { sourceColumns: columns, fields } = fieldPlans(mapping, feed.mode ?? unit.into.node.mode)
  const read: ReadRequest = { relation: { ...relationOf(unit), onlyFiles: feed.onlyFiles }, columns, where: feed.where }
  return { read, fields, timeZone: settings.timeZone, comparison: feed.comparison, windows: feed.windows }
}

/** Counts what is read and rejected into the unit's report. */
export function rowHostOf(unit: Unit, feed: Feed, rejects: Rejects, { progress, signal }: RunContext): RowHost {
  const { sink, node } = unit.into
  // A load passes empty rows on, so that they are counted, and so that upsert can clear their points.
  const how = { merges: node.mode !== 'upsert', skips: feed.verifier !== undefined }
  return {
    source: unit.from.source,
    target: () => targetReader(unit),
    asStored: (batch, target, columns) => sink.asStored?.(batch, { ...how, target, columns }),
    signal,
    onRead: (rows) => progress.update(unit, { read: progress.of(unit).read + rows }),
    async reject(rejection) {
      const verdict = feed.admit?.(rejection) ?? 'count'
      if (verdict === 'known') return false
      progress.update(unit, { rejected: progress.of(unit).rejected + 1 })
      const { row } = rejection
      const key = unit.shard
        ? [`${unit.shard.column}=${unit.shard.value}`, row.key].filter(Boolean).join(', ')
        : row.key
      await rejects.add({ ...rejection, row: { ...row, key } }, verdict === 'count')
      return true
    },
  }
}

/** For reading a unit's rows without writing any. */
export function readerOf(
  unit: Unit,
  mapping: TableMapping,
  feed: Feed,
  context: RunContext,
): { reader: TaskRows; rejects: Rejects } {
  const rejects = new Rejects(context.settings.errorLimit, 0, context.keptRows.attempt(unit))
  context.progress.update(unit, { read: 0, rejected: 0 })
  return {
    reader: new TaskRows(rowPlanOf(unit, mapping, feed, context), rowHostOf(unit, feed, rejects, context)),
    rejects,
  }
}
