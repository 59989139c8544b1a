// Jobs to interrupt, and what each must leave in its target.
import type { DatabaseSync } from '@penstock/core'
import type { Rows } from '@penstock/testing'

export const SPLITS = 4

export interface Scenario {
  readonly job: DatabaseSync
  /** The target tables that exist beforehand, with stale rows. */
  readonly existing?: readonly string[]
  /** The job has finished once already, and the source has changed since. */
  readonly ranBefore?: boolean
  readonly result: (before: Rows, source: Rows) => Rows
}

const whole = { tables: [{ name: 'orders' }] }
const split = { tables: [{ name: 'orders', splits: SPLITS, splitColumn: 'id' }] }
const both = { tables: [...split.tables, { name: 'items' }] }
const existing = ['orders']

const appended = (before: Rows, source: Rows) => [...before, ...source]
const replaced = (_before: Rows, source: Rows) => source
function upserted(before: Rows, source: Rows) {
  const ids = new Set(source.map(([id]) => id))
  return [...before.filter(([id]) => !ids.has(id)), ...source]
}
function withHistory(before: Rows, source: Rows) {
  const held = new Set(before.map(String))
  return [...before, ...source.filter((row) => !held.has(String(row)))]
}

export const SCENARIOS = {
  'new table': { job: { source: split }, result: appended },
  append: { job: { source: whole }, existing, result: appended },
  'append in splits': { job: { source: split }, existing, result: appended },
  overwrite: { job: { source: whole, sink: { mode: 'overwrite' } }, existing, result: replaced },
  'overwrite in splits': { job: { source: split, sink: { mode: 'overwrite' } }, existing, result: replaced },
  upsert: { job: { source: whole, sink: { mode: 'upsert' } }, existing, result: upserted },
  'upsert in splits': { job: { source: split, sink: { mode: 'upsert' } }, existing, result: upserted },
  recreate: { job: { source: split, sink: { create: 'recreate' } }, existing, result: replaced },
  'first incremental run': { job: { source: { ...split, cursor: 'changed' } }, result: withHistory },
  'later incremental run': { job: { source: { ...whole, cursor: 'changed' } }, ranBefore: true, result: withHistory },
  'two tables': { job: { source: both }, existing: ['items'], result: appended },
  'SQL before the load': {
    job: { source: both, sink: { sqlBefore: ['delete from items'] } },
    existing: ['items'],
    result: replaced,
  },
  'SQL before each table': {
    job: { source: whole, sink: { sqlBefore: ['truncate table @table'] } },
    existing,
    result: replaced,
  },
  'SQL that moves the rows on': {
    job: {
      source: whole,
      sink: {
        tables: [{ source: 'orders', name: 'items' }],
        sqlBefore: ['delete from @table'],
        sqlAfter: ['insert into orders select * from @table', 'delete from @table'],
      },
    },
    existing: ['orders', 'items'],
    result: appended,
  },
} satisfies Record<string, Scenario>

export type ScenarioName = keyof typeof SCENARIOS
