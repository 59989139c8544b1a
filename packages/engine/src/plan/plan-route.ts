// Pairs each of a source's tables with its target.
import {
  findByName,
  fitName,
  PenstockError,
  sameNameFields,
  say,
  tableOptions,
  wantedTableName,
  type Route,
  type SinkTable,
} from '@penstock/core'
import type { Endpoints, SinkEnd } from './endpoints.ts'
import { byName, nameFinder, sourceParts, type SourcePart } from './sources.ts'
import { type Unit, shortHash, schemaOf, pathOf, targetOf } from './units.ts'

function termsOf(
  { node, sink }: SinkEnd,
  part: SourcePart,
  table: string,
  settings: SinkTable | undefined,
): Pick<Unit, 'options' | 'intake'> {
  const [options, source] = [tableOptions(node.options, settings?.options), schemaOf(part)]
  if (!source || !sink.intakeFor) return { options }
  const fields = settings?.fields ?? sameNameFields(source)
  const intake = sink.intakeFor({ table, source, fields, shard: part.shard, options })
  return { options: intake.options, intake }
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

/** The units of one route, or only that of the source table `only`. */
export async function planRoute(
  endpoints: Endpoints,
  route: Route,
  only?: string,
  mayBeEmpty = false,
): Promise<Unit[]> {
  const into = await endpoints.sink(route.sink)
  const [parts, listed] = await Promise.all([
    sourceParts(endpoints, route.source, only),
    into.catalog.listTables({ side: 'sink', optionsOf: () => into.node.options ?? {} }),
  ])
  if (parts.length === 0 && !mayBeEmpty) {
    const { address } = await endpoints.source(route.source, route.source)
    throw nothingToRead(address, endpoints.manifestOf(route.source.connection)?.levels.includes('folder') === true)
  }
  const { splitColumn } = route.source
  const schemas = parts.flatMap((part) => schemaOf(part) ?? [])
  if (
    splitColumn &&
    only === undefined &&
    schemas.length > 0 &&
    !schemas.some(({ columns }) => findByName(columns, splitColumn))
  ) {
    throw new PenstockError(
      'not-found',
      say(`No table has the split column "${splitColumn}".`, `没有表包含切分字段“${splitColumn}”。`),
      say('Check its name.', '请检查字段名。'),
    )
  }
  const settingsOf = new Map(into.node.tables.map((table) => [table.source, table]))
  const wanted = parts.map((part) => {
    const name = part.shard ? part.name : (schemaOf(part)?.plainName ?? schemaOf(part)?.name ?? part.name)
    const chosen = wantedTableName(name, into.node.naming, settingsOf.get(part.name)?.name)
    return into.soleTable ?? fitName(chosen, into.sink.tableNames ?? into.manifest.names)
  })
  const find = nameFinder(listed, wanted)
  const targetNames = wanted.map((name) => into.soleTable ?? find(name) ?? name)
  const terms = parts.map((part, i) => termsOf(into, part, targetNames[i]!, settingsOf.get(part.name)))
  const options = new Map(terms.map((own, i) => [targetNames[i]!, own.options]))
  const existing = byName(
    await into.catalog.describeTables([...options.keys()], {
      side: 'sink',
      optionsOf: (name) => options.get(name) ?? {},
    }),
  )
  const siblings = Map.groupBy(
    parts.filter((part) => part.shard && schemaOf(part)),
    ({ name }) => name,
  )
  return parts.map((part, i) => {
    const { from, table, name } = part
    const targetName = targetNames[i]!
    const partitions = settingsOf.get(name)?.partitions ?? into.node.partitions ?? []
    const cursor = table.cursor ?? from.node.cursor
    const [sibling] = siblings.get(name) ?? []
    return {
      ...part,
      ...targetOf(into, existing.get(targetName)),
      key: shortHash(
        from.address,
        table.name,
        table.query,
        table.filter,
        cursor,
        part.shard,
        into.address,
        wanted[i],
        into.node.mode,
        ...pathOf(part),
        ...partitions.flatMap(({ value }) => value ?? []),
      ),
      into,
      settings: settingsOf.get(name) ?? {},
      cursor,
      partitions,
      ...terms[i]!,
      targetName,
      sibling: sibling && schemaOf(sibling),
    }
  })
}
