// A job's nodes and edges as a graph: ports, the links that may be made, and what lies upstream.
import { say, type Localized } from '../localized.ts'
import { specOf } from '../transform/specs.ts'
import type { Edge, JobDocument, JobNode, SinkNode, SourceNode } from './document.ts'

export type Graph = Pick<JobDocument, 'nodes' | 'edges'>

export const PORT_LABELS: Readonly<Record<string, Localized>> = {
  in: say('Input', '输入'),
  out: say('Output', '输出'),
  left: say('Left', '左表'),
  right: say('Right', '右表'),
  failed: say('Failed', '未通过'),
}

export function inputsOf(node: JobNode): readonly string[] {
  if (node.kind === 'transform') return specOf(node.transform).inputs ?? ['in']
  return node.kind === 'sink' ? ['in'] : []
}

export function outputsOf(node: JobNode): readonly string[] {
  if (node.kind === 'transform') return specOf(node.transform).outputs ?? ['out']
  return node.kind === 'source' ? ['out'] : []
}

/** What people call a node. */
export function nodeName({ label, id }: JobNode): string {
  return label ?? id
}

/** The nodes that have a connection. */
export function endsOf({ nodes }: Pick<Graph, 'nodes'>): (SourceNode | SinkNode)[] {
  return nodes.filter((node) => node.kind !== 'transform')
}

/** The ids of the nodes that feed this one, however far back, and its own. */
export function upstreamOf({ edges }: Pick<Graph, 'edges'>, id: string): Set<string> {
  const into = Map.groupBy(edges, ({ to }) => to)
  const found = new Set([id])
  for (const each of found) for (const { from } of into.get(each) ?? []) found.add(from)
  return found
}

/** Why the edge cannot be added to the graph, or undefined if it can. */
export function linkRefusal({ nodes, edges }: Graph, edge: Edge): Localized | undefined {
  const [from, to] = [edge.from, edge.to].map((id) => nodes.find((node) => node.id === id))
  if (!from || !to) {
    const id = from ? edge.to : edge.from
    return say(`An edge leads to or from "${id}", and there is no such node.`, `连线指向了不存在的节点“${id}”。`)
  }
  const [start, end] = [nodeName(from), nodeName(to)]
  if (from.kind === 'sink')
    return say(`"${start}" is a target, so nothing comes out of it.`, `“${start}”是目标，没有输出。`)
  if (to.kind === 'source') return say(`"${end}" is a source, so nothing goes into it.`, `“${end}”是来源，没有输入。`)
  if (!outputsOf(from).includes(edge.fromPort)) {
    const ports = outputsOf(from).join(', ')
    return say(
      `"${start}" has no output "${edge.fromPort}". Use: ${ports}.`,
      `“${start}”没有输出“${edge.fromPort}”。可用：${ports}。`,
    )
  }
  if (!inputsOf(to).includes(edge.toPort)) {
    const ports = inputsOf(to).join(', ')
    return say(
      `"${end}" has no input "${edge.toPort}". Use: ${ports}.`,
      `“${end}”没有输入“${edge.toPort}”。可用：${ports}。`,
    )
  }
  if (from === to) return say('A node cannot feed itself.', '节点不能连接到自身。')
  const rivals = edges.filter((other) => other.to === edge.to && other.toPort === edge.toPort)
  if (rivals.some((other) => other.from === edge.from && other.fromPort === edge.fromPort))
    return say(`"${start}" already feeds "${end}".`, `“${start}”已经连接到“${end}”。`)
  if (edge.toPort === 'right' && rivals.length > 0) {
    return say(
      `The right side of "${end}" takes one table. Put a union before it.`,
      `“${end}”的右侧只能连接一张表，请先用“合并行”合并。`,
    )
  }
  if (!upstreamOf({ edges }, edge.from).has(edge.to)) return undefined
  return say(
    `"${end}" already feeds "${start}", so this would make a cycle.`,
    `“${end}”已在“${start}”的上游，这样会形成环。`,
  )
}
