// Finds the tables that a source node means, in each of its shards.
import {
  findByName,
  fitsPattern,
  isBlankSource,
  listNames,
  NO_TABLES,
  PenstockError,
  repeatedNames,
  say,
  tableOptions,
  toProblem,
  type Problem,
  type SourceNode,
  type SourceTable,
  type TableSchema,
  type TableSummary,
} from '@penstock/core'
import type { Trace } from '../graph/counts.ts'
import type { Endpoints, SourceEnd } from './endpoints.ts'

export interface SourcePart {
  readonly from: SourceEnd
  /** The name that the job knows it by. All shards of a table share it. */
  readonly name: string
  /** With the name that it has in this shard. */
  readonly table: SourceTable
  /** Its description, or why there is none. */
  readonly source: TableSchema | Problem
  readonly shard?: { readonly column: string; readonly value: string }
  /** What a target is named after, where that is not up to `source`. */
  readonly plainName?: string
  /** Names that it had on the way, and that no table at its sink has now. */
  readonly formerNames?: readonly string[]
  /** Set once it is on its way to a sink. */
  readonly trace?: Trace
  /** Set where transforms make its rows, or other targets share them. `from` and `table` are then its first source's. */
  readonly stream?: {
    /** The source table that first inputs lead back to, and all that it is made from. */
    readonly origin: SourcePart
    readonly leaves: readonly SourcePart[]
    readonly isDerived: boolean
    /** A hash of the steps that decide which rows it has. */
    readonly rowRecipe?: string
    /** Called once it is no longer read. */
    release(): Promise<void>
  }
}

/** Finds exact names, then a name that differs only by case if just one does and no other wanted name is exactly it. */
export function nameFinder(
  tables: readonly TableSummary[],
  wanted: readonly string[],
): (name: string) => string | undefined {
  const alike = Map.groupBy(
    tables.map(({ name }) => name),
    (name) => name.toLowerCase(),
  )
  const claimed = new Set(wanted)
  return (name) => {
    const names = alike.get(name.toLowerCase()) ?? []
    if (names.includes(name)) return name
    return names.length === 1 && !claimed.has(names[0]!) ? names[0] : undefined
  }
}

export function plainNameOf({ name, plainName, shard, source }: SourcePart): string {
  return plainName ?? (shard || !('columns' in source) ? name : (source.plainName ?? source.name))
}

export function byName(tables: readonly TableSchema[]): Map<string, TableSchema> {
  return new Map(tables.map((table) => [table.name, table]))
}

export function readable(schema: TableSchema | undefined): TableSchema | Problem | undefined {
  return schema?.unreadable ?? schema
}

function missingTable(name: string, { address }: SourceEnd, tables: readonly TableSummary[]): Problem {
  const known = listNames(tables.map((table) => table.name))
  return {
    code: 'not-found',
    message: say(
      `There is no table "${name}" in ${address}, or this user may not see it.`,
      `${address} 中没有表“${name}”，或该用户无权查看。`,
    ),
    remedy: say(
      `Check the name and the user’s rights. Visible: ${known || 'none'}.`,
      `请检查表名和用户权限。可见的表：${known || '无'}。`,
    ),
  }
}

function tablesIn(
  node: SourceNode,
  listed: readonly TableSummary[],
): { name: string; table: SourceTable; exact: string }[] {
  const find = nameFinder(
    listed,
    node.tables.map(({ name }) => name),
  )
  const named = node.tables.flatMap((table) => {
    const { name, query, pattern } = table
    if (pattern === undefined) return [{ name, table, exact: query ? name : (find(name) ?? name) }]
    const matches = listed.filter((candidate) => candidate.kind === 'table' && fitsPattern(pattern, candidate.name))
    const names = matches.length > 0 ? matches.map((match) => match.name) : [pattern]
    return names.map((exact) => ({ name, table: { ...table, name: exact }, exact }))
  })
  const taken = new Set(named.map(({ exact }) => exact))
  const others = node.allTables ? listed.filter(({ name, kind }) => kind === 'table' && !taken.has(name)) : []
  return [...named, ...others.map(({ name }) => ({ name, table: { name }, exact: name }))]
}

