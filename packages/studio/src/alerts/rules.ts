import { say, type AlertEvent } from '@penstock/core'
import type { AlertRule, Deadline, Parsed } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Prisma } from '../generated/client.ts'
import { notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { CHANNEL } from './channels.ts'
import { nextDeadline } from './deadlines.ts'

const RULE = say('alert rule', '告警规则')
const include = { channel: { select: { name: true } }, job: { select: { node: { select: { name: true } } } } } as const

type Settings = Parsed<'createAlertRule', 'body'>

function toRule(row: Prisma.AlertRuleGetPayload<{ include: typeof include }>): AlertRule {
  return {
    id: row.id,
    channelId: row.channelId,
    channelName: row.channel.name,
    jobId: row.jobId,
    jobName: row.job?.node.name ?? null,
    events: row.events as AlertEvent[],
    deadline: row.deadline === null ? null : (JSON.parse(row.deadline) as Deadline),
  }
}

async function toRow(
  db: Queries,
  { channelId, jobId, events, deadline }: Settings,
): Promise<Prisma.AlertRuleCreateManyInput> {
  if ((await db.alertChannel.count({ where: { id: channelId } })) === 0) throw notFound(CHANNEL)
  if (jobId !== null && (await db.job.count({ where: { id: jobId } })) === 0) throw notFound(say('job', '作业'))
  return {
    channelId,
    jobId,
    events: [...new Set(events)],
    deadline: deadline && JSON.stringify(deadline),
    checkAt: deadline && new Date(nextDeadline(deadline, Date.now())),
  }
}

export async function listAlertRules({ db }: Studio): Promise<AlertRule[]> {
  return (await db.alertRule.findMany({ include, orderBy: { id: 'asc' } })).map(toRule)
}

export async function createAlertRule({ db }: Studio, settings: Settings): Promise<AlertRule> {
  return toRule(await db.alertRule.create({ data: await toRow(db, settings), include }))
}

export async function updateAlertRule({ db }: Studio, id: string, settings: Settings): Promise<AlertRule> {
  const [row] = await db.alertRule.updateManyAndReturn({ where: { id }, data: await toRow(db, settings), include })
  if (!row) throw notFound(RULE)
  return toRule(row)
}

export async function deleteAlertRule({ db }: Studio, id: string): Promise<void> {
  if ((await db.alertRule.deleteMany({ where: { id } })).count === 0) throw notFound(RULE)
}
