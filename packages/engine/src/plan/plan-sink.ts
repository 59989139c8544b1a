// Pairs each table that reaches a sink with its target.
import { fitName, sameNameFields, tableOptions, wantedTableName, type SinkNode, type SinkTable } from '@penstock/core'
import type { Endpoints, SinkEnd } from './endpoints.ts'
import { byName, nameFinder, plainNameOf, type SourcePart } from './sources.ts'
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

/** A unit for each part. The target's tables are listed while the parts are being found. */
export async function planSink(
  endpoints: Endpoints,
  node: SinkNode,
  found: Promise<readonly SourcePart[]>,
): Promise<Unit[]> {
  const listing = endpoints.sink(node).then(async (into) => ({
    into,
    listed: await into.catalog.listTables({ side: 'sink', optionsOf: () => node.options ?? {} }),
  }))
  const [parts, { into, listed }] = await Promise.all([found, listing])
  const settingsOf = new Map(into.node.tables.map((table) => [table.source, table]))
  const wanted = parts.map((part) => {
    const name = plainNameOf(part)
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
