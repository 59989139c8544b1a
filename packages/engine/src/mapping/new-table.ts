// The design of a target that does not exist yet.
import { hasCode, say, type ColumnSchema, type Field, type TableDesign, type TableSchema } from '@penstock/core'
import { mappedKey, withShard } from './keys.ts'
import { partitionKeysOf } from './partitions.ts'
import { type Draft, valuesOf, mappedSeries } from './draft.ts'

/** Short enough for any key. */
const SHARD_COLUMN = { type: { kind: 'text', length: 255 }, nativeType: 'varchar(255)', nullable: false } as const
const CONSTANT_COLUMN = { type: { kind: 'text' }, nativeType: 'text', nullable: true } as const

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

export async function design(draft: Draft, cursorField: string | undefined): Promise<TableDesign> {
  const { unit, source, fields, findings } = draft
  const { sink, node } = unit.into
  if (node.create === 'never' && !sink.messenger) {
    findings.problem(
      say(
        `"${unit.targetName}" does not exist, and this job may not create it.`,
        `“${unit.targetName}”不存在，且此作业设置为不自动建表。`,
      ),
      say('Create the table, or let the job create missing ones.', '请先创建该表，或允许作业自动建表。'),
    )
  }
  if (!sink.messenger && (source.columns.some(({ hasDefault }) => hasDefault) || source.foreignKeys.length > 0)) {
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
