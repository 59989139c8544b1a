import { Parameters, type JobDocument, type RunInputs } from '@penstock/core'
import type { Parsed } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Run as RunRow } from '../generated/client.ts'

/** Fixes what a run's parameters count from, and refuses values that the job does not take. */
export async function inputsOfNewRun(
  db: Queries,
  document: JobDocument,
  ids: { readonly jobId: string; readonly runId: string },
  { time, parameters }: Pick<Parsed<'startRun', 'body'>, 'time' | 'parameters'>,
): Promise<RunInputs & typeof ids> {
  const { name: jobName } = await db.node.findUniqueOrThrow({ where: { id: ids.jobId }, select: { name: true } })
  const inputs = { time: time === undefined ? Date.now() : Date.parse(time), parameters, jobName, ...ids }
  void new Parameters(document, inputs)
  return inputs
}

export function storedInputs({ inputs, queuedAt }: Pick<RunRow, 'inputs' | 'queuedAt'>): RunInputs {
  return inputs === null ? { time: queuedAt.getTime() } : (JSON.parse(inputs) as RunInputs)
}