async function partsIn(from: SourceEnd, only: string | undefined): Promise<SourcePart[]> {
  const { node, catalog } = from
  const listed = await catalog.listTables({ side: 'source', optionsOf: () => node.options ?? {} })
  let tables = tablesIn(node, listed)
  if (only !== undefined)
    tables = [tables.find(({ name }) => name === only) ?? { name: only, table: { name: only }, exact: only }]
  const options = new Map(tables.filter(({ table }) => !table.query).map(({ exact, table }) => [exact, table.options]))
  const described = byName(
    await catalog.describeTables([...options.keys()], {
      side: 'source',
      optionsOf: (name) => tableOptions(node.options, options.get(name)),
    }),
  )
  const parts: SourcePart[] = []
  for (const { name, table, exact } of tables) {
    const schema = table.query
      ? await catalog.describeQuery(name, table.query, tableOptions(node.options, table.options)).catch(toProblem)
      : readable(described.get(exact))
    parts.push({ from, name, table, source: schema ?? missingTable(exact, from, listed) })
  }
  return parts
}

function sameShardName(name: string): Problem {
  return {
    code: 'invalid',
    message: say(
      `Two shards are both called "${name}", so their rows could not be told apart.`,
      `有两个分片都叫“${name}”，无法区分它们的数据。`,
    ),
    remedy: say('Give each shard a name of its own.', '请为每个分片设置不同的名称。'),
  }
}

/** Every table of every shard, or only the first that goes by `only`. A shard that is down fails its own tables alone. */
export async function sourceParts(endpoints: Endpoints, node: SourceNode, only?: string): Promise<SourcePart[]> {
  const places = [{ ...node, name: node.shardName }, ...(only === undefined ? node.shards : [])]
  const ends = await Promise.all(places.map((place) => endpoints.source(node, place)))
  const labels = places.map((place, i) => place.name ?? ends[i]!.label)
  const results = await Promise.allSettled(ends.map((end) => partsIn(end, only)))
  const found = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
  const [first] = results
  if (first?.status === 'rejected' && results.every(({ status }) => status === 'rejected')) throw first.reason

  const repeated = repeatedNames(labels)
  const names = [...new Set(found.map(({ name }) => name))]
  return results.flatMap((result, i) => {
    const [from, label] = [ends[i]!, labels[i]!]
    const parts =
      result.status === 'fulfilled'
        ? result.value
        : names.map((name): SourcePart => ({ from, name, table: { name }, source: toProblem(result.reason) }))
    return parts.map((part) => {
      if (node.shards.length === 0 && part.table.pattern === undefined) return part
      const shard = { column: node.shardColumn, value: `${label}.${part.table.name}` }
      return { ...part, shard, source: repeated.includes(label) ? sameShardName(label) : part.source }
    })
  })
}

export function nothingToRead(address: string, isFiles: boolean): PenstockError {
  if (isFiles) {
    return new PenstockError(
      'not-found',
      say(`There are no data files at ${address}.`, `${address} 处没有数据文件。`),
      say(
        'Check the path. For files with an unusual ending, give their format.',
        '请检查路径；如果文件扩展名不常见，请指定文件格式。',
      ),
    )
  }
  return new PenstockError(
    'not-found',
    say(`There are no tables in ${address}, or this user may see none.`, `${address} 中没有表，或该用户无权查看。`),
    say('Check the database, the schema and the user’s rights.', '请检查库名称、模式和用户权限。'),
  )
}

/** All of a node's tables. It fails if there are none, or the node's settings fit none. */
export async function checkedParts(endpoints: Endpoints, node: SourceNode, mayBeEmpty: boolean): Promise<SourcePart[]> {
  const parts = await sourceParts(endpoints, node)
  if (parts.length === 0 && !mayBeEmpty) {
    const { address } = await endpoints.source(node, node)
    if (isBlankSource(node)) throw new PenstockError('invalid', NO_TABLES)
    throw nothingToRead(address, endpoints.manifestOf(node.connection)?.levels.includes('folder') === true)
  }
  const { splitColumn } = node
  const schemas = parts.flatMap(({ source }) => ('columns' in source ? [source] : []))
  if (splitColumn && schemas.length > 0 && !schemas.some(({ columns }) => findByName(columns, splitColumn))) {
    throw new PenstockError(
      'not-found',
      say(`No table has the split column "${splitColumn}".`, `没有表包含切分字段“${splitColumn}”。`),
      say('Check its name.', '请检查字段名。'),
    )
  }
  return parts
}
