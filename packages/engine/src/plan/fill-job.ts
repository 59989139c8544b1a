import { Parameters, SECONDS_PER_DAY, TimeZone, type JobDocument, type JobNode, type RunInputs } from '@penstock/core'
import type { Endpoints } from './endpoints.ts'

export interface FilledJob {
  readonly document: JobDocument
  /** Before filling. */
  readonly written: JobDocument
  readonly parameters: Parameters
  /** What the job used, for the log. */
  readonly values: string
  /** Two runs that differ in one of these have different rows to load, so neither goes on with the other's work. */
  readonly work: Readonly<Record<string, string>>
  /** What `now()` gives in transforms, where several processes must agree on it. */
  readonly now?: number
  /** In a draft: by node, why it could not be filled. */
  readonly unfilled?: ReadonlyMap<string, unknown>
}

export function describeValues(values: Readonly<Record<string, string>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ')
}

function noonOf(time: number, zone: TimeZone): number {
  const day = Math.floor(zone.toWallClock(Math.floor(time / 1_000)) / SECONDS_PER_DAY)
  return (zone.toInstant((day + 0.5) * SECONDS_PER_DAY) ?? 0) * 1_000
}

/** Constants and computed columns count by the day: a snapshot's date makes other work, and the time of loading does not. */
function workOf(document: JobDocument, inputs: RunInputs): Record<string, string> {
  const exact = new Parameters(document, inputs)
  const time = noonOf(inputs.time, new TimeZone(document.settings.timeZone))
  const daily = new Parameters(document, { ...inputs, time, runId: undefined })
  for (const node of document.nodes) {
    if (node.kind === 'sink') {
      exact.fillAll({ ...node, tables: node.tables.map((table) => ({ ...table, fields: undefined })) })
      daily.fillAll(node.tables.map(({ fields }) => fields))
    } else (node.kind === 'transform' && node.transform === 'compute' ? daily : exact).fillAll(node)
  }
  return Object.fromEntries([...daily.used, ...exact.used])
}

function fillNode(node: JobNode, parameters: Parameters, endpoints: Endpoints): JobNode {
  return parameters.fillAll(node, node.kind === 'transform' ? undefined : endpoints.manifestOf(node.connection)?.sql)
}

/** The document with this run's values in place of its parameters. */
export function fillJob(given: JobDocument, endpoints: Endpoints, inputs: RunInputs): FilledJob {
  const parameters = new Parameters(given, inputs)
  const nodes = given.nodes.map((node) => fillNode(node, parameters, endpoints))
  const values = describeValues(Object.fromEntries(parameters.used))
  return {
    document: { ...given, nodes },
    written: given,
    parameters,
    values,
    work: values ? workOf(given, inputs) : {},
  }
}

/** For questions about single nodes. One that cannot be filled stays as it was written, and fails when it is asked for. */
export function fillDraft(given: JobDocument, endpoints: Endpoints, inputs: RunInputs): FilledJob {
  const parameters = new Parameters(given, inputs)
  const unfilled = new Map<string, unknown>()
  const nodes = given.nodes.map((node) => {
    try {
      return fillNode(node, parameters, endpoints)
    } catch (error) {
      unfilled.set(node.id, error)
      return node
    }
  })
  return { document: { ...given, nodes }, written: given, parameters, values: '', work: {}, unfilled }
}

export function checkFilled({ unfilled }: FilledJob, { id }: JobNode): void {
  if (unfilled?.has(id)) throw unfilled.get(id)
}
