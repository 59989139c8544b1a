// The partitions that are registered for a table, and where each lies.
import { hasCode, textsOf, type ColumnSchema, type TableSchema } from '@penstock/core'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import { valueOf } from '../file-tables/fit-column.ts'
import type { PartitionValues } from '../file-tables/host.ts'
import { DEFAULT_PARTITION, parsePartitionFolder } from '../file-tables/partition-names.ts'
import { storedColumns } from '../file-tables/table-file.ts'
import { describe, type Description } from './description.ts'
import { explainedPartitions, valuesText, type ExplainedPartition } from './explained.ts'
import { serdeOf, TEXT_PROPERTIES } from './layout.ts'
import { partitionClause, settingsToName } from './partition-spec.ts'
import { textRows } from './row-set.ts'
import type { HiveServer } from './server.ts'
import { detailsOf, keysOf } from './table.ts'

export interface Registered {
  /** Canonical text, so that `month=01` is the partition of the number 1. */
  readonly values: PartitionValues
  /** As Hive has them. */
  readonly spelled: readonly string[]
  /** Hive does not find `month=05` when it is asked for the number 5, so no row is written there. */
  readonly isMisspelled: boolean
}

export interface Place {
  readonly url: string
  /** A partition keeps the format and the columns that its table had when it was added. */
  readonly isLikeTable: boolean
}

const AS_PLAIN_FETCH = { 'hive.fetch.task.conversion': 'more', 'hive.strict.checks.no.partition.filter': 'false' }
/** A plan shows about this many in the time that it takes to ask about one. */
const EXPLAINED_PER_ASKED = 30

export const idOf = (values: PartitionValues): string => JSON.stringify(values)

function canonical(text: string | null, { type }: ColumnSchema): string | null {
  if (text === null || type.kind === 'text')
    return type.kind === 'text' && type.fixed ? (text?.replace(/ +$/, '') ?? null) : text
  const value = valueOf(text, type)
  return value ? textsOf(value)[0]! : text
}

export async function listPartitions(
  server: HiveServer,
  name: string,
  keys: readonly ColumnSchema[],
): Promise<Registered[]> {
  return (await server.query(`SHOW PARTITIONS ${name}`)).map(([path]) => {
    const texts = path!.split('/').map((folder) => parsePartitionFolder(folder)![1])
    const values = keys.map((key, i) => canonical(texts[i]!, key))
    const isMisspelled = keys.some(
      ({ type }, i) => (type.kind === 'int' || type.kind === 'date') && values[i] !== texts[i],
    )
    return { values, spelled: texts.map((text) => text ?? DEFAULT_PARTITION), isMisspelled }
  })
}

export function byValues(listed: readonly Registered[]): Map<string, Registered> {
  return new Map(listed.filter(({ isMisspelled }) => !isMisspelled).map((own) => [idOf(own.values), own]))
}

/** What a partition leaves unsaid, it takes from its table. */
function agree(own: ReadonlyMap<string, string>, table: ReadonlyMap<string, string>, keys: readonly string[]): boolean {
  return keys.every((key) => !own.has(key) || own.get(key) === table.get(key))
}

/** One table's. Places are remembered, so it must not outlive a change to the table. */
export class Partitions {
  private readonly server: HiveServer
  private readonly table: TableSchema
  private readonly name: string
  private readonly places = new Map<string, Place>()
  private byValues: ReadonlyMap<string, Registered> | undefined
  private firstListing: Promise<unknown> | undefined
  private described: Promise<Description> | undefined
  private explained: Promise<void> | undefined
  private asked = 0

  constructor(server: HiveServer, table: TableSchema) {
    this.server = server
    this.table = table
    this.name = server.table(table.name)
  }

  async list(): Promise<Registered[]> {
    const listed = await listPartitions(this.server, this.name, keysOf(this.table))
    this.byValues = byValues(listed)
    return listed
  }

  /** The one that takes rows with these values, in the last listing. */
  async find(values: PartitionValues): Promise<Registered | undefined> {
    if (!this.byValues) await (this.firstListing ??= this.list())
    return this.byValues!.get(idOf(values))
  }

  async locate<Partition extends Registered>(partitions: readonly Partition[]): Promise<(Partition & Place)[]> {
    const textOf = ({ spelled }: Registered): string => valuesText(this.table.partitionKeys!, spelled)
    this.asked += partitions.filter((partition) => !this.places.has(textOf(partition))).length
    if (this.asked > 1 + this.byValues!.size / EXPLAINED_PER_ASKED) await (this.explained ??= this.explain())
    return mapConcurrently(partitions, async (partition) => {
      const place = this.places.get(textOf(partition)) ?? (await this.placeOf(await this.describe(partition)))
      this.places.set(textOf(partition), place)
      return { ...partition, ...place }
    })
  }

  describe({ spelled }: Registered): Promise<Description> {
    return describe(
      this.server,
      `${this.name} ${partitionClause(this.table.partitionKeys!, spelled)}`,
      settingsToName(spelled),
    )
  }

  async placeOf(partition: Description): Promise<Place> {
    const [own, table] = [serdeOf(partition), serdeOf(await (this.described ??= describe(this.server, this.name)))]
    const columns = (list: readonly { name: string; nativeType: string }[]): string =>
      idOf(list.flatMap(({ name, nativeType }) => [name, nativeType]))
    const isLikeTable =
      String(own.classes) === String(table.classes) &&
      agree(own.properties, table.properties, this.format === 'text' ? TEXT_PROPERTIES : []) &&
      (this.format === 'orc' || columns(partition.columns) === columns(storedColumns(this.table)))
    return { url: partition.facts.get('Location')!, isLikeTable }
  }

  private get format(): string | undefined {
    return detailsOf(this.table)?.layout?.format
  }

  /** ORC is read with the table's columns, and the other formats with the partition's. */
  private explainedPlace({ own, table }: ExplainedPartition): Place | undefined {
    const url = own.get('location')
    if (url === undefined || (this.format !== 'orc' && !own.has('columns'))) return undefined
    const keys = [
      ['serialization.lib', 'file.inputformat'],
      this.format === 'orc' ? [] : ['columns', 'columns.types'],
      this.format === 'text' ? TEXT_PROPERTIES : [],
    ]
    return { url, isLikeTable: agree(own, table, keys.flat()) }
  }

  /** Whatever this does not find out is asked about one by one. */
  private async explain(): Promise<void> {
    const sql = `EXPLAIN EXTENDED SELECT * FROM ${this.name} LIMIT 1`
    const explaining = this.server.wishing(AS_PLAIN_FETCH, async (session, settings) => {
      const lines = async function* (): AsyncGenerator<string[]> {
        for await (const rows of session.read(sql, settings)) yield textRows(rows).map(([line]) => line ?? '')
      }
      for await (const partition of explainedPartitions(lines())) {
        const place = this.explainedPlace(partition)
        if (place) this.places.set(partition.values, place)
      }
    })
    await explaining.catch((error: unknown) => hasCode(error, 'denied', 'query', 'server') || Promise.reject(error))
  }
}
