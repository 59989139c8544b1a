import { findByName, fitName, listNames, nameTag, PenstockError, sameNameFields, say } from '@penstock/core'
import type { ColumnSchema, Field, Localized, MappedField, NameRules, Problem, Sink } from '@penstock/core'
import type { SinkTable, TableMapping, TableSchema, WriteMode } from '@penstock/core'
import { pairWarnings } from './warnings.ts'
import { constantProblem, fieldPlans } from './field-plans.ts'

export interface MappingInput {
  readonly source: TableSchema
  readonly targetName: string
  /** The target, if it exists. */
  readonly existing: TableSchema | undefined
  readonly settings: Omit<SinkTable, 'source'>
  readonly mode: WriteMode
  readonly timeZone: string
  readonly names: NameRules
  readonly sink: Sink
}

/** Collects what a mapping has to say. */
class Findings {
  readonly notices: Localized[] = []
  readonly problems: Problem[] = []

  notice(en: string, zh: string): void {
    this.notices.push(say(en, zh))
  }

  problem(message: Localized, remedy: Localized): void {
    this.problems.push({ code: 'invalid', message, remedy })
  }
}

/** Names that the target takes and can tell apart, the same in every run. */
function fitColumnNames(names: readonly string[], rules: NameRules): string[] {
  const taken = new Set<string>()
  return names.map((name) => {
    const folded = (text: string): string => (rules.caseBlindColumns ? text.toLowerCase() : text)
    let fitted = fitName(name, rules)
    if (taken.has(folded(fitted))) fitted = fitName(`${name}_${nameTag(name)}`, rules)
    taken.add(folded(fitted))
    return fitted
  })
}

function automaticFields({ source, existing, names }: MappingInput, findings: Findings): Field[] {
  if (!existing) return sameNameFields(source)
  const fitted = fitColumnNames(
    source.columns.map(({ name }) => name),
    names,
  )
  const renamed = { ...source, columns: source.columns.map((column, i) => ({ ...column, name: fitted[i]! })) }
  const fields = sameNameFields(renamed, existing).map((field) => ({
    ...field,
    source: source.columns[fitted.indexOf(field.source!)]!.name,
  }))
  const left = source.columns.filter(
    (column, i) =>
      !fields.some((field) => field.source === column.name) && !findByName(existing.columns, fitted[i]!)?.generated,
  )
  if (left.length > 0) {
    const list = listNames(left.map(({ name }) => name))
    findings.problem(
      say(`"${existing.name}" has no column for ${list}.`, `“${existing.name}”中没有与 ${list} 对应的字段。`),
      say(
        'Add them to the target, or map the fields that are to be copied.',
        '请在目标表中添加这些字段，或手动映射需要同步的字段。',
      ),
    )
  }
  return fields
}

/** Gives each field the exact names of its columns, and drops those that name none. */
function resolveFields(input: MappingInput, findings: Findings): Field[] {
  const { source, existing } = input
  const given = input.settings.fields ?? automaticFields(input, findings)
  const fitted =
    existing && !input.settings.fields
      ? given.map(({ target }) => target)
      : fitColumnNames(
          given.map(({ target }) => target),
          input.names,
        )
  const missing = (table: string, column: string): [] => {
    findings.problem(
      say(`"${table}" has no column "${column}" that can be mapped.`, `“${table}”中没有可映射的字段“${column}”。`),
      say('Change the field mapping.', '请修改字段映射。'),
    )
    return []
  }
  return given.flatMap((field, i) => {
    const from = field.source === undefined ? undefined : findByName(source.columns, field.source)
    if (field.source !== undefined && !from) return missing(source.name, field.source)
    const into = existing && findByName(existing.columns, fitted[i]!)
    if (existing && (!into || into.generated)) return missing(existing.name, field.target)
    if (!existing && fitted[i] !== field.target) {
      findings.notice(
        `Column "${field.target}" becomes "${fitted[i]}" in the target.`,
        `字段“${field.target}”在目标表中改名为“${fitted[i]}”。`,
      )
    }
    return [{ ...field, source: from?.name, target: into?.name ?? fitted[i]! }]
  })
}

/** The target columns that a source key maps to, if all of it is mapped. */
export function mappedKey(key: readonly string[], fields: readonly Field[]): string[] | undefined {
  const mapped = key.flatMap((name) => fields.find(({ source }) => source === name)?.target ?? [])
  return key.length > 0 && mapped.length === key.length ? mapped : undefined
}

