// What passes each node of a draft, and what is wrong with it.
import {
  MAX_DESCRIBED_TABLES,
  say,
  toProblem,
  type FlowTable,
  type GraphShapes,
  type JobNode,
  type NodeShape,
  type Problem,
} from '@penstock/core'
import type { Flow } from './flow.ts'
import type { Flows } from './flows.ts'
import type { Ports } from './route-step.ts'
import { settled } from './sink-parts.ts'

const MOST_PROBLEMS = 5

/** Shards show as one table. */
export function distinctTables(flows: readonly Flow[]): Flow[] {
  return flows.filter(({ shard, name, origin }, i) => {
    const isSame = (other: Flow): boolean => other.name === name && other.origin.from.node === origin.from.node
    return !shard || flows.findIndex(isSame) === i
  })
}

function ofTable({ name }: Flow, problem: Problem): Problem {
  return { ...problem, message: say(`${name}: ${problem.message.en}`, `${name}：${problem.message.zh}`) }
}

async function shapeOf(node: JobNode, ports: Ports): Promise<NodeShape> {
  const problems = new Map<string, Problem>()
  const sizes: Record<string, NodeShape['ports'][string]> = {}
  let isSound = false
  for (const [port, all] of Object.entries(ports)) {
    const flows = distinctTables(all)
    sizes[port] = { tables: flows.length }
    for (const flow of flows.slice(0, MAX_DESCRIBED_TABLES)) {
      const made = await settled(flow)
      if ('table' in made) {
        isSound = true
        if (flows.length === 1) sizes[port] = { tables: 1, columns: made.table.schema.columns.length }
      } else if ((made.at?.node ?? node.id) === node.id && !problems.has(made.message.en))
        problems.set(made.message.en, flows.length > 1 && node.kind === 'transform' ? ofTable(flow, made) : made)
    }
  }
  const own = [...problems.values()].slice(0, MOST_PROBLEMS).map((problem) => ({ at: { node: node.id }, ...problem }))
  return { ports: sizes, problems: own, ...(!isSound && own.length === 0 && { blocked: true }) }
}

async function described(ports: Promise<Ports>): Promise<Record<string, FlowTable[]>> {
  const describe = async (flow: Flow, place: number): Promise<FlowTable> => {
    const made = place < MAX_DESCRIBED_TABLES ? await settled(flow) : undefined
    const { name } = flow
    return made && 'table' in made ? { name, schema: made.table.schema, cursor: made.cursor } : { name }
  }
  const entries = Object.entries(await ports.catch((): Ports => ({})))
  return Object.fromEntries(
    await Promise.all(
      entries.map(async ([port, flows]) => [port, await Promise.all(distinctTables(flows).map(describe))]),
    ),
  )
}

const BLOCKED: NodeShape = { ports: {}, problems: [], blocked: true }

export async function graphShapes(flows: Flows, nodes: readonly JobNode[], focus?: string): Promise<GraphShapes> {
  const shapeAt = async (node: JobNode): Promise<NodeShape> => {
    const inputs = await flows.inputsOf(node).catch(() => undefined)
    if (!inputs || Object.values(inputs).some((each) => each.length === 0)) return BLOCKED
    if (node.kind === 'source' && !node.connection) return BLOCKED
    return flows.outputsOf(node).then(
      (ports) => shapeOf(node, node.kind === 'sink' ? inputs : ports),
      (error: unknown) => ({ ports: {}, problems: [{ at: { node: node.id }, ...toProblem(error) }] }),
    )
  }
  const node = nodes.find(({ id }) => id === focus)
  return {
    nodes: Object.fromEntries(await Promise.all(nodes.map(async (each) => [each.id, await shapeAt(each)]))),
    inputs: node ? await described(flows.inputsOf(node)) : {},
    outputs: node ? await described(flows.outputsOf(node)) : {},
  }
}
