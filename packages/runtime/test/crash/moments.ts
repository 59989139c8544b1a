// The boundaries of a load, as a SQL target hears them.
import type { Moment } from './wiretap.ts'

const COMMIT = /\bcommit\b/
/** A claim takes two locks in one statement. */
const TASK_LOCK = /select (?:get_lock|pg_try_advisory_lock)\((?![^]*_lock\()/
const STAGED_RECORD = /insert into \S*_penstock_loads[^]*'\{/
const COMMIT_RECORD = /set receipt = '\{/

/** Every row of the scenarios has such a label. */
export const ROWS = /row-\d+/
export const READ_OF_ROWS = /select .*["`]label["`].* from /
export const RENAME = /rename table/
export const EVICTION = /pg_terminate_backend|is_used_lock/

const landing = [COMMIT_RECORD, new RegExp(`${COMMIT.source}|${RENAME.source}`)]

export const MOMENTS = {
  'while planning': { statements: [/information_schema|pg_class/] },
  'before the claim': { statements: [/delete from \S*_penstock_loads/] },
  'before the SQL before the load': { statements: [/delete from items/] },
  'before the first task': { statements: [TASK_LOCK] },
  'during a write': { statements: [ROWS], share: 0.5 },
  'after two splits are staged': { statements: [STAGED_RECORD, COMMIT], nth: 2, answered: true },
  'before the commit': { statements: landing },
  'after the commit': { statements: landing, answered: true },
  'after the second commit': { statements: landing, nth: 2, answered: true },
  'before the records are dropped': { statements: [/delete from \S*_penstock_loads\S* where \(/] },
  'before the ledger is dropped': { statements: [/drop table \S*_penstock_loads/] },
} satisfies Record<string, Moment>

export type MomentName = keyof typeof MOMENTS

/** For a user who keeps no records. */
export const BARE_COMMIT: Moment = { statements: [ROWS, COMMIT] }
