import {
  inputsOf,
  linkRefusal,
  PenstockError,
  transformProblems,
  type Edge,
  type JobDocument,
  type JobNode,
  type TransformNode,
} from '@penstock/core'
import type { Transformer } from '@penstock/transforms'
import type { Endpoints } from '../plan/endpoints.ts'
import { checkFilled, type FilledJob } from '../plan/fill-job.ts'
import { checkedParts } from '../plan/sources.ts'
import { flowOf, once, type Flow } from './flow.ts'
import { routeStep, type Apply, type Ports } from './route-step.ts'

export interface FlowSettings {
  /** A source of new files may have none. */
  readonly mayBeEmpty?: boolean
  readonly small?: boolean
}

/** By path, the text as written of each option that filling changed. */
function filledOptions(written: unknown, filled: unknown, path: readonly string[] = []): [string, string][] {
  if (typeof written === 'string') return written === filled ? [] : [[path.join('.'), written]]
  return Object.entries(written ?? {}).flatMap(([key, inner]) =>
    filledOptions(inner, (filled as Record<string, unknown>)[key], [...path, key]),
  )
}

/** A draft may hold edges that cannot be, such as those of a cycle. */
function soundEdges({ nodes, edges }: JobDocument): Edge[] {
  const sound: Edge[] = []
  for (const edge of edges) if (!linkRefusal({ nodes, edges: sound }, edge)) sound.push(edge)
  return sound
}

/** The tables at every port of a job. Each source is asked once, and only when something needs it. */
export class Flows {
  /** Loaded on first use, so that a plain copy never pays for it. */
  readonly transformer: () => Promise<Transformer>
  readonly edges: readonly Edge[]
  private readonly endpoints: Endpoints
  private readonly job: FilledJob
  private readonly settings: FlowSettings
  private readonly outputs = new Map<string, Promise<Ports>>()

  constructor(endpoints: Endpoints, job: FilledJob, settings: FlowSettings = {}) {
    this.endpoints = endpoints
    this.job = job
    this.settings = settings
    this.edges = soundEdges(job.document)
    this.transformer = once(async () => {
      const { createTransformer } = await import('@penstock/transforms')
      const { timeZone } = job.document.settings
      return endpoints.closeLater(createTransformer({ timeZone, now: job.now, small: settings.small }))
    })
  }

  /** Fails where the node as a whole, or one before it, is broken. A fault of one table comes when that is made. */
  outputsOf(node: JobNode): Promise<Ports> {
    const ports = this.outputs.get(node.id) ?? this.route(node)
    this.outputs.set(node.id, ports)
    return ports
  }

  async inputsOf(node: JobNode): Promise<Ports> {
    const flowsOn = async ({ from, fromPort }: Edge): Promise<readonly Flow[]> =>
      (await this.outputsOf(this.job.document.nodes.find(({ id }) => id === from)!))[fromPort] ?? []
    const flowsAt = async (port: string): Promise<[string, Flow[]]> => {
      const edges = this.edges.filter(({ to, toPort }) => to === node.id && toPort === port)
      return [port, (await Promise.all(edges.map(flowsOn))).flat()]
    }
    return Object.fromEntries(await Promise.all(inputsOf(node).map(flowsAt)))
  }

  private async route(node: JobNode): Promise<Ports> {
    checkFilled(this.job, node)
    if (node.kind === 'sink') return {}
    if (node.kind === 'source') {
      const mayBeEmpty = this.settings.mayBeEmpty === true && node.onlyNewFiles === true
      return { out: (await checkedParts(this.endpoints, node, mayBeEmpty)).map(flowOf) }
    }
    const inputs = await this.inputsOf(node)
    const [problem] = transformProblems(node)
    if (problem) throw PenstockError.from(problem)
    return routeStep(node, inputs, this.applierFor(node))
  }

  private applierFor({ id, options }: TransformNode): Apply {
    const usedPorts = this.edges.filter(({ from }) => from === id).map(({ fromPort }) => fromPort)
    const written = this.job.written.nodes.find((node) => node.id === id)
    const filled = new Map(filledOptions(written?.options, options))
    return async (node, inputs) => (await this.transformer()).apply({ node, inputs, usedPorts, filled })
  }
}
