// The canvas's questions about a draft.
import {
  PenstockError,
  routesOf,
  say,
  type GraphShapes,
  type JobDocument,
  type JobNode,
  type SinkNode,
} from '@penstock/core'
import type { Endpoints } from '../plan/endpoints.ts'
import { checkFilled, type FilledJob } from '../plan/fill-job.ts'
import { planSink } from '../plan/plan-sink.ts'
import { sourceParts } from '../plan/sources.ts'
import type { Unit } from '../plan/units.ts'
import { Counts } from './counts.ts'
import { Flows } from './flows.ts'
import { graphShapes } from './shapes.ts'
import { flowsInto, sinkParts } from './sink-parts.ts'

/** The node with this id or, without one, the first of its kind. */
export function nodeOf<Kind extends JobNode['kind']>(
  { nodes }: JobDocument,
  id: string | undefined,
  kind?: Kind,
): Extract<JobNode, { kind: Kind }> {
  const node = nodes.find((each) => each.kind === (kind ?? each.kind) && each.id === (id ?? each.id))
  if (node) return node as Extract<JobNode, { kind: Kind }>
  throw new PenstockError(
    'invalid',
    id === undefined
      ? say('Join a source to a target first.', '请先连接来源和目标。')
      : say(`The job has no such node "${id}".`, `作业中没有节点“${id}”。`),
  )
}

/** One table on its way into a sink. Straight from a source, the other tables are not even described. */
export async function unitInto(endpoints: Endpoints, job: FilledJob, sink: SinkNode, table: string): Promise<Unit> {
  const { document } = job
  const route = routesOf(document).find((each) => each.sink === sink)
  checkFilled(job, sink)
  if (route && document.edges.filter(({ to }) => to === sink.id).length === 1) {
    checkFilled(job, route.source)
    return (await planSink(endpoints, sink, sourceParts(endpoints, route.source, table)))[0]!
  }
  const flows = new Flows(endpoints, job, { small: true })
  const flow = (await flowsInto(flows, sink, false)).find(({ name }) => name === table)
  if (!flow) {
    throw new PenstockError(
      'not-found',
      say(`No table called "${table}" reaches this target.`, `没有名为“${table}”的表到达此目标。`),
    )
  }
  const parts = await sinkParts(endpoints, flows, new Map([[sink, [flow]]]), new Counts())
  return (await planSink(endpoints, sink, Promise.resolve(parts.get(sink)!)))[0]!
}

export function shapesOf(endpoints: Endpoints, job: FilledJob, focus: string | undefined): Promise<GraphShapes> {
  return graphShapes(new Flows(endpoints, job, { small: true }), job.document.nodes, focus)
}
