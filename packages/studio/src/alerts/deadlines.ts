// "No success by a set time": each rule is looked at once for each of its deadlines, by whichever worker comes first.
import { randomUUID } from 'node:crypto'
import { say, TimeZone } from '@penstock/core'
import type { Deadline } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { AlertRule as RuleRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import { alertText } from './wording.ts'

const DAY_SECONDS = 86_400

/** A reading that a clock change skipped counts as the same reading an hour or so later. */
function instantOf(zone: TimeZone, wallClock: number): number {
  return (
    (zone.toInstant(wallClock) ?? wallClock - (zone.toWallClock(wallClock - DAY_SECONDS) - wallClock + DAY_SECONDS)) *
    1_000
  )
}

interface Occasion {
  readonly midnight: number
  readonly due: number
}

/** Those of the week before and the week after a time, in order. */
function occasionsAround({ time, timeZone, weekdays }: Deadline, now: number): Occasion[] {
  const zone = new TimeZone(timeZone)
  const today = Math.floor(zone.toWallClock(Math.floor(now / 1_000)) / DAY_SECONDS)
  const seconds = Date.parse(`1970-01-01T${time}Z`) / 1_000
  return Array.from({ length: 15 }, (_, place) => (today - 7 + place) * DAY_SECONDS)
    .filter((day) => weekdays.includes(new Date(day * 1_000).getUTCDay() || 7))
    .map((day) => ({ midnight: instantOf(zone, day), due: instantOf(zone, day + seconds) }))
}

export function nextDeadline(deadline: Deadline, after: number): number {
  return occasionsAround(deadline, after).find(({ due }) => due > after)!.due
}

interface LateJob {
  readonly jobId: string
  readonly name: string
  readonly runId: string | null
}

/** A rule for all jobs expects a success only of those that were scheduled to run that day. */
function markLateJobs(tx: Queries, jobId: string | null, occasion: Occasion): Promise<LateJob[]> {
  const [midnight, due] = [new Date(occasion.midnight), new Date(occasion.due)]
  return tx.$queryRaw<LateJob[]>`
    WITH late AS (
      INSERT INTO "JobHealth" AS health ("jobId", "lateSince")
      SELECT job.id, ${due} FROM "Job" AS job LEFT JOIN "Schedule" AS schedule ON schedule."jobId" = job.id
      WHERE job.id = ${jobId} OR (
        ${jobId === null} AND schedule.enabled AND (
          (cron IS NULL AND coalesce("startAt" <= ${due}, true) AND coalesce("endAt" >= ${midnight}, true))
          OR "nextAt" <= ${due}
          OR EXISTS (
            SELECT FROM "Run" WHERE "jobId" = job.id AND trigger IN ('schedule', 'dependency')
              AND "scheduledAt" BETWEEN ${midnight} AND ${due}
          )
        )
      )
      ORDER BY job.id
      ON CONFLICT ("jobId") DO UPDATE SET "lateSince" = coalesce(health."lateSince", excluded."lateSince")
      WHERE coalesce(health."succeededAt" < ${midnight}, true)
      RETURNING "jobId"
    )
    SELECT late."jobId", name, (
      SELECT run.id FROM "Job" AS job JOIN "Run" AS run ON run.id = job."lastRunId"
      WHERE job.id = late."jobId" AND coalesce(run."finishedAt" >= ${midnight}, true)
    ) AS "runId"
    FROM late JOIN "Node" ON "Node".id = late."jobId"`
}

async function checkRule(tx: Queries, rule: RuleRow, now: number): Promise<void> {
  const deadline = JSON.parse(rule.deadline!) as Deadline
  // After a long outage only the last deadline still matters.
  const occasion = occasionsAround(deadline, now).findLast(({ due }) => due <= now)!
  const when = `${deadline.time} (${deadline.timeZone})`
  const line = say(`It had not succeeded that day by ${when}.`, `截至当天 ${when} 仍未运行成功。`)
  const data = (await markLateJobs(tx, rule.jobId, occasion)).map(({ jobId, name, runId }) => ({
    id: randomUUID(),
    channelId: rule.channelId,
    key: `late/${jobId}/${occasion.due}`,
    event: 'late',
    jobId,
    runId,
    text: JSON.stringify(alertText('late', name, [line])),
  }))
  await tx.alertDelivery.createMany({ data, skipDuplicates: true })
  await tx.alertRule.updateMany({ where: { id: rule.id }, data: { checkAt: new Date(nextDeadline(deadline, now)) } })
}

export async function checkDeadlines({ db }: Studio, now: number = Date.now()): Promise<void> {
  const checkAt = new Date(now)
  for (const { id } of await db.alertRule.findMany({ where: { checkAt: { lte: checkAt } }, select: { id: true } })) {
    await db.$transaction(async (tx) => {
      const [rule] = await tx.$queryRaw<RuleRow[]>`
        SELECT * FROM "AlertRule" WHERE id = ${id} AND "checkAt" <= ${checkAt} FOR NO KEY UPDATE SKIP LOCKED`
      if (rule) await checkRule(tx, rule, now)
    })
  }
}
