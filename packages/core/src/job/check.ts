import { toProblem, type Problem } from '../errors.ts'
import { listNames, say } from '../localized.ts'
import { checkCapabilities, type ManifestOf } from './check-capabilities.ts'
import {
  isIncrementalTemplate,
  type JobDocument,
  type JobNode,
  type Shard,
  type SinkNode,
  type SourceNode,
} from './document.ts'
import { checkGraph, readsIncrementally } from './check-graph.ts'
import { endsOf, upstreamOf } from './graph.ts'
import { Parameters } from './parameters.ts'
import { checkScript, scriptOf } from './script.ts'
import { isPerTableSql } from './user-sql.ts'

/** Every connection id that the document names. */
export function connectionsOf(document: JobDocument): string[] {
  const places = endsOf(document).flatMap((node): Shard[] => (node.kind === 'source' ? [node, ...node.shards] : [node]))
  return [...new Set(places.map(({ connection }) => connection).filter(Boolean))]
}

/** One source feeding one sink, with nothing between them. */
export interface Route {
  readonly source: SourceNode
  readonly sink: SinkNode
}

export function routesOf({ nodes, edges }: JobDocument): Route[] {
  return edges.flatMap((edge) => {
    const source = nodes.find((node) => node.id === edge.from)
    const sink = nodes.find((node) => node.id === edge.to)
    const joined = source?.kind === 'source' && sink?.kind === 'sink'
    return joined && edge.fromPort === 'out' && edge.toPort === 'in' ? [{ source, sink }] : []
  })
}

export function repeatedNames(names: readonly string[]): string[] {
  return [...Map.groupBy(names, (name) => name)].filter(([, uses]) => uses.length > 1).map(([name]) => name)
}

function parameterProblems(document: JobDocument): Problem[] {
  const repeated = repeatedNames(document.parameters?.map(({ name }) => name) ?? [])
  let node: string | undefined
  try {
    const parameters = new Parameters(document, { time: Date.now() })
    for (const each of document.nodes) {
      node = each.id
      parameters.fillAll(each)
    }
  } catch (error) {
    return [{ ...toProblem(error), ...(node !== undefined && { at: { node } }) }]
  }
  return repeated.map((name) => ({
    code: 'invalid',
    message: say(`Two parameters are called "${name}". Remove one.`, `有两个参数都叫“${name}”，请删除其中一个。`),
  }))
}

type Fault = (en: string, zh: string) => void

export const NO_TABLES = say('Add at least one table.', '请至少添加一张表。')

/** A source that has not been told what to read. */
export function isBlankSource(node: JobNode): boolean {
  return node.kind === 'source' && !node.allTables && node.tables.length === 0
}

function checkSource(node: SourceNode, template: JobDocument['template'], fault: Fault): void {
  if (!node.connection) fault('Choose the source connection.', '请选择来源数据源。')
  if (isBlankSource(node)) fault(NO_TABLES.en, NO_TABLES.zh)
  for (const name of repeatedNames(node.tables.map((table) => table.name))) {
    fault(`Table "${name}" is listed twice. Remove one.`, `表“${name}”重复出现，请删除其中一个。`)
  }
  if (node.shards.some(({ connection }) => !connection))
    fault('Choose each shard’s connection.', '请为每个分片选择数据源。')
  for (const { name } of node.tables.filter(({ query, pattern }) => query && pattern)) {
    fault(`Give "${name}" a query or a pattern, not both.`, `“${name}”只能设置查询或表名通配符中的一项。`)
  }
  const uncovered = node.cursor ? [] : node.tables.filter(({ cursor }) => !cursor).map(({ name }) => name)
  if (isIncrementalTemplate(template) && !node.cursor && (node.allTables || uncovered.length > 0)) {
    const list = listNames(uncovered)
    fault(`Choose a cursor for ${list || 'all tables'}.`, `请为${list ? `表 ${list} ` : '所有表'}选择增量字段。`)
  }
  if (node.onlyNewFiles && (node.cursor !== undefined || node.tables.some(({ cursor }) => cursor)))
    fault('Choose either a cursor or only new files, not both.', '增量字段和“仅读取新文件”只能选择其中一项。')
}

