import type { Receipt } from '@penstock/core'

export const NOTHING: Receipt = { read: 0, written: 0, rejected: 0, zeroDates: {} }

export function addReceipts(a: Receipt, b: Receipt): Receipt {
  const zeroDates = new Map(Object.entries(a.zeroDates))
  for (const [column, count] of Object.entries(b.zeroDates)) zeroDates.set(column, (zeroDates.get(column) ?? 0) + count)
  return {
    read: a.read + b.read,
    written: a.written + b.written,
    rejected: a.rejected + b.rejected,
    zeroDates: Object.fromEntries(zeroDates),
    skipped: (a.skipped ?? 0) + (b.skipped ?? 0) || undefined,
    merged: (a.merged ?? 0) + (b.merged ?? 0) || undefined,
  }
}

export function zeroDateCount({ zeroDates }: Receipt): number {
  return Object.values(zeroDates).reduce((sum, count) => sum + count, 0)
}
