// node bench/runs.ts [--runs 1000000]
// Stores two weeks of runs, and times the requests behind the Runs page and the Overview.
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { formatCount } from '@penstock/core'
import { leavingServersAsFound } from '@penstock/servers'
import type { Input } from '@penstock/studio/contract'
import { testStudio, type TestStudio } from '@penstock/studio/testing'

const TARGET_MS = 200
const JOBS = 1_000
const TRIALS = 9

const { values } = parseArgs({ options: { runs: { type: 'string', default: '1000000' } } })
const runs = Number(values.runs)

/** Most runs are alike, so that a filter for the others has far to look. */
async function store({ scratch }: TestStudio): Promise<void> {
  await scratch.sql(`
    insert into "Node" (id, name, "updatedAt") select 'job' || n, 'Job ' || n, now() from generate_series(0, ${JOBS - 1}) as n;
    insert into "Job" (id, document) select id, '{}' from "Node";
    insert into "Run" (id, "jobId", version, action, inputs, trigger, "workerGroup", status, attempt, totals,
      "scheduledAt", "queuedAt", "startedAt", "finishedAt")
    select gen_random_uuid(), 'job' || n % ${JOBS}, 1, '{"kind":"sync"}',
      json_build_object('time', 0, 'jobName', 'Job ' || n % ${JOBS}, 'jobId', gen_random_uuid(), 'runId', gen_random_uuid()),
      (case when n % 101 = 0 then 'manual' else 'schedule' end)::"RunTrigger",
      case when n % 101 = 1 then 'warehouse' else 'default' end,
      (case when n % 53 = 0 then 'failed' else 'succeeded' end)::"RunStatus", 1,
      '{"tables":1,"tablesDone":1,"tablesFailed":0,"estimatedRows":100,"read":100,"written":100,"rejected":0}',
      at, at, at, at
    from generate_series(1, ${runs}) as n, lateral (select now() - interval '14 days' * (1 - n / ${runs}.0) as at) as time;
    update "Job" set "lastRunId" = (select id from "Run" where "jobId" = "Job".id order by number desc limit 1);
    analyze`)
}

/** A worker counts ended runs as it goes, so here it first catches up. */
async function tally(app: TestStudio): Promise<void> {
  const stop = await app.addWorker()
  while ((await app.studio.db.runTally.count()) === 0) await sleep(200)
  await stop()
}

async function measure(): Promise<void> {
  await using app = await testStudio()
  console.error(`Storing ${formatCount(runs)} runs`)
  await store(app)
  await tally(app)

  const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString()
  const list = (query: Input<'listRuns'>['query']) => (): Promise<unknown> => app.client.listRuns({ query })
  const requests: Record<string, () => Promise<unknown>> = {
    'First page': list({}),
    'Last page': list({ cursor: 50 }),
    'A rare status': list({ status: 'failed' }),
    'The usual status': list({ status: 'succeeded' }),
    'One trigger': list({ trigger: 'schedule' }),
    'One group': list({ workerGroup: 'default' }),
    'One job': list({ jobId: 'job7' }),
    'One job and a status with no runs': list({ jobId: 'job7', status: 'stopped' }),
    'One old day': list({ from: daysAgo(13), to: daysAgo(12) }),
    'One job on one old day': list({ jobId: 'job7', from: daysAgo(13), to: daysAgo(12) }),
    'A trigger and a group that share no run': list({ trigger: 'manual', workerGroup: 'warehouse' }),
    'Status, trigger, group and time': list({
      status: 'failed',
      trigger: 'schedule',
      workerGroup: 'warehouse',
      to: daysAgo(7),
    }),
    'Groups to filter by': () => app.client.listRunGroups(),
    Overview: () => app.client.getOverview(),
  }
  console.log('| Request | Median, ms | Slowest, ms |\n| --- | --: | --: |')
  for (const [name, request] of Object.entries(requests)) {
    const times: number[] = []
    for (let trial = 0; trial < TRIALS; trial++) {
      const start = performance.now()
      await request()
      times.push(performance.now() - start)
    }
    const median = times.sort((a, b) => a - b)[TRIALS >> 1]!
    console.log(`| ${name} | ${median.toFixed(0)} | ${times.at(-1)!.toFixed(0)} |`)
    if (median > TARGET_MS) process.exitCode = 1
  }
}

await leavingServersAsFound(measure, ['postgres'])
