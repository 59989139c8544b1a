import { randomUUID } from 'node:crypto'
import { say } from '@penstock/core'
import type { AlertDelivery, Parsed } from '../api/contract.ts'
import { notFound, Refusal } from '../refusal.ts'
import { readProblem } from '../runs/read.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'
import { countOnlineWorkers } from '../worker/registry.ts'
import { CHANNEL } from './channels.ts'
import { SEND_TIMEOUT_SECONDS } from './deliver.ts'
import { TEST_TEXT, type AlertText } from './wording.ts'

const TEST_PATIENCE_MS = (SEND_TIMEOUT_SECONDS + 5) * 1_000

export async function listAlertDeliveries(
  { db }: Studio,
  { status, limit }: Parsed<'listAlertDeliveries', 'query'>,
): Promise<AlertDelivery[]> {
  const rows = await db.alertDelivery.findMany({
    where: { status },
    include: { channel: { select: { name: true } } },
    orderBy: { number: 'desc' },
    take: limit,
  })
  return rows.map((row) => ({
    id: row.id,
    channelName: row.channel.name,
    event: row.event as AlertDelivery['event'],
    title: (JSON.parse(row.text) as AlertText).title,
    jobId: row.jobId,
    runId: row.runId,
    status: row.status,
    attempts: row.attempts,
    error: readProblem(row.error),
    createdAt: row.createdAt.toISOString(),
  }))
}

/** One that waits or was sent stays as it is. */
export async function resendAlert({ db }: Studio, id: string): Promise<void> {
  if ((await db.alertDelivery.count({ where: { id } })) === 0) throw notFound(say('alert', '告警'))
  await db.$executeRaw`
    UPDATE "AlertDelivery" SET status = 'pending', attempts = 0, error = NULL, "dueAt" = now()
    WHERE id = ${id} AND status = 'failed'`
}

/** A test takes the way of any alert, but has one attempt and leaves no record. */
export async function testAlertChannel({ db }: Studio, channelId: string): Promise<void> {
  if ((await db.alertChannel.count({ where: { id: channelId } })) === 0) throw notFound(CHANNEL)
  const id = randomUUID()
  await db.alertDelivery.createMany({
    data: { id, channelId, key: id, event: 'test', text: JSON.stringify(TEST_TEXT) },
  })
  try {
    const giveUpAt = performance.now() + TEST_PATIENCE_MS
    while (performance.now() < giveUpAt && (await countOnlineWorkers(db)) > 0) {
      await pause(100)
      const row = await db.alertDelivery.findUnique({ where: { id } })
      if (!row) throw notFound(CHANNEL)
      if (row.status === 'sent') return
      const problem = readProblem(row.error)
      if (problem) throw new Refusal(422, problem)
    }
    throw new Refusal(503, {
      code: 'unreachable',
      message: say(
        'No worker took the test, and only workers send alerts.',
        '没有 Worker 接收测试，而告警只能由 Worker 发送。',
      ),
      remedy: say('Start one with `penstock worker`, then try again.', '请用 `penstock worker` 启动一个，然后重试。'),
    })
  } finally {
    await db.alertDelivery.deleteMany({ where: { id } })
  }
}
