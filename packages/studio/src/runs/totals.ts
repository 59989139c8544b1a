import type { TableReport } from '@penstock/core'
import type { RunTotals } from '../api/contract.ts'

/** A row that goes to several sinks is read once. `fromSources` is the count at the sources, where there is one. */
export function rowsRead(tables: Iterable<Pick<TableReport, 'sink' | 'read'>>, fromSources = 0): number {
  const bySink = new Map<string | undefined, number>()
  for (const { sink, read } of tables) bySink.set(sink, (bySink.get(sink) ?? 0) + read)
  return Math.max(...bySink.values(), bySink.size > 1 ? fromSources : 0)
}

export function totalsOf(tables: readonly TableReport[], fromSources?: number): RunTotals {
  const sum = (count: (table: TableReport) => number): number =>
    tables.reduce((total, table) => total + count(table), 0)
  return {
    tables: tables.length,
    tablesDone: sum(({ status }) => Number(status === 'done' || status === 'skipped')),
    tablesFailed: sum(({ status }) => Number(status === 'failed')),
    estimatedRows: sum(({ estimatedRows = 0 }) => estimatedRows),
    read: rowsRead(tables, fromSources),
    written: sum(({ written }) => written),
    rejected: sum(({ rejected }) => rejected),
    skipped: sum(({ skipped = 0 }) => skipped) || undefined,
    merged: sum(({ merged = 0 }) => merged) || undefined,
  }
}
