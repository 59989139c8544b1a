// The workers' side of the outbox. A delivery is leased while it is sent, so one worker sends it.
import { say, toProblem } from '@penstock/core'
import type { Alert, AlertTarget, Locale, Problem, SharedState } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import type { AlertDelivery as DeliveryRow } from '../generated/client.ts'
import { log, logFault } from '../log.ts'
import type { Studio } from '../studio.ts'
import { getSettings } from '../upkeep/settings.ts'
import { pause } from '../worker/pause.ts'
import { listState, putState } from '../worker/state-store.ts'
import { openTarget } from './channels.ts'
import type { AlertText } from './wording.ts'

export type SendAlert = (target: AlertTarget, alert: Alert, signal: AbortSignal, state: SharedState) => Promise<void>

export const SEND_TIMEOUT_SECONDS = 25
const LEASE_SECONDS = 60
/** After each failed attempt; the last one has none. */
const PAUSES_SECONDS = [5, 30, 60, 300, 900, 1_800, 3_600]
const RATE_PAUSE_SECONDS = 10
const RATE_PATIENCE_MS = 86_400_000
const AT_ONCE = 8
export const LOOK_EVERY_MS = 500

const TIMED_OUT: Problem = {
  code: 'unreachable',
  message: say(
    `The channel had not taken the alert after ${SEND_TIMEOUT_SECONDS} s.`,
    `告警渠道在 ${SEND_TIMEOUT_SECONDS} 秒内没有接收告警。`,
  ),
  remedy: say('Check that workers can reach its server.', '请确认 Worker 能访问其服务器。'),
}

/** A job's alerts reach a channel in order, so that a recovery never overtakes its failure. */
async function claim(db: Queries): Promise<DeliveryRow | undefined> {
  const [delivery] = await db.$queryRaw<DeliveryRow[]>`
    UPDATE "AlertDelivery" SET attempts = attempts + 1, "leaseUntil" = now() + ${LEASE_SECONDS}::int * interval '1 s'
    WHERE id = (
      SELECT id FROM "AlertDelivery" AS own
      WHERE status = 'pending' AND "dueAt" <= now() AND coalesce("leaseUntil" < now(), true) AND NOT EXISTS (
        SELECT FROM "AlertDelivery"
        WHERE status = 'pending' AND "channelId" = own."channelId" AND "jobId" = own."jobId" AND number < own.number
      )
      ORDER BY event <> 'test', attempts, number LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
    )
    RETURNING *`
  return delivery
}

async function send(studio: Studio, sendAlert: SendAlert, delivery: DeliveryRow): Promise<Problem | undefined> {
  const { db } = studio
  const { id, jobId, runId } = delivery
  const channel = await db.alertChannel.findUnique({ where: { id: delivery.channelId } })
  if (!channel) return undefined
  const locale = channel.locale as Locale
  const { title, detail } = JSON.parse(delivery.text) as AlertText
  const path = runId ? `/runs/${runId}` : jobId ? `/runs?job=${jobId}` : '/alerts'
  const alert: Alert = {
    id,
    event: delivery.event as Alert['event'],
    time: delivery.createdAt.toISOString(),
    locale,
    title: title[locale],
    detail: detail[locale],
    link: `${(await getSettings(db)).studioUrl ?? ''}${path}`,
    jobId,
    runId,
  }
  const state: SharedState = { list: (prefix) => listState(db, prefix), put: (...entry) => putState(db, ...entry) }
  const timeout = AbortSignal.timeout(SEND_TIMEOUT_SECONDS * 1_000)
  try {
    await sendAlert(openTarget(studio, channel), alert, timeout, state)
    return undefined
  } catch (error) {
    return timeout.aborted ? TIMED_OUT : toProblem(error)
  }
}

async function settle(db: Queries, delivery: DeliveryRow, problem: Problem | undefined): Promise<void> {
  const { id, channelId, attempts, event, jobId, runId } = delivery
  // Some recipients of a `rejected` mail have it, and must not get it again.
  const mayRetry = event !== 'test' && problem?.code !== 'rejected'
  const awaitsTurn =
    mayRetry && problem?.code === 'busy' && Date.now() - delivery.createdAt.getTime() < RATE_PATIENCE_MS
  const seconds = awaitsTurn ? RATE_PAUSE_SECONDS : mayRetry ? PAUSES_SECONDS[attempts - 1] : undefined
  const status = !problem ? 'sent' : seconds === undefined ? 'failed' : 'pending'
  await db.$executeRaw`
    UPDATE "AlertDelivery" SET
      status = ${status}::"DeliveryStatus", error = ${problem ? JSON.stringify(problem) : null}, "leaseUntil" = NULL,
      attempts = attempts - ${Number(awaitsTurn)}::int, "dueAt" = now() + ${seconds ?? 0}::int * interval '1 s'
    WHERE id = ${id} AND attempts = ${attempts}`
  if (awaitsTurn) {
    await db.$executeRaw`
      UPDATE "AlertDelivery" SET "dueAt" = now() + ${RATE_PAUSE_SECONDS}::int * interval '1 s'
      WHERE id IN (
        SELECT id FROM "AlertDelivery"
        WHERE "channelId" = ${channelId} AND status = 'pending' AND "dueAt" <= now() AND event <> 'test'
        FOR NO KEY UPDATE SKIP LOCKED
      )`
    return
  }
  const fields = { alertId: id, alert: event, channelId, jobId, runId, attempt: attempts, code: problem?.code }
  if (problem) log(status === 'failed' ? 'error' : 'warn', 'alert-failed', problem.message.en, fields)
  else log('info', 'alert-sent', 'An alert was delivered.', fields)
}

/** Sends what is due, a few at a time, until none is or the signal aborts. Those in hand are finished. */
export async function deliverAlerts(studio: Studio, sendAlert: SendAlert, signal?: AbortSignal): Promise<void> {
  const { db } = studio
  const inHand = new Set<Promise<void>>()
  try {
    while (!signal?.aborted) {
      const delivery = inHand.size < AT_ONCE ? await claim(db) : undefined
      if (delivery) {
        const work: Promise<void> = send(studio, sendAlert, delivery)
          .then((problem) => settle(db, delivery, problem))
          .catch((error: unknown) => logFault('deliver an alert', error, { alertId: delivery.id }))
          .finally(() => inHand.delete(work))
        inHand.add(work)
      } else if (inHand.size === 0) return
      // A slow channel must not keep new alerts from the others.
      else await Promise.race([...inHand, pause(LOOK_EVERY_MS)])
    }
  } finally {
    await Promise.all(inHand)
  }
}
