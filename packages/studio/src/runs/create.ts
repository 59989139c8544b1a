// Every run is made here, whatever triggers it.
import {
  DEFAULT_PRIORITY,
  PenstockError,
  PRIORITIES,
  say,
  type JobDocument,
  type RunAction,
  type RunInputs,
} from '@penstock/core'
import type { RunTrigger } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { businessDateOf } from '../schedules/calendar.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import { totalsOf } from './totals.ts'

export const OWN_LANE = ''

export interface NewRun {
  readonly trigger: RunTrigger
  /** A version's number, or the JSON text of a draft. */
  readonly pinned: { readonly version: number } | { readonly draft: string }
  readonly document: JobDocument
  readonly inputs: RunInputs & { readonly jobId: string; readonly runId: string }
  /** By default, `sync`. */
  readonly action?: RunAction
  readonly startOver?: boolean
  readonly startedById?: string
  /** Whether its success does the job's work for its date. By default a sync of a version does. */
  readonly counts?: boolean
  /** Jobs that must first succeed for the same business date. */
  readonly after?: readonly string[]
  readonly backfillId?: string
  readonly rerunOf?: string
  readonly lane?: string
}

/** The engine's journal for a run. A job's deletion removes everything below the job's id. */
export function jobKeyOf({ jobId, lane }: { readonly jobId: string; readonly lane: string }): string {
  return lane === OWN_LANE ? jobId : `${jobId}/${lane}`
}

/** A user's own run goes first or not at all. The others wait for `releaseRuns` to give them their turn. */
export const isUnattended = (trigger: RunTrigger): boolean => trigger !== 'manual' && trigger !== 'rerun'

function rowOf({ document: { settings }, pinned, inputs, counts, action = { kind: 'sync' }, ...run }: NewRun): object {
  const isDated = counts ?? ('version' in pinned && action.kind === 'sync')
  return {
    ...run,
    ...pinned,
    id: inputs.runId,
    jobId: inputs.jobId,
    startOver: run.startOver ?? false,
    after: run.after ?? [],
    lane: run.lane ?? OWN_LANE,
    action: JSON.stringify(action),
    inputs: JSON.stringify(inputs),
    scheduledAt: new Date(inputs.time),
    businessDate: isDated ? businessDateOf(inputs.time, settings.timeZone) : null,
    held: isUnattended(run.trigger),
    priority: PRIORITIES.indexOf(settings.priority ?? DEFAULT_PRIORITY),
    workerGroup: settings.workerGroup ?? DEFAULT_GROUP,
  }
}

/**
 * Queues runs in the order given, within `changeQueue`. Returns the ids of those that it made, which leaves out a
 * firing that already has its run, and a user's run whose lane is taken.
 */
export async function createRuns(tx: Queries, runs: readonly NewRun[]): Promise<Set<string>> {
  if (runs.length === 0) return new Set()
  const made = await tx.$queryRaw<{ id: string }[]>`
    INSERT INTO "Run" (
      id, "jobId", trigger, version, draft, action, inputs, "startOver", "startedById", "scheduledAt", "businessDate",
      after, "backfillId", "rerunOf", lane, held, priority, "workerGroup", totals
    )
    SELECT
      id, "jobId", trigger, version, draft, action, inputs, "startOver", "startedById", "scheduledAt", "businessDate",
      after, "backfillId", "rerunOf", lane, held, priority, "workerGroup", ${JSON.stringify(totalsOf([]))}::jsonb
    FROM json_populate_recordset(NULL::"Run", ${JSON.stringify(runs.map(rowOf))}::json) WITH ORDINALITY
    ORDER BY ordinality
    ON CONFLICT DO NOTHING RETURNING id`
  return new Set(made.map(({ id }) => id))
}

/** A user's run, which is refused while the job has an active one. */
export async function createRun(tx: Queries, run: NewRun): Promise<void> {
  if ((await createRuns(tx, [run])).size === 0) {
    throw new PenstockError(
      'busy',
      say('The job already has an active run.', '该作业已有正在进行的运行。'),
      say('Wait for it to end, or stop it.', '请等待其结束，或先停止它。'),
    )
  }
  if ((run.lane ?? OWN_LANE) === OWN_LANE)
    await tx.job.updateMany({ where: { id: run.inputs.jobId }, data: { lastRunId: run.inputs.runId } })
}
