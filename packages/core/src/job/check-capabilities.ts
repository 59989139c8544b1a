// What a job asks of its connectors, held against their manifests.
import * as z from 'zod'
import type { Manifest } from '../connector/manifest.ts'
import type { Problem } from '../errors.ts'
import { say, type Localized } from '../localized.ts'
import { invalidSettings, issuePath } from '../validation.ts'
import { isIncrementalTemplate, type JobDocument, type SinkNode, type SourceNode, type WriteMode } from './document.ts'
import { endsOf, upstreamOf } from './graph.ts'
import { tableOptions } from './mapping.ts'
import { isPerTableSql } from './user-sql.ts'

/** By a connection's id. Nothing is checked for one that is not known. */
export type ManifestOf = (connection: string) => Manifest | undefined

const MODE_NAMES: Readonly<Record<WriteMode, string>> = {
  append: '追加',
  overwrite: '覆盖',
  upsert: '更新插入',
  'require-empty': '仅写入空表',
}

function cannot({ title }: Manifest, en: string, zh: string, remedy?: Localized): Problem {
  return { code: 'invalid', message: say(`${title} cannot ${en}.`, `${title} 不支持${zh}。`), remedy }
}

function optionProblems(node: SourceNode | SinkNode, schema: z.ZodObject = z.strictObject({})): Problem[] {
  for (const [place, own] of [{}, ...node.tables.map((table) => table.options)].entries()) {
    const error = own && schema.safeParse(tableOptions(node.options, own)).error
    if (!error) continue
    const path = [...(place > 0 ? ['tables', place - 1] : []), 'options', ...issuePath(error.issues[0]!)]
    return [{ ...invalidSettings(error).problem, at: { node: node.id, path } }]
  }
  return []
}

function sourceProblems(node: SourceNode, manifest: Manifest): (Problem | false | undefined)[] {
  const { source, sql } = manifest
  if (!source) return [cannot(manifest, 'be read', '作为来源')]
  return [
    !source.queries && node.tables.some(({ query }) => query) && cannot(manifest, 'run queries', '自定义查询'),
    !sql && node.tables.some(({ filter }) => filter) && cannot(manifest, 'take a filter', '过滤条件'),
    node.onlyNewFiles && !source.newFiles && cannot(manifest, 'read only new files', '仅读取新文件'),
    ...optionProblems(node, source.options),
  ]
}

function sinkProblems(node: SinkNode, manifest: Manifest): (Problem | false | undefined)[] {
  const { sink, sql } = manifest
  if (!sink) return [cannot(manifest, 'be written', '作为目标')]
  const { mode } = node
  const statements = [...node.sqlBefore, ...node.sqlAfter]
  return [
    !sink.modes.includes(mode) &&
      cannot(manifest, `be written in ${mode} mode`, `“${MODE_NAMES[mode]}”模式`, sink.whyNot?.[mode]),
    !sql && statements.length > 0 && cannot(manifest, 'run SQL before or after a load', '前置或后置 SQL'),
    sql &&
      (sink.filesOnly ?? sink.idempotent) &&
      statements.some(isPerTableSql) &&
      cannot(
        manifest,
        'run SQL with @table, since it has no transactions',
        '含 @table 的 SQL，因为它没有事务',
        say('Name the table instead.', '请直接写出表名。'),
      ),
    !sink.partitions &&
      [node, ...node.tables].some(({ partitions }) => partitions?.length) &&
      cannot(manifest, 'take partition fields', '字段分区', say('Remove them.', '请删除分区字段。')),
    ...optionProblems(node, sink.options),
  ]
}

/** What depends on the rest of the job. */
function messageProblems(node: SinkNode, manifest: Manifest, document: JobDocument): (Problem | false | undefined)[] {
  const takesMessages = manifest.sink?.messages !== undefined
  const feeders = upstreamOf(document, node.id)
  const hasCursor = document.nodes.some(
    (other) =>
      other.kind === 'source' &&
      feeders.has(other.id) &&
      (other.cursor !== undefined || other.tables.some(({ cursor }) => cursor)),
  )
  const leaveOut = say('Remove "firstRun".', '请删除“firstRun”。')
  const startsNow = node.firstRun === 'from-now'
  return [
    takesMessages &&
      document.settings.verify &&
      cannot(
        manifest,
        'be verified, since what was sent cannot be read back',
        '校验，因为已发送的消息无法读回',
        say('Turn automatic verification off.', '请关闭自动校验。'),
      ),
    startsNow && !takesMessages && cannot(manifest, 'start from now', '“从现在开始”', leaveOut),
    // An incremental template says for itself that the cursor is missing.
    startsNow &&
      !hasCursor &&
      !isIncrementalTemplate(document.template) &&
      cannot(
        manifest,
        'start from now without a cursor',
        '在没有增量字段时“从现在开始”',
        say('Choose a cursor, or remove "firstRun".', '请选择增量字段，或删除“firstRun”。'),
      ),
  ]
}

export function checkCapabilities(document: JobDocument, manifestOf: ManifestOf): Problem[] {
  return endsOf(document).flatMap((node) => {
    const manifests = new Set(
      [node, ...(node.kind === 'source' ? node.shards : [])].map(({ connection }) => manifestOf(connection)),
    )
    return [...manifests]
      .flatMap(
        (manifest) =>
          manifest &&
          (node.kind === 'source'
            ? sourceProblems(node, manifest)
            : [...sinkProblems(node, manifest), ...messageProblems(node, manifest, document)]),
      )
      .filter((problem) => typeof problem === 'object')
      .map((problem) => ({ at: { node: node.id }, ...problem }))
  })
}
