// A table's partition settings, as fields of its mapping.
import { findByName, isDated, listNames, say, textsOf } from '@penstock/core'
import type { ColumnSchema, Field, MappedField, Partition, TableMapping } from '@penstock/core'
import { Conformer, type FieldPlan } from '../conform/conformer.ts'
import type { Unit } from '../plan/units.ts'
import type { Findings } from './findings.ts'

export type PlannedField = Omit<MappedField, 'warnings'> & {
  /** Its place among the partition settings. */
  readonly level?: number
}

const isNamed = (name: string | undefined, other: string | undefined): boolean =>
  name?.toLowerCase() === other?.toLowerCase()

function fieldOf({ name, source, datePart, value, varies }: Partition): PlannedField {
  return value === undefined
    ? { target: name, source: source ?? name, datePart, partition: true }
    : { target: name, constant: value, varies, partition: true }
}

/** The fields, with one more for each partition that none of them already fills. */
export function withPartitions(unit: Unit, ordinary: readonly Field[], findings: Findings): PlannedField[] {
  const fields: PlannedField[] = [...ordinary]
  for (const [level, partition] of unit.partitions.entries()) {
    const { name, source, datePart, value } = partition
    const place = fields.findIndex(({ target }) => isNamed(target, name))
    const mapped = fields[place]
    if (!mapped) {
      // A table that exists keeps its own partitions.
      if (!unit.existing || findByName(unit.existing.columns, name)) fields.push({ ...fieldOf(partition), level })
    } else if (value === undefined && !datePart && (source === undefined || isNamed(source, mapped.source))) {
      fields[place] = { ...mapped, level }
    } else {
      findings.problem(
        say(`Both a field and a partition would fill "${name}".`, `字段映射和分区都会写入“${name}”。`),
        say('Give the partition another name, or remove that field.', '请修改分区字段的名称，或删除该字段映射。'),
      )
    }
  }
  return fields
}

export function partitionKeysOf(fields: readonly PlannedField[]): string[] {
  return fields
    .filter(({ level }) => level !== undefined)
    .sort((a, b) => a.level! - b.level!)
    .map(({ target }) => target)
}

export function datePartColumn({ name, nullable, limits }: ColumnSchema): ColumnSchema {
  const type = { kind: 'text' } as const
  return {
    name,
    type,
    nativeType: 'text',
    nullable: nullable || Boolean(limits?.outliers),
    limits: { nullTexts: [''] },
  }
}

export function checkPartitions(
  { source, target, fields, exists }: TableMapping,
  unit: Unit,
  findings: Findings,
): void {
  for (const { source: name, datePart } of fields) {
    const column = datePart ? source.columns.find((candidate) => candidate.name === name) : undefined
    if (!column || isDated(column.type) || column.type.kind === 'text') continue
    findings.problem(
      say(
        `"${name}" (${column.nativeType}) has no date to take a part of.`,
        `“${name}”（${column.nativeType}）不是日期或时间，无法取其日期部分。`,
      ),
      say('Choose a date or timestamp column.', '请选择日期或时间戳字段。'),
    )
  }
  if (!exists) return
  const keys = target.partitionKeys ?? []
  const unfilled = listNames(keys.filter((key) => !fields.some((field) => field.target === key)))
  if (unfilled) {
    findings.problem(
      say(
        `"${target.name}" is partitioned by ${unfilled}, which nothing fills.`,
        `“${target.name}”的分区字段 ${unfilled} 没有取值来源。`,
      ),
      say(
        'Give each a column, a date part or a value in the partition settings (--partition).',
        '请在字段分区中为其指定字段、日期部分或参数。',
      ),
    )
  }
  const ignored = listNames(
    unit.partitions.map(({ name }) => name).filter((name) => !keys.some((key) => isNamed(key, name))),
  )
  if (!ignored) return
  const fact = say(
    `"${target.name}" exists, and is not partitioned by ${ignored}.`,
    `“${target.name}”已存在，且未按 ${ignored} 分区。`,
  )
  const { mode, overwrite } = unit.into.node
  // Overwriting would reach further than the settings say.
  if (mode !== 'overwrite' || overwrite === 'table') findings.notices.push(fact)
  else
    findings.problem(
      fact,
      say('Remove that partition field, or recreate the table.', '请删除该分区字段，或重建目标表。'),
    )
}

/** The keys that constants fill, as the target stores them. */
export function fixedPartition(
  keys: readonly string[],
  plans: readonly FieldPlan[],
  timeZone: string,
): Record<string, string | null> {
  const fixed = plans.filter(({ target, sourceIndex }) => sourceIndex === undefined && keys.includes(target.name))
  const { columns } = new Conformer(fixed, timeZone).conform({ length: 1, columns: [] }).batch
  return Object.fromEntries(fixed.map(({ target }, i) => [target.name, textsOf(columns[i]!)[0] ?? null]))
}
