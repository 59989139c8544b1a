// Why a target cannot take the rows.
import { posix } from 'node:path'
import { listNames, say, type TableMapping, type TableSchema } from '@penstock/core'
import { Findings } from './findings.ts'
import { type Draft } from './draft.ts'

export function checkWritable(existing: TableSchema, { fields, findings }: Draft): void {
  const { name } = existing
  if (existing.unwritable) findings.problems.push(existing.unwritable)
  else if (existing.kind !== 'table') {
    findings.problem(
      say(`"${name}" is a view in the target.`, `“${name}”在目标库中是视图。`),
      say('Choose another target name.', '请换一个目标表名称。'),
    )
  } else if (existing.noRollback) {
    findings.problem(
      say(
        `The engine of "${name}" has no transactions, so a failed load could not be undone.`,
        `“${name}”的存储引擎不支持事务，写入失败后无法回滚。`,
      ),
      say('Convert it to InnoDB.', '请将其转换为 InnoDB。'),
    )
  }
  const unfilled = existing.columns.filter(
    (column) =>
      !column.nullable &&
      !column.hasDefault &&
      !column.generated &&
      !fields.some(({ target }) => target === column.name),
  )
  if (unfilled.length === 0) return
  const list = listNames(unfilled.map((column) => column.name))
  findings.problem(
    say(`Nothing is mapped to ${list}, which "${name}" requires.`, `“${name}”的必填字段 ${list} 没有映射。`),
    say(
      'Map a source field or a constant, or give the column a default.',
      '请映射源表字段或常量，或为该字段设置默认值。',
    ),
  )
}

/** Whether a source that is a pattern would take a file of the target. */
function fitsSource({ source: { files: from }, target: { files: into, partitionKeys = [] } }: TableMapping): boolean {
  if (!from || !into || from.single) return false
  const within = into.single ? [] : [...partitionKeys.map((key) => `${key}=0`), `part-0.${into.format}`]
  const file = [into.location, ...within].join('/')
  return [from.location, `${from.location}/**`].some((pattern) => posix.matchesGlob(file, pattern))
}

/** Files that are written among those that are read would be read again, or replaced before they are. */
export function checkApart(mapping: TableMapping, findings: Findings): void {
  const { source, target } = mapping
  const [from, into] = [source.files, target.files].map((files) => files && `${files.location.replace(/\/$/, '')}/`)
  if (!from || !into || !(from.startsWith(into) || into.startsWith(from) || fitsSource(mapping))) return
  const { location } = target.files!
  findings.problem(
    say(`The target ${location} and the source lie within each other.`, `目标 ${location} 与来源位置重叠。`),
    say('Write to another folder.', '请写入其他目录。'),
  )
}
