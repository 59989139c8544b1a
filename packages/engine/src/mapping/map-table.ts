import { posix } from 'node:path'
import {
  cursorUnit,
  findByName,
  hasCode,
  isTicks,
  listNames,
  PenstockError,
  say,
  type ColumnSchema,
  type Field,
  type MappedField,
  type TableDesign,
  type TableMapping,
  type TableSchema,
} from '@penstock/core'
import { relationOf, type Unit } from '../plan/units.ts'
import { constantProblem, fieldPlans } from './field-plans.ts'
import { resolveFields } from './fields.ts'
import { Findings } from './findings.ts'
import { checkUpsertKey, hasUniqueKey, mappedKey, resolveKeys, withShard } from './keys.ts'
import { checkPartitions, datePartColumn, partitionKeysOf, type PlannedField } from './partitions.ts'
import { pairWarnings } from './warnings.ts'

/** Short enough for any key. */
const SHARD_COLUMN = { type: { kind: 'text', length: 255 }, nativeType: 'varchar(255)', nullable: false } as const
const CONSTANT_COLUMN = { type: { kind: 'text' }, nativeType: 'text', nullable: true } as const

interface Draft {
  readonly unit: Unit
  readonly source: TableSchema
  readonly fields: readonly PlannedField[]
  readonly keys: readonly string[]
  readonly findings: Findings
}

function resolveCursor({ unit: { cursor }, source, fields, findings }: Draft): Field | undefined {
  if (cursor === undefined) return undefined
  const column = findByName(source.columns, cursor)
  const field = column && fields.find((candidate) => candidate.source === column.name && !candidate.datePart)
  const choose = say(
    'Choose a timestamp, date or integer column as its cursor.',
    '请选择时间戳、日期或整数字段作为增量字段。',
  )
  if (!column)
    findings.problem(
      say(`The cursor "${cursor}" is not a column of "${source.name}".`, `“${source.name}”中没有增量字段“${cursor}”。`),
      choose,
    )
  else if (!cursorUnit(column.type)) {
    findings.problem(
      say(
        `"${cursor}" (${column.nativeType}) cannot be a cursor.`,
        `“${cursor}”（${column.nativeType}）不能作为增量字段。`,
      ),
      choose,
    )
  } else if (field) return field
  else
    findings.problem(
      say(`The cursor "${cursor}" is not mapped.`, `增量字段“${cursor}”没有映射。`),
      say('Map it to a target field.', '请将其映射到目标表字段。'),
    )
  return undefined
}

function checkCursor(mapping: TableMapping, unit: Unit, findings: Findings): void {
  const { source, target, fields, cursorField, exists } = mapping
  const from = source.columns.find(({ name }) => name === fields.find((field) => field.target === cursorField)?.source)
  const into = target.columns.find(({ name }) => name === cursorField)
  if (!from || !into) return
  const [fromUnit, intoUnit] = [cursorUnit(from.type), cursorUnit(into.type)]
  const changesKind = (fromUnit === 'steps') !== (intoUnit === 'steps') && !isTicks(from.type) && !isTicks(into.type)
  if (!intoUnit || changesKind) {
    findings.problem(
      say(
        `The cursor’s target "${into.name}" (${into.nativeType}) does not keep its order.`,
        `增量字段的目标字段“${into.name}”（${into.nativeType}）无法保持其顺序。`,
      ),
      say(`Map it to a column like ${from.nativeType}.`, `请映射到与 ${from.nativeType} 同类的字段。`),
    )
  }
  const { series } = source
  if (series?.time === from.name && !mappedSeries(source, fields)) {
    const list = listNames(series.device)
    findings.problem(
      say(
        `Each device has its own watermark, so ${list} must be mapped.`,
        `每个设备都有各自的水位，因此必须映射 ${list}。`,
      ),
      say('Map it to a target field.', '请将其映射到目标表字段。'),
    )
  }
  if (source.kind === 'table' && !source.files && !source.indexed.includes(from.name)) {
    findings.notice(
      `The cursor "${from.name}" has no index in the source, so each run scans the table.`,
      `源表的增量字段“${from.name}”没有索引，每次运行都会扫描全表。`,
    )
  }
  if (exists && unit.into.node.mode === 'append' && hasUniqueKey(mapping) && !target.series) {
    findings.notice(
      'The target has a unique key, so append will refuse a row that was updated. Upsert would replace it.',
      '目标表有唯一键，追加模式会拒绝被更新过的行；更新插入模式则会替换它。',
    )
  }
}

/** The column that a field reads, as its values reach the target. */
function valuesOf({ source: name, datePart }: PlannedField, source: TableSchema): ColumnSchema | undefined {
  const column = source.columns.find((candidate) => candidate.name === name)
  return column && datePart ? datePartColumn(column) : column
}

function mappedSeries({ series }: TableSchema, fields: readonly PlannedField[]): TableSchema['series'] {
  const [time, ...device] = (series && mappedKey([series.time, ...series.device], fields)) ?? []
  return time === undefined ? undefined : { time, device }
}

