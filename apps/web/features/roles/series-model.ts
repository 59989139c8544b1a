import { tableOptions, type SinkNode, type TableOptions } from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'
import { seriesModelAt, type Place } from '@/data/catalog.ts'
import type { PlannedTable } from '@/features/route/planned-tables.ts'
import type { SeriesModel } from './role-model.ts'

export function sinkOptionsOf(sink: SinkNode, { writing }: PlannedTable): TableOptions {
  return tableOptions(sink.options, writing?.options)
}

/** Undefined where the table's target is no time series. */
export function seriesModelOf(target: Place, sink: SinkNode, table: PlannedTable): SeriesModel | undefined {
  if (!target.manifest.sink?.options?.shape['timeColumn']) return seriesModelAt(target)
  const format = sinkOptionsOf(sink, table)['format'] ?? parseFileName(table.target).format
  return format === 'tsfile' ? format : undefined
}
