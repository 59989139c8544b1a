import { listNames, say } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import { conflict, notFound } from '../refusal.ts'

/** For each job that runs after `jobId`, however indirectly, the job through which it was reached. Nearest first. */
export async function downstreamOf(db: Queries, jobId: string): Promise<Map<string, string>> {
  const dependents = Map.groupBy(await db.dependency.findMany(), (edge) => edge.upstreamId)
  const reached = new Map([[jobId, jobId]])
  for (const upstream of reached.keys()) {
    for (const edge of dependents.get(upstream) ?? []) if (!reached.has(edge.jobId)) reached.set(edge.jobId, upstream)
  }
  reached.delete(jobId)
  return reached
}

async function refuseCycle(tx: Queries, jobId: string, after: readonly string[]): Promise<void> {
  const downstream = await downstreamOf(tx, jobId)
  const last = after.find((id) => id === jobId || downstream.has(id))
  if (last === undefined) return
  const cycle = [jobId]
  for (let id: string | undefined = last; id !== undefined; id = downstream.get(id)) cycle.unshift(id)
  const nodes = await tx.node.findMany({ where: { id: { in: cycle } } })
  const path = cycle.map((id) => nodes.find((node) => node.id === id)?.name).join(' → ')
  throw conflict(
    say(`These jobs would wait for each other for ever: ${path}.`, `这些作业将互相等待，形成循环：${path}。`),
    say('Remove one of those dependencies.', '请移除其中一个依赖。'),
  )
}

/** Call it within `changeQueue`, so that two sound edits cannot together make a cycle. */
export async function setDependencies(tx: Queries, jobId: string, after: readonly string[]): Promise<void> {
  const ids = [...new Set(after)]
  const jobs = await tx.job.findMany({ where: { id: { in: ids } }, select: { latestVersion: true, node: true } })
  if (jobs.length < ids.length) throw notFound(say('upstream job', '上游作业'))
  const drafts = listNames(jobs.filter((job) => job.latestVersion === null).map((job) => job.node.name))
  if (drafts) {
    throw conflict(
      say(
        `A job can run only after submitted jobs, unlike ${drafts}.`,
        `只能依赖已提交的作业，而 ${drafts} 尚未提交。`,
      ),
      say('Submit them first.', '请先提交它们。'),
    )
  }
  await refuseCycle(tx, jobId, ids)
  await tx.dependency.deleteMany({ where: { jobId } })
  await tx.dependency.createMany({ data: ids.map((upstreamId) => ({ jobId, upstreamId })) })
}

/** Without its upstream, a job would run too soon or never. */
export async function requireNoDependents(tx: Queries, ids: readonly string[]): Promise<void> {
  const dependents = await tx.$queryRaw<{ name: string }[]>`
    SELECT DISTINCT name FROM "Dependency" JOIN "Node" ON id = "jobId"
    WHERE "upstreamId" = ANY(${ids}::text[]) AND "jobId" <> ALL(${ids}::text[]) ORDER BY name`
  if (dependents.length === 0) return
  const names = listNames(dependents.map(({ name }) => name))
  throw conflict(
    say(`These jobs are scheduled to run after it: ${names}.`, `以下作业的调度依赖于它：${names}。`),
    say('Take it out of their schedules, then delete.', '请先在它们的调度中移除该依赖，再删除。'),
  )
}
