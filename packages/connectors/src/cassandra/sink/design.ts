// The nearest lossless table, and the statements that make it.
import { fitName, listNames, nameTag, PenstockError, say } from '@penstock/core'
import type { ColumnSchema, Localized, LogicalType, Problem, TableDesign, TableSchema } from '@penstock/core'
import { nameList, qualified, quoteName, quoteText } from '../cql.ts'
import { detailsOf, keyOf, requiredColumns, tableCql, type Details } from '../details.ts'
import { cassandraManifest } from '../manifest.ts'
import { columnOf, isMultiCell, logicalType, parseType, scalar, typeCql, typeOf, typesIn, typeText } from '../types.ts'
import type { CqlType, UserTypes } from '../types.ts'
import { layoutFor } from './keys.ts'
import type { LoadOptions } from './options.ts'

const INTEGERS = { 8: 'tinyint', 16: 'smallint', 32: 'int', 64: 'bigint', 128: 'varint' } as const
const PLAIN = {
  boolean: 'boolean',
  decimal: 'decimal',
  numeric: 'decimal',
  binary: 'blob',
  date: 'date',
  time: 'time',
  uuid: 'uuid',
} as const

const NO_KEY: Problem = {
  code: 'invalid',
  message: say('A Cassandra table needs a key, and the source has none.', 'Cassandra 表必须有主键，而源表没有。'),
  remedy: say(
    'Choose a partition key (partitionKey) and a clustering key (clusteringKey) that together identify a row.',
    '请指定分区键（partitionKey）和聚簇键（clusteringKey），使其能唯一标识一行。',
  ),
}

/** Collections are frozen, since one that is not cannot tell empty from NULL. `name` is for a user type. */
function nearest(type: LogicalType, name: string, cutsTimes: boolean): CqlType {
  const within = (inner: LogicalType, suffix = ''): CqlType => nearest(inner, name + suffix, cutsTimes)
  if (type.kind === 'int') return scalar(INTEGERS[(type.unsigned ? type.bits * 2 : type.bits) as keyof typeof INTEGERS])
  if (type.kind === 'float') return scalar(type.bits === 32 ? 'float' : 'double')
  if (type.kind === 'timestamp' || type.kind === 'instant')
    return scalar(type.precision <= 3 || cutsTimes ? 'timestamp' : 'text')
  if (type.kind === 'array') return { kind: 'list', parts: [within(type.element)], frozen: true }
  if (type.kind === 'map') return { kind: 'map', parts: [within(type.key, '_key'), within(type.value)], frozen: true }
  if (type.kind !== 'struct') return scalar(PLAIN[type.kind as keyof typeof PLAIN] ?? 'text')
  const fieldNames = type.fields.map((field) => field.name)
  const parts = type.fields.map((field) => within(field.type, `_${field.name}`))
  if (fieldNames.every((field, i) => field === `field${i + 1}`))
    return parts.length > 0 ? { kind: 'tuple', parts, frozen: true } : scalar('text')
  return { kind: 'udt', name: fitName(name, cassandraManifest.names), fieldNames, parts, frozen: true }
}

/** A user type whose name the keyspace, or this design, has for another gets a tagged one. */
function withFreeNames(given: CqlType, taken: Map<string, string>): CqlType {
  const type = { ...given, parts: given.parts.map((part) => withFreeNames(part, taken)) }
  if (type.kind !== 'udt') return type
  const shape = shapeOf(type)
  const name = (taken.get(type.name!) ?? shape) === shape ? type.name! : `${type.name}_${nameTag(shape)}`
  taken.set(name, shape)
  return { ...type, name }
}

const shapeOf = (type: CqlType): string => typeText({ ...type, name: 'type', frozen: false })

function overridden(column: string, text: string, known: UserTypes): CqlType {
  const type = parseType(text, known)
  if (type && !typesIn(type).some(({ kind }) => kind === 'counter' || kind === 'custom')) return type
  throw new PenstockError(
    'invalid',
    say(`Column "${column}" cannot be ${text} in Cassandra.`, `字段“${column}”在 Cassandra 中不能是 ${text} 类型。`),
    say(
      'Use a CQL type other than counter, such as text, bigint, set<int> or one of the keyspace’s own.',
      '请使用 counter 以外的 CQL 类型，例如 text、bigint、set<int> 或键空间中的自定义类型。',
    ),
  )
}

/** A Cassandra column's own type, where its values still have it. */
function sameType({ nativeType, type, madeType }: ColumnSchema): CqlType | undefined {
  const own = madeType || nativeType === 'counter' ? undefined : parseType(nativeType)
  return own && JSON.stringify(logicalType(own)) === JSON.stringify(type) ? own : undefined
}

