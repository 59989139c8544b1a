// What `sync` and `run` do once they have a job.
import { hash, randomUUID } from 'node:crypto'
import { manifests } from '@penstock/connectors/manifests'
import { problemText, toProblem, type Connection, type JobDocument, type Problem, type RunInputs } from '@penstock/core'
import { defaultDataDir, dryRun, runJob, type PlannedTable } from '@penstock/runtime'
import { actionOf, type RunFlags } from './flags.ts'
import { LocalState } from './local-state.ts'
import { printable, ProgressBar } from './progress-bar.ts'

export interface Job {
  /** Whatever makes two runs runs of the same job. It holds no secret. */
  readonly identity: unknown
  readonly document: JobDocument
  /** Names the place where the time zone is kept. Unless it was `given`, a zone kept there is used instead. */
  readonly zone?: { readonly keptFor: unknown; readonly given: boolean; readonly jobIn: (timeZone: string) => Job }
  readonly connections: Readonly<Record<string, Connection>>
  readonly inputs: RunInputs
  /** For a job from a file: a line for each problem, which says where in the file it lies. */
  readonly inFile?: (problems: readonly Problem[]) => string
}

export const EXIT = { done: 0, failed: 1, badUsage: 2 } as const

const ENGLISH_KEYS = new Set(['en', 'zh'])

export function printJson(report: unknown): void {
  const english = (_key: string, value: unknown): unknown =>
    value && typeof value === 'object' && 'en' in value && Object.keys(value).every((key) => ENGLISH_KEYS.has(key))
      ? value.en
      : value
  console.log(JSON.stringify(report, english, 2))
}

/** The first signal stops the run cleanly; a second ends the process. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.once(name, () => stop.abort())
  return stop.signal
}

function planText({ name, target, mapping, problems, sql }: PlannedTable): string {
  if (sql !== undefined) return `-- ${name}\n${sql};`
  const warnings =
    mapping?.fields.flatMap((field) => field.warnings.map(({ en }) => `column "${field.target}": ${en}`)) ?? []
  const inferred =
    mapping?.source.files && mapping.source.columns.map((column) => `${column.name} ${column.nativeType}`)
  const sends = mapping && manifests.find(({ id }) => id === mapping.target.connector)?.sink?.messages
  const fate = mapping?.exists ? 'exists' : sends ? 'to be sent' : 'to be created'
  const notes = [
    `${name} -> ${target}${mapping ? ` (${fate})` : ''}`,
    ...(inferred ? [`read as: ${inferred.join(', ')}`] : []),
    ...(mapping?.notices.map(({ en }) => en) ?? []),
    ...warnings,
    ...problems.map((problem: Problem) => `error: ${problemText(problem, 'en')}`),
  ]
  return [...notes.map((note) => `-- ${note.replaceAll('\n', ' ')}`), ...(mapping?.ddl ? [mapping.ddl] : [])].join('\n')
}

/** One fault of a node is often met by each of its tables. */
function showPlaces({ inFile }: Job, problems: readonly (Problem | undefined)[]): void {
  const placed = new Map(problems.flatMap((problem) => (problem?.at ? [[JSON.stringify(problem.at), problem]] : [])))
  if (inFile && placed.size > 0) console.error(printable(inFile([...placed.values()])))
}

async function plan(job: Job, store: LocalState, { json }: RunFlags): Promise<number> {
  const tables = await dryRun(job, stopSignal(), store).catch((error: unknown) => {
    showPlaces(job, [toProblem(error)])
    throw error
  })
  if (json) {
    const summaries = tables.map(({ name, target, mapping, problems, sql }) => {
      const { exists, ddl, fields, notices } = mapping ?? {}
      const columns = mapping?.source.columns.map((column) => ({ name: column.name, type: column.nativeType }))
      return { name, target, read: 0, written: 0, rejected: 0, columns, exists, ddl, fields, notices, problems, sql }
    })
    printJson({ dryRun: true, tables: summaries })
  } else console.log(printable(tables.map(planText).join('\n\n')))
  showPlaces(
    job,
    tables.flatMap(({ problems }) => problems),
  )
  return tables.every(({ problems }) => problems.length === 0) ? EXIT.done : EXIT.failed
}

function keyOf(identity: unknown): string {
  return hash('sha256', JSON.stringify(identity)).slice(0, 24)
}

async function run(job: Job, store: LocalState, flags: RunFlags): Promise<number> {
  const { identity, document, connections, inputs } = job
  const request = {
    jobKey: keyOf(identity),
    runId: inputs.runId ?? randomUUID(),
    document,
    connections,
    inputs,
    startOver: flags.startOver,
    action: actionOf(flags),
  }
  store.lock(request.jobKey)
  const bar = new ProgressBar(process.stderr)
  const report = await runJob(request, { store, signal: stopSignal(), onEvent: (event) => bar.show(event) })
  bar.clear()
  showPlaces(job, [report.error, ...report.tables.map(({ error }) => error)])
  const { rejectsFile } = store
  if (rejectsFile) console.error(`Rejected rows are in ${rejectsFile}`)
  if (flags.json) printJson({ ...report, rejectsFile })
  if (report.status === 'succeeded') return EXIT.done
  return report.error?.code === 'invalid' ? EXIT.badUsage : EXIT.failed
}

/** So that a run from cron or a container converts times as the first one did. */
async function inKeptZone(job: Job, store: LocalState, isSync: boolean): Promise<Job> {
  const { zone, document } = job
  if (!zone) return job
  const key = `zone/${keyOf(zone.keptFor)}`
  const [kept] = await store.list(key)
  const timeZone = kept && !zone.given ? (JSON.parse(kept.value) as string) : document.settings.timeZone
  if (isSync && kept?.value !== JSON.stringify(timeZone))
    await store.put(key, JSON.stringify(timeZone), kept?.revision ?? 0)
  return timeZone === document.settings.timeZone ? job : zone.jobIn(timeZone)
}

/** Gives the exit code. */
export async function execute(job: Job, flags: RunFlags): Promise<number> {
  const store = new LocalState(flags.dataDir ?? defaultDataDir())
  try {
    return await (flags.dryRun ? plan : run)(await inKeptZone(job, store, !flags.dryRun && !flags.verify), store, flags)
  } finally {
    store.close()
  }
}