function wantedTable({ unit, source, fields, keys }: Draft, cursorField: string | undefined): TableSchema {
  // Append keeps each version of a row.
  const keepsHistory = cursorField !== undefined && unit.into.node.mode === 'append'
  const partitionKeys = partitionKeysOf(fields)
  const place = ({ target }: Field): number => partitionKeys.indexOf(target)
  const columns = fields
    .toSorted((a, b) => place(a) - place(b))
    .map((field): ColumnSchema => {
      const name = field.target
      const column = valuesOf(field, source) ?? (name === unit.shard?.column ? SHARD_COLUMN : CONSTANT_COLUMN)
      return { ...column, name, nullable: column.nullable && !keys.includes(name) }
    })
  const otherKeys = source.uniqueKeys.map((key) => withShard(unit, mappedKey(key, fields) ?? []))
  return {
    name: unit.targetName,
    kind: source.kind,
    connector: source.connector,
    comment: source.comment,
    columns,
    partitionKeys: partitionKeys.length > 0 ? partitionKeys : undefined,
    primaryKey: keepsHistory ? [] : keys,
    // A unique value can move between rows, and an incremental target may see the two changes apart.
    uniqueKeys: cursorField ? [] : otherKeys.filter((key) => key.length > 0 && key.join() !== keys.join()),
    foreignKeys: [],
    series: mappedSeries(source, fields),
    indexed: cursorField ? [cursorField] : [],
  }
}

async function design(draft: Draft, cursorField: string | undefined): Promise<TableDesign> {
  const { unit, source, fields, findings } = draft
  const { sink, node } = unit.into
  if (node.create === 'never') {
    findings.problem(
      say(
        `"${unit.targetName}" does not exist, and this job may not create it.`,
        `“${unit.targetName}”不存在，且此作业设置为不自动建表。`,
      ),
      say('Create the table, or let the job create missing ones.', '请先创建该表，或允许作业自动建表。'),
    )
  }
  if (source.columns.some(({ hasDefault }) => hasDefault) || source.foreignKeys.length > 0) {
    findings.notice('Defaults, foreign keys and plain indexes are not copied.', '默认值、外键和普通索引不会被复制。')
  }
  const wanted = wantedTable(draft, cursorField)
  try {
    return await sink.designTable(
      wanted,
      new Map(fields.flatMap(({ target, type }) => (type ? [[target, type]] : []))),
      unit.options,
    )
  } catch (error) {
    if (!hasCode(error, 'invalid')) throw error
    // The rest of the mapping is still shown, so that the type can be corrected there.
    findings.problems.push(error.problem)
    return sink.designTable(wanted, new Map(), unit.options)
  }
}

function checkWritable(existing: TableSchema, { fields, findings }: Draft): void {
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
function checkApart(mapping: TableMapping, findings: Findings): void {
  const { source, target } = mapping
  const [from, into] = [source.files, target.files].map((files) => files && `${files.location.replace(/\/$/, '')}/`)
  if (!from || !into || !(from.startsWith(into) || into.startsWith(from) || fitsSource(mapping))) return
  const { location } = target.files!
  findings.problem(
    say(`The target ${location} and the source lie within each other.`, `目标 ${location} 与来源位置重叠。`),
    say('Write to another folder.', '请写入其他目录。'),
  )
}

/** Works out how a table reaches its target, changing nothing. With `readOnly`, the target need not be writable. */
export async function mapTable(unit: Unit, timeZone: string, readOnly = false): Promise<TableMapping> {
  const { schema: source } = relationOf(unit)
  const { existing } = unit
  if (existing?.unreadable) throw PenstockError.from(existing.unwritable ?? existing.unreadable)
  const findings = new Findings()
  findings.notices.push(...(source.notes ?? []))
  findings.problems.push(...(unit.intake?.problems ?? []))
  const resolved = resolveFields(unit, source, findings)
  const draft = { unit, source, fields: resolved, keys: resolveKeys(unit, source, resolved, findings), findings }
  if (resolved.length === 0)
    findings.problem(say('No field is mapped.', '没有映射任何字段。'), say('Map at least one.', '请至少映射一个字段。'))
  const cursorField = resolveCursor(draft)?.target

  if (existing && !readOnly) checkWritable(existing, draft)
  const {
    schema: target,
    ddl,
    notices,
  } = existing ? { schema: existing, ddl: undefined, notices: [] } : await design(draft, cursorField)
  findings.notices.push(...notices)
  if (!existing && target.unwritable) findings.problems.push(target.unwritable)

  const fields = resolved.map((field): MappedField => {
    const from = valuesOf(field, source)
    const into = target.columns.find(({ name }) => name === field.target)!
    return { ...field, warnings: from ? pairWarnings(from, into, field.round === true, timeZone) : [] }
  })
  const exists = existing !== undefined
  const mapping = {
    source,
    target,
    exists,
    ddl,
    fields,
    keys: draft.keys,
    cursorField,
    notices: findings.notices,
    problems: findings.problems,
  }
  checkCursor(mapping, unit, findings)
  if (!readOnly) checkPartitions(mapping, unit, findings)
  checkApart(mapping, findings)
  checkUpsertKey(mapping, unit, findings)
  const plans = fieldPlans(mapping, unit.into.node.mode).fields
  findings.problems.push(...plans.flatMap((plan) => constantProblem(plan, timeZone) ?? []))
  const zeroed = plans.filter(({ nullsZeroDates }) => nullsZeroDates).map((plan) => plan.target.name)
  if (zeroed.length > 0 && !exists) {
    findings.notice(
      `Any all-zero date (0000-00-00) in ${listNames(zeroed)} becomes NULL.`,
      `字段 ${listNames(zeroed)} 中的全零日期（0000-00-00）会写为 NULL。`,
    )
  }
  return mapping
}
