import { PenstockError, say, type ColumnSchema, type TableSchema } from '@penstock/core'

export function unknownType(column: string, type: string, product: string): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `"${type}", given for column "${column}", is not a ${product} type.`,
      `字段“${column}”的类型“${type}”不是有效的 ${product} 类型。`,
    ),
    say('Give the type alone, such as varchar(100).', '请只填写类型，例如 varchar(100)。'),
  )
}

/** The wanted table with the target's own columns in place of the source's. */
export function designedSchema(connector: string, wanted: TableSchema, columns: readonly ColumnSchema[]): TableSchema {
  const { name, comment, primaryKey, uniqueKeys, indexed } = wanted
  return { name, kind: 'table', connector, comment, columns, primaryKey, uniqueKeys, foreignKeys: [], indexed }
}

/** The columns that need an index of their own, since no key starts with them. */
export function plainIndexes({ indexed, primaryKey, uniqueKeys }: TableSchema): string[] {
  return indexed.filter((name) => ![primaryKey, ...uniqueKeys].some(([first]) => first === name))
}

/** Staging for rows that are then merged elsewhere: only the loaded columns, with no constraint of their own. */
export function scratchColumns(target: TableSchema, names: readonly string[]): ColumnSchema[] {
  return target.columns
    .filter(({ name }) => names.includes(name))
    .map((column) => ({ ...column, nullable: true, comment: undefined }))
}

export function ddlText(statements: readonly string[]): string {
  return statements.map((statement) => `${statement};`).join('\n')
}