function resolveKeys(
  { source, existing, settings, mode }: MappingInput,
  fields: readonly Field[],
  findings: Findings,
): string[] {
  const columns = fields.map(({ target }) => ({ name: target }))
  const isMapped = (key: readonly string[]): boolean => key.length > 0 && key.every((name) => findByName(columns, name))
  const ownKeys = existing ? [existing.primaryKey, ...existing.uniqueKeys] : []
  const keys = settings.keys ?? ownKeys.find(isMapped) ?? mappedKey(source.primaryKey, fields) ?? []
  if (isMapped(keys)) return keys.map((name) => findByName(columns, name)!.name)
  if (keys.length > 0 || mode === 'upsert') {
    findings.problem(
      keys.length > 0
        ? say(
            `The key (${listNames(keys)}) is not among the mapped fields.`,
            `键（${listNames(keys)}）不在已映射的字段中。`,
          )
        : say('Upsert needs a key, and this table has none.', '更新插入需要键，而该表没有主键。'),
      say('Choose the target columns that identify a row.', '请选择能唯一标识一行的目标字段。'),
    )
  }
  return []
}

function wantedTable(
  { source, targetName }: MappingInput,
  fields: readonly Field[],
  keys: readonly string[],
): TableSchema {
  const columns = fields.map((field): ColumnSchema => {
    const from = source.columns.find(({ name }) => name === field.source)
    const column = from ?? { type: { kind: 'text' }, nativeType: 'text', nullable: true }
    return { ...column, name: field.target, nullable: column.nullable && !keys.includes(field.target) }
  })
  const uniqueKeys = source.uniqueKeys.flatMap((key) => {
    const mapped = mappedKey(key, fields)
    return mapped && mapped.join() !== keys.join() ? [mapped] : []
  })
  return { ...source, name: targetName, columns, primaryKey: keys, uniqueKeys, foreignKeys: [], indexed: [] }
}

function checkExisting(existing: TableSchema, fields: readonly Field[], findings: Findings): void {
  const { name } = existing
  if (existing.kind !== 'table') {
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

/** Works out how a table reaches its target, changing nothing. */
export async function mapTable(input: MappingInput): Promise<TableMapping> {
  const { source, existing, timeZone } = input
  const findings = new Findings()
  const resolved = resolveFields(input, findings)
  const keys = resolveKeys(input, resolved, findings)
  if (resolved.length === 0) {
    findings.problem(say('No field is mapped.', '没有映射任何字段。'), say('Map at least one.', '请至少映射一个字段。'))
  }

  let target = existing
  let ddl: string | undefined
  if (target) checkExisting(target, resolved, findings)
  else {
    const wanted = wantedTable(input, resolved, keys)
    const types = new Map(resolved.flatMap(({ target: name, type }) => (type ? [[name, type]] : [])))
    const design = await input.sink.designTable(wanted, types).catch((error: unknown) => {
      if (!(error instanceof PenstockError) || error.problem.code !== 'invalid') throw error
      // The rest of the mapping is still shown, so that the type can be corrected there.
      findings.problems.push(error.problem)
      return input.sink.designTable(wanted, new Map())
    })
    ;({ schema: target, ddl } = design)
    findings.notices.push(...design.notices)
    if (source.columns.some(({ hasDefault }) => hasDefault) || source.foreignKeys.length > 0) {
      findings.notice('Defaults, foreign keys and plain indexes are not copied.', '默认值、外键和普通索引不会被复制。')
    }
  }

  const { columns } = target
  const fields = resolved.map((field): MappedField => {
    const from = source.columns.find(({ name }) => name === field.source)
    const into = columns.find(({ name }) => name === field.target)!
    return { ...field, warnings: from ? pairWarnings(from, into, field.round === true, timeZone) : [] }
  })
  const mapping = {
    source,
    target,
    exists: existing !== undefined,
    ddl,
    fields,
    keys,
    notices: findings.notices,
    problems: findings.problems,
  }
  const plans = fieldPlans(mapping, input.mode).fields
  findings.problems.push(...plans.flatMap((plan) => constantProblem(plan, timeZone) ?? []))
  if (plans.some(({ nullsZeroDates }) => nullsZeroDates)) {
    findings.notice(
      'An all-zero date (0000-00-00) becomes NULL, and is counted.',
      '全零日期（0000-00-00）会写为 NULL，并计数。',
    )
  }
  return mapping
}
