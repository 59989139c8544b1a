import {
  fitName,
  sameNameFields,
  type ColumnSchema,
  type Field,
  type Localized,
  type NameRules,
  type TableMapping,
} from '@penstock/core'
import { nameFinder } from '../route/planned-tables.ts'
import { replaced } from '../route/route-edits.ts'

export interface SourceRow {
  readonly name: string
  /** Absent when a field names a column that the table does not have. */
  readonly column: ColumnSchema | undefined
  readonly isKey: boolean
  readonly mapped: boolean
}

export interface TargetRow {
  readonly name: string
  readonly column: ColumnSchema | undefined
  readonly isKey: boolean
  readonly field: Field | undefined
  readonly warnings: readonly Localized[]
  /** A field names it, but the existing table has no such column. */
  readonly missing: boolean
}

export interface FieldModel {
  /** Spelt as in the two tables, so that they can be compared exactly. */
  readonly fields: readonly Field[]
  readonly sources: readonly SourceRow[]
  readonly targets: readonly TargetRow[]
}

/**
 * Joins the job's own fields with a worker's last answer. The lines come from the job, so an edit shows at once; types
 * and warnings catch up with the next answer.
 */
export function buildFieldModel(
  mapping: TableMapping,
  own: readonly Field[] | undefined,
  names: NameRules,
): FieldModel {
  const findSource = nameFinder(mapping.source.columns)
  const findTarget = nameFinder(mapping.target.columns)
  const targetColumn = (name: string): ColumnSchema | undefined => findTarget(name) ?? findTarget(fitName(name, names))
  const fields: readonly Field[] =
    own?.map((field) => ({
      ...field,
      source: field.source && (findSource(field.source)?.name ?? field.source),
      target: (mapping.exists && targetColumn(field.target)?.name) || field.target,
    })) ?? mapping.fields.map(({ source, target }) => ({ source, target }))

  const used = new Set(fields.flatMap(({ source }) => source ?? []))
  const sources = [...new Set([...mapping.source.columns.map(({ name }) => name), ...used])].map((name) => ({
    name,
    column: findSource(name),
    isKey: mapping.source.primaryKey.includes(name),
    mapped: used.has(name),
  }))

  const byTarget = new Map(fields.map((field) => [field.target, field]))
  const answered = new Map(mapping.fields.map((field) => [field.target, field]))
  const existing = mapping.exists ? mapping.target.columns.map(({ name }) => name) : []
  const targets = [...new Set([...existing, ...byTarget.keys()])].map((name) => {
    const column = targetColumn(name)
    const field = byTarget.get(name)
    const answer = column && answered.get(column.name)
    return {
      name,
      column,
      isKey: column !== undefined && mapping.keys.includes(column.name),
      field,
      warnings: field && answer && answer.source === field.source ? answer.warnings : [],
      missing: mapping.exists && !column,
    }
  })
  return { fields, sources, targets }
}

export function withField(fields: readonly Field[], field: Field, oldTarget = field.target): Field[] {
  return replaced(fields, ({ target }) => target === oldTarget, field)
}

/** Feeds a target from a source field, in place of whatever fed it. */
export function withLink(fields: readonly Field[], source: string, target: string): Field[] {
  return withField(fields, { ...fields.find((field) => field.target === target), target, source, constant: undefined })
}

/** Adds the pairs of the same name whose two ends are free, so that work done by hand stays. */
export function withSameNames(fields: readonly Field[], { source, target, exists }: TableMapping): Field[] {
  const sources = new Set(fields.map((field) => field.source))
  const targets = new Set(fields.map((field) => field.target))
  const pairs = sameNameFields(source, exists ? target : undefined)
  return [...fields, ...pairs.filter((pair) => !sources.has(pair.source) && !targets.has(pair.target))]
}

/** `name`, or `name_2` and so on when a field already has it. */
export function freeTargetName(fields: readonly Field[], name: string): string {
  const taken = new Set(fields.map(({ target }) => target.toLowerCase()))
  let candidate = name
  for (let number = 2; taken.has(candidate.toLowerCase()); number++) candidate = `${name}_${number}`
  return candidate
}
