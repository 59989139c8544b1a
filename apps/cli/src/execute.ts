// What `sync` and `run` do once they have a job.
import { hash, randomUUID } from 'node:crypto'
import { problemText, type Connection, type JobDocument, type Problem, type RunReport } from '@penstock/core'
import { defaultDataDir, dryRun, runJob, type PlannedTable } from '@penstock/runtime'
import { actionOf, type RunFlags } from './flags.ts'
import { LocalState } from './local-state.ts'
import { printable, ProgressBar } from './progress-bar.ts'

export interface Job {
  /** Whatever makes two runs runs of the same job. It holds no secret. */
  readonly identity: unknown
  readonly document: JobDocument
  readonly connections: Readonly<Record<string, Connection>>
}

const ENGLISH_KEYS = new Set(['en', 'zh'])

export function printJson(report: unknown): void {
  const english = (_key: string, value: unknown): unknown =>
    value && typeof value === 'object' && 'en' in value && Object.keys(value).every((key) => ENGLISH_KEYS.has(key))
      ? value.en
      : value
  console.log(JSON.stringify(report, english, 2))
}

/** The first signal stops the run cleanly; a second ends the process. */
function stopSignal(): AbortSignal {
  const stop = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.once(name, () => stop.abort())
  return stop.signal
}

function planText({ name, target, mapping, problems }: PlannedTable): string {
  const warnings =
    mapping?.fields.flatMap((field) => field.warnings.map(({ en }) => `column "${field.target}": ${en}`)) ?? []
  const notes = [
    `${name} -> ${target}${mapping ? (mapping.exists ? ' (exists)' : ' (to be created)') : ''}`,
    ...(mapping?.notices.map(({ en }) => en) ?? []),
    ...warnings,
    ...problems.map((problem: Problem) => `error: ${problemText(problem, 'en')}`),
  ]
  return [...notes.map((note) => `-- ${note.replaceAll('\n', ' ')}`), ...(mapping?.ddl ? [mapping.ddl] : [])].join('\n')
}

async function plan({ document, connections }: Job, { json }: RunFlags): Promise<boolean> {
  const tables = await dryRun(document, connections, stopSignal())
  if (json) {
    const summaries = tables.map(({ name, target, mapping, problems }) => {
      const { exists, ddl, fields, notices } = mapping ?? {}
      return { name, target, read: 0, written: 0, rejected: 0, exists, ddl, fields, notices, problems }
    })
    printJson({ dryRun: true, tables: summaries })
  } else console.log(printable(tables.map(planText).join('\n\n')))
  return tables.every(({ problems }) => problems.length === 0)
}

async function run(
  { identity, document, connections }: Job,
  flags: RunFlags,
): Promise<RunReport & { rejectsFile?: string }> {
  const action = actionOf(flags)
  const jobKey = hash('sha256', JSON.stringify(identity)).slice(0, 24)
  const store = new LocalState(flags.dataDir ?? defaultDataDir(), jobKey)
  const bar = new ProgressBar(process.stderr)
  try {
    const request = { jobKey, runId: randomUUID(), document, connections, startOver: flags.startOver, action }
    const report = await runJob(request, { store, signal: stopSignal(), onEvent: (event) => bar.show(event) })
    return { ...report, rejectsFile: store.rejectsFile }
  } finally {
    bar.clear()
    store.close()
  }
}

/** Whether all went well. */
export async function execute(job: Job, flags: RunFlags): Promise<boolean> {
  if (flags.dryRun) return plan(job, flags)
  const report = await run(job, flags)
  if (report.rejectsFile) console.error(`Rejected rows are in ${report.rejectsFile}`)
  if (flags.json) printJson(report)
  return report.status === 'succeeded'
}
