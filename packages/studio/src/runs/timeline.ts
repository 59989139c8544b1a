import type { TableStatus } from '@penstock/core'
import type { RunTimeline } from '../api/contract.ts'
import type { Studio } from '../studio.ts'
import { getRun } from './read.ts'

type ShownAttempt = RunTimeline['attempts'][number]

export async function getRunTimeline({ db }: Studio, runId: string): Promise<RunTimeline> {
  const run = await getRun(db, runId)
  const rows = await db.runAttempt.findMany({
    where: { runId },
    include: { spans: { orderBy: [{ startedAt: 'asc' }, { index: 'asc' }] } },
    orderBy: { number: 'asc' },
  })
  const attempts = rows.map(({ number, workerName, startedAt, seenAt, outcome, samples, spans }): ShownAttempt => {
    const isLive = outcome === null && run.status === 'running' && run.attempt === number
    const end = isLive ? null : seenAt.toISOString()
    return {
      number,
      worker: workerName,
      status: (outcome as ShownAttempt['status'] | null) ?? (isLive ? 'running' : 'lost'),
      startedAt: startedAt.toISOString(),
      finishedAt: end,
      samples: JSON.parse(samples) as ShownAttempt['samples'],
      tables: spans.map((span) => ({
        index: span.index,
        name: span.name,
        status: span.finishedAt || isLive ? (span.status as TableStatus) : 'stopped',
        startedAt: span.startedAt.toISOString(),
        finishedAt: span.finishedAt?.toISOString() ?? end,
      })),
    }
  })
  return { attempts }
}
