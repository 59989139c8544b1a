import { say } from '@penstock/core'
import { MAX_WAITING_RUNS } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Overlap, Run as RunRow } from '../generated/client.ts'
import { requestStop } from '../runs/control.ts'
import { createRuns, OWN_LANE, type NewRun } from '../runs/create.ts'

const SKIPPED = say(
  "This firing was skipped, because the job's earlier run had not ended.",
  '该作业之前的运行尚未结束，本次触发已跳过。',
)
const REPLACED = say(
  "A later firing of the job's schedule takes this run's place.",
  '该作业调度的新一次触发已取代本次运行。',
)
const CROWDED_OUT = say(
  `${MAX_WAITING_RUNS} later firings are waiting, so this one was dropped. Rerun it if its time matters.`,
  `已有 ${MAX_WAITING_RUNS} 次更晚的触发在等待，本次已被丢弃。如需该时间的数据，请重跑。`,
)

export interface Firing {
  readonly run: NewRun
  readonly overlap: Overlap
}

type Active = Pick<RunRow, 'id' | 'jobId' | 'held'> & { readonly scheduledAt: Date }

/**
 * Makes one run for each firing, and stops those that the overlap policy does not keep. A schedule's policy never
 * stops a run that a user started, and takes no notice of backfills.
 */
export async function fire(tx: Queries, firings: readonly Firing[]): Promise<Set<string>> {
  const made = await createRuns(
    tx,
    firings.map(({ run }) => run),
  )
  if (made.size === 0) return made
  const policies = new Map(firings.map(({ run, overlap }) => [run.inputs.jobId, overlap]))
  const active = await tx.$queryRaw<(Active & { isFiring: boolean })[]>`
    SELECT id, "jobId", held, "scheduledAt", trigger IN ('schedule', 'dependency') AS "isFiring" FROM "Run"
    WHERE status IN ('queued', 'running') AND "jobId" = ANY(${[...policies.keys()]}::text[])
      AND lane = ${OWN_LANE} AND trigger <> 'backfill' AND NOT "stopRequested"
    ORDER BY number`
  const stops: Record<Overlap, Active[]> = { wait: [], skip: [], replace: [] }
  for (const [jobId, runs] of Map.groupBy(active, (run) => run.jobId)) {
    const fresh = runs.filter(({ id }) => made.has(id))
    const policy = policies.get(jobId)
    if (fresh.length === 0) continue
    // A rerun upstream fires for an old time, which must not replace a later one.
    const isReplaced = ({ scheduledAt }: Active): boolean => fresh.some((run) => run.scheduledAt > scheduledAt)
    if (policy === 'replace') stops.replace.push(...runs.filter((run) => run.isFiring && isReplaced(run)))
    // A run that only waits for other jobs is no overlap: one failed date would otherwise skip every later one.
    else if (policy === 'skip' && runs.some(({ held }) => !held)) stops.skip.push(...fresh)
    else stops.wait.push(...runs.filter(({ held }) => held).slice(0, -MAX_WAITING_RUNS))
  }
  const idsOf = (policy: Overlap): string[] => stops[policy].map(({ id }) => id)
  await requestStop(tx, idsOf('skip'), SKIPPED)
  await requestStop(tx, idsOf('replace'), REPLACED)
  await requestStop(tx, idsOf('wait'), CROWDED_OUT)
  return made
}
