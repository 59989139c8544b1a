// The faults of a job's shape, and of its transforms.
import type * as z from 'zod'
import type { Problem } from '../errors.ts'
import { listNames, say, type Localized } from '../localized.ts'
import { specOf } from '../transform/specs.ts'
import { issuePath } from '../validation.ts'
import type { Edge, JobNode, SourceNode, TransformNode } from './document.ts'
import { inputsOf, linkRefusal, nodeName, PORT_LABELS, upstreamOf, type Graph } from './graph.ts'
import { optionFields, type OptionField } from '../connector/options.ts'

const MOST_OPTION_FAULTS = 5

function fault(node: string, message: Localized, remedy?: Localized): Problem {
  return { code: 'invalid', message, ...(remedy && { remedy }), at: { node } }
}

function edgeProblems({ nodes, edges }: Graph): Problem[] {
  const sound: Edge[] = []
  return edges.flatMap((edge, index) => {
    const refusal = linkRefusal({ nodes, edges: sound }, edge)
    if (!refusal) sound.push(edge)
    const node = nodes.some(({ id }) => id === edge.to) ? edge.to : edge.from
    return refusal ? { ...fault(node, refusal), at: { node, edge: index } } : []
  })
}

function looseEnds(node: JobNode, edges: readonly Edge[]): Problem[] {
  const name = nodeName(node)
  const empty = inputsOf(node).filter((port) => !edges.some(({ to, toPort }) => to === node.id && toPort === port))
  const messages = empty.map((port) =>
    port === 'in'
      ? say(
          `Nothing feeds "${name}". Join a node to it with an edge.`,
          `“${name}”没有输入，请用连线把一个节点连接到它。`,
        )
      : say(
          `Nothing feeds the ${port} side of "${name}". Join a node to it with an edge.`,
          `“${name}”的${PORT_LABELS[port]!.zh}没有输入，请用连线把一个节点连接到它。`,
        ),
  )
  if (node.kind !== 'sink' && !edges.some(({ from }) => from === node.id)) {
    messages.push(
      say(
        `"${name}" leads nowhere. Join it to the next node with an edge.`,
        `“${name}”没有下游，请用连线把它连接到下一个节点。`,
      ),
    )
  }
  return messages.map((message) => fault(node.id, message))
}

function labelAt(fields: readonly OptionField[], [name, , ...inner]: readonly PropertyKey[]): Localized | undefined {
  const field = fields.find((candidate) => candidate.name === name)
  return (inner.length > 0 ? labelAt(field?.fields ?? [], inner) : undefined) ?? field?.label
}

function optionFault(node: TransformNode, issue: z.core.$ZodIssue): Localized {
  const name = nodeName(node)
  const label = labelAt(optionFields(specOf(node.transform)), issue.path)
  if (issue.code === 'unrecognized_keys') {
    const keys = listNames(issue.keys)
    return say(`"${name}" has no option called ${keys}.`, `“${name}”没有名为 ${keys} 的配置项。`)
  }
  if (!label) return say(`"${name}": ${issue.message}.`, `“${name}”：${issue.message}。`)
  const isEmpty = issue.input === undefined || (issue.code === 'too_small' && issue.origin !== 'number')
  return isEmpty
    ? say(`Fill in "${label.en}" of "${name}".`, `请填写“${name}”的“${label.zh}”。`)
    : say(`"${label.en}" of "${name}": ${issue.message}.`, `“${name}”的“${label.zh}”：${issue.message}。`)
}

/** What is missing or wrong in a transform's options. */
export function transformProblems(node: TransformNode): Problem[] {
  const { error } = specOf(node.transform).options.safeParse(node.options ?? {}, { reportInput: true })
  return (error?.issues ?? []).slice(0, MOST_OPTION_FAULTS).map((issue) => ({
    code: 'invalid',
    message: optionFault(node, issue),
    at: { node: node.id, path: ['options', ...issuePath(issue)] },
  }))
}

export function readsIncrementally(source: SourceNode): boolean {
  return source.cursor !== undefined || source.tables.some(({ cursor }) => cursor) || source.onlyNewFiles === true
}

export function needsAllRows(node: TransformNode, port: string, source: string): Problem | undefined {
  const name = nodeName(node)
  const remedy =
    port === 'right'
      ? say('Read the right side whole, from a source with no cursor.', '请用不带增量字段的来源完整读取右表。')
      : specOf(node.transform).needsAllRows
  const message = say(
    `"${name}" needs all rows, and only the new rows of "${source}" reach it.`,
    `“${name}”需要全部数据，但“${source}”只会提供新增的行。`,
  )
  return remedy && fault(node.id, message, remedy)
}

/** Where only some tables have a cursor, or reach the step, planning decides for each. */
function incrementalProblems(graph: Graph): Problem[] {
  const whole = graph.nodes
    .filter((node) => node.kind === 'source')
    .filter(
      ({ cursor, onlyNewFiles, allTables, tables }) =>
        cursor !== undefined ||
        onlyNewFiles === true ||
        (!allTables && tables.length > 0 && tables.every((table) => table.cursor)),
    )
  if (whole.length === 0) return []
  const byId = new Map(graph.nodes.map((node) => [node.id, node]))
  const edges = graph.edges.filter(({ to, toPort }) => {
    const node = byId.get(to)
    return node?.kind === 'transform' && node.transform !== 'table-filter' && toPort !== 'right'
  })
  return graph.edges.flatMap(({ from, to, toPort }) => {
    const node = byId.get(to)
    if (node?.kind !== 'transform' || node.only || node.transform === 'table-merge') return []
    const upstream = upstreamOf({ edges }, from)
    const source = whole.find(({ id }) => upstream.has(id))
    return (source && needsAllRows(node, toPort, nodeName(source))) ?? []
  })
}

export function checkGraph(graph: Graph): Problem[] {
  return [
    ...edgeProblems(graph),
    ...graph.nodes.flatMap((node) => [
      ...looseEnds(node, graph.edges),
      ...(node.kind === 'transform' ? transformProblems(node) : []),
    ]),
    ...incrementalProblems(graph),
  ]
}
