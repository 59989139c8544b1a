import type { TableReport } from '@penstock/core'
import type { RunTotals } from '../api/contract.ts'

export function totalsOf(tables: readonly TableReport[]): RunTotals {
  const sum = (count: (table: TableReport) => number): number =>
    tables.reduce((total, table) => total + count(table), 0)
  return {
    tables: tables.length,
    tablesDone: sum(({ status }) => Number(status === 'done' || status === 'skipped')),
    tablesFailed: sum(({ status }) => Number(status === 'failed')),
    estimatedRows: sum(({ estimatedRows = 0 }) => estimatedRows),
    read: sum(({ read }) => read),
    written: sum(({ written }) => written),
    rejected: sum(({ rejected }) => rejected),
    skipped: sum(({ skipped = 0 }) => skipped) || undefined,
    merged: sum(({ merged = 0 }) => merged) || undefined,
  }
}
