import { holdsUnfinishedRun, say, tableIdentity, type RunAction, type TableReport } from '@penstock/core'
import type { Parsed, Run, User } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { conflict } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { listState } from '../worker/state-store.ts'
import { repeatRun } from './control.ts'
import { jobKeyOf } from './create.ts'
import { storedInputs } from './inputs.ts'
import { getRun, readTableReports } from './read.ts'

const hasLanded = ({ status }: TableReport): boolean => status === 'done' || status === 'skipped'

/** Only the engine's journal keeps a committed table from being loaded again, so it must still hold the run's work. */
async function requireUnfinished(tx: Queries, id: string): Promise<void> {
  const run = await tx.run.findUniqueOrThrow({ where: { id } })
  const { jobId, lane, number } = run
  const { kind } = JSON.parse(run.action) as RunAction
  const state = { list: (prefix: string) => listState(tx, prefix) }
  if (await holdsUnfinishedRun(state, jobKeyOf(run), kind, id)) return
  // It may have ended before the engine began.
  const landed = (await readTableReports(tx, id)).some(hasLanded)
  // Only a run for its own time does a firing's work.
  const scheduledAt = storedInputs(run).isFiring ? run.scheduledAt : undefined
  const later = { jobId, lane, scheduledAt, number: { gt: number }, attempt: { gt: 0 } }
  if (!landed && !(await tx.run.findFirst({ where: later, select: { id: true } }))) return
  throw conflict(
    say(
      'That run has no unfinished tables left: it loaded them all, or a later run took them over.',
      '该运行已没有未完成的表：它们已全部加载，或已由之后的运行接手。',
    ),
    say("See the job's later runs, or rerun every table.", '请查看该作业之后的运行，或重跑全部表。'),
  )
}

export async function rerun(studio: Studio, user: User, id: string, { tables }: Parsed<'rerun', 'body'>): Promise<Run> {
  if (tables === 'all') return repeatRun(studio, user, id, { startOver: true })
  const { status } = await getRun(studio.db, id)
  if (status !== 'failed' && status !== 'stopped') {
    throw conflict(
      say('Only a run that failed or was stopped has unfinished tables.', '只有失败或已停止的运行才有未完成的表。'),
      say('Wait for it to end, or rerun every table.', '请等待其结束，或重跑全部表。'),
    )
  }
  const landed = (await readTableReports(studio.db, id)).filter(hasLanded).map(tableIdentity)
  return repeatRun(studio, user, id, { landed, confirm: (tx) => requireUnfinished(tx, id) })
}
