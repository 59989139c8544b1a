import {
  findByName,
  fitName,
  nameTag,
  sameNameFields,
  say,
  type Field,
  type NameRules,
  type TableSchema,
} from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import type { Findings } from './findings.ts'
import { withPartitions, type PlannedField } from './partitions.ts'

export function columnRules({ intake, into: { manifest } }: Unit): NameRules {
  return intake?.columnNames ?? manifest.columnNames ?? manifest.names
}

export function takenFields({ intake }: Unit, fields: readonly Field[]): readonly Field[] {
  return intake ? fields.filter(({ target }) => intake.takes(target)) : fields
}

/** Names that the target takes and can tell apart, the same in every run. */
export function fitColumnNames(names: readonly string[], rules: NameRules): string[] {
  const taken = new Set<string>()
  const folded = (name: string): string => (rules.caseBlindColumns ? name.toLowerCase() : name)
  return names.map((name) => {
    let fitted = fitName(name, rules)
    if (taken.has(folded(fitted))) fitted = fitName(`${name}_${nameTag(name)}`, rules)
    taken.add(folded(fitted))
    return fitted
  })
}

/** Every source column, to the target column of its name if there is one. Those that the target computes are left out. */
export function automaticFields(source: TableSchema, existing: TableSchema | undefined, rules: NameRules): Field[] {
  if (!existing) return sameNameFields(source)
  const fitted = fitColumnNames(
    source.columns.map(({ name }) => name),
    rules,
  )
  const renamed = { ...source, columns: source.columns.map((column, i) => ({ ...column, name: fitted[i]! })) }
  const matches = new Map(sameNameFields(renamed, existing).map((field) => [field.source, field.target]))
  return source.columns.flatMap(({ name }, i) =>
    findByName(existing.columns, fitted[i]!)?.generated
      ? []
      : [{ source: name, target: matches.get(fitted[i]) ?? fitted[i]! }],
  )
}

/** Gives each field the exact names of its columns, and drops those that name none. */
export function resolveFields(unit: Unit, source: TableSchema, findings: Findings): PlannedField[] {
  const { existing, settings, shard } = unit
  const chosen = takenFields(unit, settings.fields ?? automaticFields(source, existing, columnRules(unit)))
  if (shard && chosen.some(({ target }) => target.toLowerCase() === shard.column.toLowerCase())) {
    findings.problem(
      say(
        `A field is mapped to "${shard.column}", which is the shard column.`,
        `有字段映射到了分片字段“${shard.column}”。`,
      ),
      say('Give the shard column another name.', '请修改分片字段的名称。'),
    )
  }
  const ordinary: Field[] = [
    ...chosen,
    ...(unit.nulled ?? [])
      .filter((name) => !chosen.some(({ target }) => target === name))
      .map((target) => ({ target, constant: null })),
    ...(shard ? [{ target: shard.column, constant: shard.value }] : []),
  ]
  const given = withPartitions(unit, ordinary, findings)
  const fitted = fitColumnNames(
    given.map(({ target }) => target),
    columnRules(unit),
  )
  const missing = (table: string, column: string): [] => {
    findings.problem(
      say(`"${table}" has no column "${column}" that can be mapped.`, `“${table}”中没有可映射的字段“${column}”。`),
      shard?.column === column
        ? say(
            `Add it, and in the rows already there set it to their shard’s value, such as '${shard.value}'.`,
            `请添加该字段，并把已有行的该字段设为所属分片的值，例如 '${shard.value}'。`,
          )
        : say('Add the column, or change the field mapping.', '请添加该字段，或修改字段映射。'),
    )
    return []
  }
  return given.flatMap((field, i) => {
    const from = field.source === undefined ? undefined : findByName(source.columns, field.source)
    if (field.source !== undefined && !from) return missing(source.name, field.source)
    const column = existing && findByName(existing.columns, fitted[i]!)
    if (existing && (!column || column.generated)) return missing(existing.name, field.target)
    if (!existing && fitted[i] !== field.target) {
      findings.notice(
        `Column "${field.target}" becomes "${fitted[i]}" in the target.`,
        `字段“${field.target}”在目标表中改名为“${fitted[i]}”。`,
      )
    }
    const round = field.round ?? unit.into.node.round
    return [{ ...field, ...(round && { round }), source: from?.name, target: column?.name ?? fitted[i]! }]
  })
}
