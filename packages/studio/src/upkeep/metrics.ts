// Every figure comes from the database, so any web process answers for the whole installation.
import { hash, timingSafeEqual } from 'node:crypto'
import type { Studio } from '../studio.ts'
import { findLate } from '../runs/late.ts'
import { FAILED_RUNS } from '../runs/overview.ts'

interface Sample {
  readonly labels?: Readonly<Record<string, string>>
  readonly value: number
}

interface Metric {
  /** One that ends in `_total` is a counter. */
  readonly name: string
  readonly help: string
  readonly samples: readonly Sample[]
}

export function hasMetricsToken({ settings }: Studio, { headers }: Request): boolean {
  const given = /^Bearer (.+)$/i.exec(headers.get('authorization') ?? '')?.[1]
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer')
  return Boolean(given && settings.metricsToken && timingSafeEqual(digest(given), digest(settings.metricsToken)))
}

async function measure({ db }: Studio): Promise<Metric[]> {
  const [{ _sum: ended }, active, waits, workers, failing, late, successes, alerts] = await Promise.all([
    db.runTally.aggregate({
      _sum: { succeeded: true, failed: true, stopped: true, rowsWritten: true, rowsRejected: true, seconds: true },
    }),
    db.$queryRaw<Sample[]>`
      SELECT json_build_object('status', status, 'group', "workerGroup") AS labels, count(*)::int AS value
      FROM "Run" WHERE status IN ('queued', 'running') GROUP BY status, "workerGroup"`,
    db.$queryRaw<Sample[]>`
      SELECT coalesce(max(extract(epoch FROM now() - "queuedAt")), 0)::float8 AS value
      FROM "Run" WHERE status = 'queued' AND NOT held AND attempt = 0`,
    db.$queryRaw<Sample[]>`
      SELECT json_build_object('group', "group") AS labels, count(*) FILTER (WHERE "onlineUntil" > now())::int AS value
      FROM "Worker" GROUP BY "group"`,
    db.$queryRaw<Sample[]>`SELECT count(*)::int AS value FROM (${FAILED_RUNS}) AS failed`,
    findLate(db, 0),
    db.$queryRaw<Sample[]>`
      SELECT json_build_object('job_id', id, 'job_name', name) AS labels, extract(epoch FROM "succeededAt")::float8 AS value
      FROM "JobHealth" JOIN "Node" ON id = "jobId" WHERE "succeededAt" IS NOT NULL`,
    db.$queryRaw<Sample[]>`
      SELECT json_build_object('status', wanted) AS labels,
        (SELECT count(*)::int FROM "AlertDelivery" WHERE status = wanted) AS value
      FROM unnest('{pending,failed}'::"DeliveryStatus"[]) AS wanted`,
  ])
  const one = (value: number | null): Sample[] => [{ value: value ?? 0 }]
  const byStatus = (['succeeded', 'failed', 'stopped'] as const).map((status) => ({
    labels: { status },
    value: ended[status] ?? 0,
  }))
  return [
    { name: 'runs_total', help: 'Runs that have ended.', samples: byStatus },
    { name: 'run_seconds_total', help: 'Time from start to end of those runs.', samples: one(ended.seconds) },
    { name: 'rows_written_total', help: 'Rows that those runs committed.', samples: one(ended.rowsWritten) },
    { name: 'rows_rejected_total', help: 'Rows that those runs rejected.', samples: one(ended.rowsRejected) },
    { name: 'runs_active', help: 'Runs that are queued or running.', samples: active },
    { name: 'queue_wait_seconds', help: 'Age of the oldest run that waits only for a worker.', samples: waits },
    { name: 'workers_online', help: 'Workers with a live heartbeat.', samples: workers },
    { name: 'jobs_failing', help: 'Jobs whose last outcome is a failure.', samples: failing },
    { name: 'jobs_late', help: 'Jobs that are late.', samples: one(late.count) },
    { name: 'job_last_success_timestamp_seconds', help: "When a job's version last synced.", samples: successes },
    { name: 'alerts_undelivered', help: 'Alerts that wait, or were given up.', samples: alerts },
  ]
}

export async function answerMetrics(studio: Studio): Promise<Response> {
  const { Counter, Gauge, Registry } = await import('prom-client')
  const registry = new Registry()
  for (const { name, help, samples } of await measure(studio)) {
    const labelNames = Object.keys(samples[0]?.labels ?? {})
    if (samples.length === 0) continue
    const options = { name: `penstock_${name}`, help, labelNames, registers: [registry] }
    const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options)
    for (const { labels = {}, value } of samples) metric.labels(labels).inc(value)
  }
  const headers = { 'content-type': registry.contentType, 'cache-control': 'no-store' }
  return new Response(await registry.metrics(), { headers })
}
