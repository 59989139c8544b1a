// The key of a table that is created.
import { findByName, listNames, say, type Intake, type Offer, type Problem, type TableSchema } from '@penstock/core'
import { detailsOf, keyOf, type Layout } from '../details.ts'
import { cassandraManifest } from '../manifest.ts'
import { sinkOptionsOf, type Inherited, type LoadOptions } from './options.ts'

function plainLayout(key: readonly string[], shardColumn?: string): Layout {
  // A shard's name alone would put all its rows in one partition.
  const width = key[0] === shardColumn ? 2 : 1
  return { partitionKey: key.slice(0, width), clusteringKey: key.slice(width), descending: [], statics: [] }
}

function sourceLayout({ source, fields, shard }: Offer): Layout | undefined {
  const isOurs = source.connector === 'cassandra' && source.details !== undefined
  const own = isOurs ? detailsOf(source) : plainLayout(source.primaryKey)
  const mapped = (names: readonly string[]): string[] =>
    names.flatMap(
      (name) => fields.find((field) => findByName(source.columns, field.source ?? '')?.name === name)?.target ?? [],
    )
  const key = keyOf(own)
  if (key.length === 0 || mapped(key).length < key.length) return undefined
  return {
    partitionKey: [...(shard ? [shard.column] : []), ...mapped(own.partitionKey)],
    clusteringKey: mapped(own.clusteringKey),
    descending: mapped(own.descending),
    statics: mapped(own.statics),
  }
}

/** From the options alone; undefined if they choose no key. Names that are not among `columns` stay as they were given. */
function chosenLayout(options: LoadOptions, columns: readonly { readonly name: string }[]): Layout | undefined {
  const { partitionKey: partition = [], clusteringKey: clustering = [], inherited } = options
  if (partition.length === 0 && clustering.length === 0) return undefined
  const exact = (name: string): string => findByName(columns, name)?.name ?? name
  const ordered = clustering.map((text) => {
    const [, name = text, order = ''] = findByName(columns, text) ? [] : (/^(.+?)\s+(asc|desc)$/is.exec(text) ?? [])
    return { name: exact(name), isDescending: order.toLowerCase() === 'desc' }
  })
  const given = ordered.map(({ name }) => name)
  const { layout, shardColumn } = inherited
  const chosen = partition.length > 0 ? partition.map(exact) : (layout?.partitionKey ?? [])
  const partitionKey = shardColumn && ![...chosen, ...given].includes(shardColumn) ? [shardColumn, ...chosen] : chosen
  // The rest of the source's key keeps its rows apart. An empty list says that there is to be none.
  const rest = layout && !options.clusteringKey ? keyOf(layout).filter((name) => !partitionKey.includes(name)) : []
  const descending = ordered.filter(({ isDescending }) => isDescending).map(({ name }) => name)
  return { partitionKey, clusteringKey: [...given, ...rest], descending, statics: [] }
}

function keyProblems(key: readonly string[], columns: readonly { readonly name: string }[]): Problem[] {
  const faulty = listNames(key.filter((name, i) => key.indexOf(name) < i || !findByName(columns, name)))
  if (faulty === '') return []
  const message = say(
    `The chosen key names ${faulty} twice, or it is not among the mapped fields.`,
    `所选主键中的 ${faulty} 重复出现，或不在已映射的字段中。`,
  )
  const remedy = say(
    'Correct partitionKey and clusteringKey.',
    '请修改分区键（partitionKey）和聚簇键（clusteringKey）。',
  )
  return [{ code: 'invalid', message, remedy }]
}

export function intakeOf(offer: Offer): Intake {
  const inherited: Inherited = { layout: sourceLayout(offer), shardColumn: offer.shard?.column }
  const options = { ...offer.options, inherited }
  const names = [...offer.fields.map(({ target }) => target), ...(offer.shard ? [offer.shard.column] : [])]
  const columns = names.map((name) => ({ name }))
  const chosen = chosenLayout(sinkOptionsOf(options), columns)
  // A source with static columns declares no primary key, since its clustering columns may be NULL.
  const layout = chosen ?? (inherited.layout?.statics.length ? inherited.layout : undefined)
  const keys = layout ? keyOf(layout) : []
  const columnNames = cassandraManifest.columnNames!
  return { options, columnNames, takes: () => true, keys, shares: [], problems: keyProblems(keys, columns) }
}

/** The options' choice, else the source's own layout, unless the job has chosen other keys. */
export function layoutFor({ columns, primaryKey }: TableSchema, options: LoadOptions): Layout {
  const { layout, shardColumn } = options.inherited
  const isKept = layout && (primaryKey.length === 0 || primaryKey.join() === keyOf(layout).join())
  return chosenLayout(options, columns) ?? (isKept ? layout : plainLayout(primaryKey, shardColumn))
}
