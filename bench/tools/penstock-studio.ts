import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { databaseSyncJob, problemText, type TableOptions } from '@penstock/core'
import type { Client } from '@penstock/studio/client'
import { isActive } from '@penstock/studio/contract'
import { isFiles, isSeries, sourceTable, type End } from '../ends.ts'
import { cpuSeconds, peakMegabytes, resetPeak } from '../process-usage.ts'
import { PARALLELISM, type Copy, type Measurement, type Tool } from '../work.ts'
import { startStudio } from './scratch-studio.ts'

/** The end of a run is read from its record, so this does not blur the time. */
const POLL_MS = 500

function sinkOptions(target: End): TableOptions {
  if (isSeries(target)) return { keyDevice: 'device', keyTimestamp: 'time' }
  if (!isFiles(target)) return {}
  return { format: target.format, ...(target.format === 'tsfile' && { tagColumns: ['device'] }) }
}

async function createJob(client: Client, { source, target, tables, cursor, mode }: Copy<End>): Promise<string> {
  const name = randomUUID()
  async function connect(end: End, role: string): Promise<string> {
    const { connection } = isFiles(end) ? end.folder : end
    return (await client.createConnection({ body: { name: `${role} of ${name}`, ...connection } })).id
  }
  const document = databaseSyncJob({
    source: {
      connection: await connect(source, 'Source'),
      tables: tables.map((table) => ({ name: sourceTable(source, table) })),
      cursor,
    },
    sink: {
      connection: await connect(target, 'Target'),
      mode,
      options: sinkOptions(target),
    },
    settings: { parallelism: PARALLELISM },
  })
  return (await client.createJob({ body: { name, document } })).id
}

/** Time runs from the request to the run's end. CPU and memory are the worker's. */
async function copy(client: Client, work: Copy<End>): Promise<Measurement> {
  const id = await createJob(client, work)
  const [worker] = await client.listWorkers()
  const pid = Number(/\d+$/.exec(worker!.name))
  resetPeak(pid)
  const cpuBefore = cpuSeconds(pid)
  const requested = Date.now()
  let run = await client.startRun({ params: { id }, body: { action: { kind: work.verify ? 'verify' : 'sync' } } })
  for (let since = 0; isActive(run.status);) {
    await sleep(POLL_MS)
    const progress = await client.getRun({ params: { id: run.id }, query: { since } })
    since = progress.cursor
    run = progress
  }
  if (run.status !== 'succeeded') throw new Error(run.error ? problemText(run.error, 'en') : `The run ${run.status}.`)
  return {
    seconds: (Date.parse(run.finishedAt!) - requested) / 1000,
    cpuSeconds: cpuSeconds(pid) - cpuBefore,
    peakMegabytes: peakMegabytes(pid),
  }
}

export const penstockStudio: Tool = {
  series: true,
  async open() {
    const { client, close } = await startStudio()
    return { note: 'CPU and memory of the worker', copy: (work) => copy(client, work), close }
  },
}
