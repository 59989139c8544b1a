// What can still be said of columns and tables after a step.
import { hash } from 'node:crypto'
import { typeText, type ColumnSchema, type LogicalType, type TableSchema } from '@penstock/core'
import type { Origin, Path, Step } from './step.ts'

const digest = (...parts: readonly unknown[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 16)

/** It survives renames, so renaming a column does not change what is made of it. */
export function recipeOf({ recipe, name }: ColumnSchema): string {
  return recipe ?? digest('column', name)
}

/** Settings by their paths, which are given as the keys: `columns.0.expression`. */
export type Settings = Readonly<Record<string, unknown>>

/** Of a column that these settings make from these columns. A filled setting counts as it was written, and varies. */
export function originOf(
  { node, filled }: Pick<Step, 'node' | 'filled'>,
  settings: Settings,
  from: readonly ColumnSchema[],
): Origin {
  const written = Object.entries(settings).map(([path, value]) => filled.get(path) ?? value)
  const followsInput = Object.keys(settings).some((path) => filled.has(path)) || from.some((column) => column.varies)
  const varies = from.some((column) => column.varies === true) || (followsInput && 'by-input')
  return { recipe: digest(node.transform, written, from.map(recipeOf)), ...(varies && { varies }) }
}

/** The settings of an item in a list, for `originOf`. */
export function settingsAt(path: Path, values: Settings): Settings {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [[...path, name].join('.'), value]))
}

/** A column whose type the step chose. */
export function madeColumn(name: string, type: LogicalType, nullable: boolean, origin: Origin): ColumnSchema {
  return { name, type, nativeType: typeText(type), madeType: true, nullable, ...origin }
}

export function renamed(column: ColumnSchema, name: string): ColumnSchema {
  return name === column.name ? column : { ...column, name, recipe: recipeOf(column) }
}

/** A column of `from` in a table that has the `connector` of `into`, which may spell types another way. */
export function adopted(column: ColumnSchema, from: TableSchema, into: TableSchema): ColumnSchema {
  if (from.connector === into.connector) return column
  const { collation: _, customType: __, ...rest } = column
  return { ...rest, nativeType: typeText(column.type), madeType: true }
}

/** A table named after `first`, of which nothing is known but its columns. */
export function plainTable(first: TableSchema, columns: readonly ColumnSchema[]): TableSchema {
  const { name, plainName, connector } = first
  const keys = { primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] }
  return { name, ...(plainName && { plainName }), kind: 'query', connector, columns, ...keys }
}

/** By old name, the new name of each column that is carried. One that keeps its name is preferred to its copies. */
export function successors(carried: ReadonlyMap<string, string>): Map<string, string> {
  const after = new Map<string, string>()
  for (const [name, before] of carried) if (name === before || !after.has(before)) after.set(before, name)
  return after
}

/** The keys of `before`, for a table that has none of its rows twice. `after` gives the new names of columns that stay distinct. */
export function keptKeys(
  before: TableSchema,
  after: ReadonlyMap<string, string>,
): Pick<TableSchema, 'primaryKey' | 'uniqueKeys'> {
  const kept = (key: readonly string[]): string[] =>
    key.every((name) => after.has(name)) ? key.map((name) => after.get(name)!) : []
  return {
    primaryKey: kept(before.primaryKey),
    uniqueKeys: before.uniqueKeys.map(kept).filter((key) => key.length > 0),
  }
}

/** A table each of whose rows comes from one row of `before`, no two from the same. */
export function followingTable(
  before: TableSchema,
  columns: readonly ColumnSchema[],
  carried: ReadonlyMap<string, string>,
): TableSchema {
  const { kind, comment, estimatedRows, files, series, details } = before
  const after = successors(carried)
  const keepsSeries = series && [series.time, ...series.device].every((name) => after.has(name))
  // They speak of columns by name.
  const keepsDetails = before.columns.every(({ name }) => after.get(name) === name)
  return {
    ...plainTable(before, columns),
    ...keptKeys(before, after),
    kind,
    comment,
    estimatedRows,
    files,
    indexed: [...carried].filter(([, from]) => before.indexed.includes(from)).map(([name]) => name),
    series: keepsSeries
      ? { time: after.get(series.time)!, device: series.device.map((name) => after.get(name)!) }
      : undefined,
    details: keepsDetails ? details : undefined,
  }
}
