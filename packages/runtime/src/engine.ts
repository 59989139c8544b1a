// The engine with every connector wired in, and secrets kept out of all that it says.
import { manifestOf, openEndpoint } from '@penstock/connectors'
import {
  PenstockError,
  toProblem,
  type Connection,
  type FileAccess,
  type InspectionKind,
  type Inspections,
  type RunHost,
  type RunReport,
  type RunRequest,
  type SharedState,
  type StateReader,
  type TaskLine,
  type TaskOutcome,
  type TaskRequest,
} from '@penstock/core'
import * as engine from '@penstock/engine'
import { redactor } from './redaction.ts'

/** For a rate limit, while a person waits for the answer. */
const MOST_WAIT_MILLISECONDS = 5_000

const connectors: engine.Connectors = { manifestOf, openEndpoint }

function redactingErrors<Result>(connections: readonly Connection[], work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => Promise.reject(PenstockError.from(redactor(connections)(toProblem(error)))))
}

/** Runs a job on this thread. It never fails: what went wrong is in the report. */
export async function runJob(request: RunRequest, host: RunHost): Promise<RunReport> {
  const redact = redactor(Object.values(request.connections))
  return redact(await engine.runJob(request, { ...host, onEvent: (event) => host.onEvent(redact(event)) }, connectors))
}

/** Runs one task of a job that another process coordinates. It never fails: what went wrong is in the outcome. */
export async function runPoolTask(request: TaskRequest, line: TaskLine): Promise<TaskOutcome> {
  const redact = redactor(Object.values(request.connections))
  const tell: TaskLine['tell'] = (note) => line.tell({ ...note, text: JSON.stringify(redact(JSON.parse(note.text))) })
  return redact(await engine.runPoolTask(request, { ...line, tell }, connectors))
}

export function inspect<Kind extends InspectionKind>(
  kind: Kind,
  request: Inspections[Kind]['request'],
  signal: AbortSignal,
  state: SharedState,
  fileAccess?: FileAccess,
): Promise<Inspections[Kind]['result']> {
  const asked: Inspections[InspectionKind]['request'] = request
  const used = 'connection' in asked ? [asked.connection] : Object.values(asked.connections)
  const inspector = { connectors, signal, fileAccess, shared: state, mostWait: MOST_WAIT_MILLISECONDS }
  return redactingErrors(used, engine.inspect(inspector, state, kind, request))
}

export async function dryRun(
  job: Pick<RunRequest, 'document' | 'connections' | 'inputs'>,
  signal: AbortSignal,
  state: StateReader,
): Promise<engine.PlannedTable[]> {
  const used = Object.values(job.connections)
  return redactor(used)(await redactingErrors(used, engine.dryRun({ connectors, signal }, state, job)))
}