function checkSink(node: SinkNode, fault: Fault): void {
  if (!node.connection) fault('Choose the target connection.', '请选择目标数据源。')
  if (
    [...node.sqlBefore, ...node.sqlAfter].some((sql) =>
      /^(?:begin|start\s+transaction|commit|rollback|end)\b/i.test(sql),
    )
  ) {
    fault(
      'SQL before and after may not begin or end a transaction. Remove that statement.',
      '前置和后置 SQL 不能开启或结束事务，请删除该语句。',
    )
  }
  for (const name of repeatedNames(node.tables.map((table) => table.source))) {
    fault(`Table "${name}" is mapped twice. Remove one.`, `表“${name}”被映射了两次，请删除其中一个。`)
  }
  for (const { partitions = [] } of [node, ...node.tables]) {
    for (const name of repeatedNames(partitions.map((partition) => partition.name.toLowerCase())))
      fault(`Partition "${name}" is listed twice. Remove one.`, `分区字段“${name}”重复出现，请删除其中一个。`)
  }
  for (const { source, fields } of node.tables) {
    if (fields?.length === 0) fault(`Map at least one field of "${source}".`, `请为表“${source}”至少映射一个字段。`)
    for (const name of repeatedNames(fields?.map((field) => field.target) ?? [])) {
      fault(
        `Two fields of "${source}" are mapped to "${name}". Remove one.`,
        `表“${source}”有两个字段映射到“${name}”，请删除其中一个。`,
      )
    }
  }
}

function checkFeed(sources: readonly SourceNode[], sink: SinkNode, fault: Fault): void {
  const incremental = sources.some(readsIncrementally)
  const sharded = sources.some(({ shards, tables }) => shards.length > 0 || tables.some(({ pattern }) => pattern))
  if (incremental && (sink.mode === 'overwrite' || sink.mode === 'require-empty' || sink.create === 'recreate')) {
    fault(
      'An incremental job must keep its target: use append or upsert, without recreating.',
      '增量作业必须保留目标表：请使用追加或更新插入，且不要重建表。',
    )
  }
  if ((incremental || sharded) && sink.sqlBefore.some(isPerTableSql)) {
    fault(
      'With a cursor or shards, SQL before may not use @table, since it would remove rows that the run does not load again.',
      '使用增量字段或分片时，前置 SQL 不能使用 @table，因为它删除的行不会被本次运行重新写入。',
    )
  }
  if (sharded && sink.create === 'recreate') {
    fault(
      'Shards share their target, so it cannot be recreated. Use overwrite.',
      '多个分片共用目标表，不能重建表。请使用覆盖模式。',
    )
  }
}

/**
 * Everything that would stop the job and can be seen without connecting. Empty when it can run. With `manifestOf`,
 * that includes what its connectors cannot do.
 */
export function checkJob(document: JobDocument, manifestOf?: ManifestOf): Problem[] {
  const script = scriptOf(document)
  if (script) return [...checkScript(document, script, manifestOf), ...parameterProblems(document)]
  const problems: Problem[] = []
  const faultAt =
    (node?: string): Fault =>
    (en, zh) =>
      void problems.push({ code: 'invalid', message: say(en, zh), ...(node !== undefined && { at: { node } }) })

  if (document.nodes.length === 0) faultAt()('Add a source and a target.', '请添加来源和目标。')
  for (const id of repeatedNames(document.nodes.map((node) => node.id)))
    faultAt(id)(`Two nodes have the id "${id}". Rename one.`, `有两个节点的 ID 都是“${id}”，请修改其中一个。`)
  const sources = document.nodes.filter((node) => node.kind === 'source')
  // What comes in by the right side of a join is always read whole, and never sharded in the target.
  const edges = document.edges.filter(({ toPort }) => toPort !== 'right')
  for (const node of endsOf(document)) {
    const fault = faultAt(node.id)
    if (node.kind === 'source') checkSource(node, document.template, fault)
    else {
      const upstream = upstreamOf({ edges }, node.id)
      checkSink(node, fault)
      checkFeed(
        sources.filter(({ id }) => upstream.has(id)),
        node,
        fault,
      )
    }
  }
  return [
    ...problems,
    ...checkGraph(document),
    ...parameterProblems(document),
    ...(manifestOf ? checkCapabilities(document, manifestOf) : []),
  ]
}
