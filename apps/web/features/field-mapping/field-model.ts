import {
  fitName,
  sameNameFields,
  type ColumnSchema,
  type Field,
  type Localized,
  type MappedField,
  type NameRules,
  type TableMapping,
} from '@penstock/core'
import { nameFinder } from '../route/planned-tables.ts'
import { freeName, replaced } from '../route/route-edits.ts'

export interface SourceRow {
  readonly name: string
  /** Absent when a field names a column that the table does not have. */
  readonly column: ColumnSchema | undefined
  readonly isKey: boolean
  readonly mapped: boolean
  readonly isCursor: boolean
}

export interface TargetRow {
  readonly name: string
  readonly column: ColumnSchema | undefined
  readonly isKey: boolean
  readonly field: Field | undefined
  readonly warnings: readonly Localized[]
  /** A field names it, but the existing table has no such column. */
  readonly missing: boolean
  /** The existing table lacks it, and a run adds it because the table maps by name. */
  readonly gained: boolean
  readonly isCursor: boolean
  /** The shard column, which each run fills by itself. */
  readonly isShard: boolean
  /** Its value names a folder. */
  readonly isPartitionKey: boolean
  /** Set where the table's partition settings fill it, so that no field does. */
  readonly partition: MappedField | undefined
}

/** Whether a field may fill it. */
export function takesField({ column, gained, isShard, partition }: TargetRow): boolean {
  return !column?.generated && !gained && !isShard && !partition
}

export interface FieldModel {
  /** What an edit starts from: spelt as in the two tables, and without the columns that only mapping by name adds. */
  readonly fields: readonly Field[]
  readonly sources: readonly SourceRow[]
  readonly targets: readonly TargetRow[]
  /** The pairs of the same name. */
  readonly sameNames: readonly Field[]
}

/**
 * Joins the job's own fields with a worker's last answer. The lines come from the job, so an edit shows at once; types
 * and warnings catch up with the next answer.
 */
export function buildFieldModel(
  mapping: TableMapping,
  own: readonly Field[] | undefined,
  names: NameRules,
  shardColumn?: string,
): FieldModel {
  const findSource = nameFinder(mapping.source.columns)
  const findTarget = nameFinder(mapping.target.columns)
  const targetColumn = (name: string): ColumnSchema | undefined => findTarget(name) ?? findTarget(fitName(name, names))
  const present = {
    ...mapping.target,
    columns: mapping.target.columns.filter(({ name }) => !mapping.added?.includes(name)),
  }
  const shard = shardColumn && (targetColumn(shardColumn)?.name ?? shardColumn)
  const existing = new Set(mapping.exists ? present.columns.map(({ name }) => name) : [])
  const isGained = (name: string): boolean => !own && mapping.exists && !existing.has(name)
  const fields: readonly Field[] =
    own?.map((field) => ({
      ...field,
      source: field.source && (findSource(field.source)?.name ?? field.source),
      target: (mapping.exists && targetColumn(field.target)?.name) || field.target,
    })) ??
    mapping.fields
      .filter(({ target, partition }) => target !== shard && !partition)
      .map(({ source, target }) => ({ source, target }))

  const partitions = new Map(mapping.fields.filter(({ partition }) => partition).map((field) => [field.target, field]))
  const cursor = mapping.fields.find(({ target }) => target === mapping.cursorField)?.source
  const used = new Set([...fields, ...partitions.values()].flatMap(({ source }) => source ?? []))
  const sources = [...new Set([...mapping.source.columns.map(({ name }) => name), ...used])].map((name) => ({
    name,
    column: findSource(name),
    isKey: mapping.source.primaryKey.includes(name),
    mapped: used.has(name),
    isCursor: name === cursor,
  }))

  const byTarget = new Map(fields.map((field) => [field.target, field]))
  const answered = new Map(mapping.fields.map((field) => [field.target, field]))

  // A field that is spelt otherwise may have taken a partition's place since the last answer.
  const filled = new Set(fields.map(({ target }) => targetColumn(target)?.name))
  const unfilled = [...partitions.keys()].filter((name) => !filled.has(name))
  const targets = [...new Set([...existing, ...byTarget.keys(), ...(shard ? [shard] : []), ...unfilled])].map(
    (name) => {
      const column = targetColumn(name)
      const field = byTarget.get(name)
      const answer = column && answered.get(column.name)
      const partition = field ? undefined : partitions.get(name)
      return {
        name,
        column,
        isKey: column !== undefined && mapping.keys.includes(column.name),
        field,
        warnings: answer && (partition ?? (field && answer.source === field.source)) ? answer.warnings : [],
        missing: mapping.exists && !column,
        gained: isGained(name),
        isCursor: column !== undefined && column.name === mapping.cursorField,
        isShard: name === shard,
        isPartitionKey: column !== undefined && (mapping.target.partitionKeys?.includes(column.name) ?? false),
        partition,
      }
    },
  )
  const sameNames = sameNameFields(mapping.source, mapping.exists ? present : undefined).filter(
    ({ target }) => !partitions.has(targetColumn(target)?.name ?? target),
  )
  return { fields: fields.filter(({ target }) => !isGained(target)), sources, targets, sameNames }
}

export function withField(fields: readonly Field[], field: Field, oldTarget = field.target): Field[] {
  return replaced(fields, ({ target }) => target === oldTarget, field)
}

/** Feeds a target from a source field, in place of whatever fed it. */
export function withLink(fields: readonly Field[], source: string, target: string): Field[] {
  return withField(fields, { ...fields.find((field) => field.target === target), target, source, constant: undefined })
}

/** Moves the cursor's pair to another target. It goes first, since the first pair from a cursor is the one that counts. */
export function withCursorTarget(fields: readonly Field[], cursor: string, target: string): Field[] {
  const old = fields.find(({ source }) => source === cursor)
  return [
    { source: cursor, target, round: old?.round },
    ...fields.filter((field) => field !== old && field.target !== target),
  ]
}

/** Adds the pairs of the same name whose two ends are free, so that work done by hand stays. */
export function withSameNames({ fields, sameNames }: FieldModel): Field[] {
  const sources = new Set(fields.map((field) => field.source))
  const targets = new Set(fields.map((field) => field.target))
  return [...fields, ...sameNames.filter((pair) => !sources.has(pair.source) && !targets.has(pair.target))]
}

export function freeTargetName(fields: readonly Field[], name: string): string {
  return freeName(
    name,
    fields.map(({ target }) => target),
  )
}