export function createTypesCql(keyspace: string, columns: readonly ColumnSchema[]): string[] {
  const types = columns.flatMap((column) => typesIn(typeOf(column))).filter(({ kind }) => kind === 'udt')
  const statements = types.map(({ name, fieldNames, parts }) => {
    const fields = parts.map((part, i) => `${quoteName(fieldNames![i]!)} ${typeCql(part)}`)
    return `CREATE TYPE IF NOT EXISTS ${qualified(keyspace, name!)} (${fields.join(', ')})`
  })
  return [...new Set(statements)]
}

export function createCql(table: TableSchema): string[] {
  const { keyspace, partitionKey, clusteringKey, descending, statics } = detailsOf(table)
  const lines = [
    ...table.columns.map(
      (column) =>
        `${quoteName(column.name)} ${typeCql(typeOf(column))}${statics.includes(column.name) ? ' STATIC' : ''}`,
    ),
    `PRIMARY KEY (${[`(${nameList(partitionKey)})`, ...clusteringKey.map(quoteName)].join(', ')})`,
  ]
  const order = clusteringKey.map((name) => `${quoteName(name)} ${descending.includes(name) ? 'DESC' : 'ASC'}`)
  const settings = [
    ...(descending.length > 0 ? [`CLUSTERING ORDER BY (${order.join(', ')})`] : []),
    ...(table.comment ? [`comment = ${quoteText(table.comment)}`] : []),
  ]
  const tail = settings.length > 0 ? ` WITH ${settings.join(' AND ')}` : ''
  return [
    ...createTypesCql(keyspace, table.columns),
    `CREATE TABLE ${tableCql(table)} (\n  ${lines.join(',\n  ')}\n)${tail}`,
  ]
}

function noticesOf(
  wanted: TableSchema,
  { columns, primaryKey }: TableSchema,
  overrides: ReadonlyMap<string, string>,
): Localized[] {
  const isTime = ({ type }: ColumnSchema): boolean => type.kind === 'instant' || type.kind === 'timestamp'
  const asText = wanted.columns.filter(
    (column, i) => isTime(column) && !isTime(columns[i]!) && !overrides.has(column.name),
  )
  const [times, key] = [listNames(asText.map(({ name }) => name)), listNames(primaryKey)]
  const notices = [
    times !== '' &&
      say(
        `Cassandra’s timestamp holds milliseconds, so text keeps every digit of ${times}. Set fineTimes to timestamp to change that.`,
        `Cassandra 的 timestamp 只精确到毫秒，因此 ${times} 使用 text 以保留全部位数。可将 fineTimes 设为 timestamp。`,
      ),
    wanted.indexed.length > 0 &&
      wanted.primaryKey.length === 0 &&
      key !== '' &&
      !primaryKey.includes(wanted.indexed[0]!) &&
      say(
        `Cassandra keeps one row for each (${key}), so an updated row replaces its earlier version. To keep both, add the cursor to clusteringKey.`,
        `Cassandra 对每个（${key}）只保留一行，更新后的行会替换旧版本。如需保留历史，请将增量字段加入聚簇键。`,
      ),
    wanted.uniqueKeys.some((unique) => unique.join() !== primaryKey.join()) &&
      say('Cassandra has no unique keys but the primary one.', 'Cassandra 除主键外不支持唯一键。'),
  ]
  return notices.filter((notice) => notice !== false)
}

export function designTable(
  keyspace: string,
  known: UserTypes,
  wanted: TableSchema,
  overrides: ReadonlyMap<string, string>,
  options: LoadOptions,
): TableDesign {
  const layout = layoutFor(wanted, options)
  const [key, required] = [keyOf(layout), requiredColumns(layout)]
  const taken = new Map([...known.keys()].map((name) => [name, shapeOf(parseType(quoteName(name), known)!)]))
  const columns = wanted.columns.map((column) => {
    const { name } = column
    const given = overrides.get(name)
    // A cursor must keep its order, which text does not promise.
    const cutsTimes = options.fineTimes === 'timestamp' || wanted.indexed.includes(name)
    const type =
      given === undefined
        ? ((wanted.connector === 'cassandra' ? sameType(column) : undefined) ??
          nearest(column.type, `${wanted.name}_${name}`, cutsTimes))
        : overridden(name, given, known)
    const fitted = key.includes(name) && isMultiCell(type) ? { ...type, frozen: true } : type
    return columnOf(name, withFreeNames(fitted, taken), !required.includes(name))
  })
  const details: Details = { ...layout, keyspace, allowFiltering: false, level: options.readLevel }
  const schema: TableSchema = {
    name: wanted.name,
    kind: 'table',
    connector: 'cassandra',
    comment: wanted.comment,
    columns,
    primaryKey: key,
    uniqueKeys: [],
    foreignKeys: [],
    indexed: layout.clusteringKey.slice(0, 1),
    details,
    ...(layout.partitionKey.length === 0 && { unwritable: NO_KEY }),
  }
  return {
    schema,
    ddl: schema.unwritable ? '' : createCql(schema).join(';\n'),
    notices: noticesOf(wanted, schema, overrides),
  }
}
