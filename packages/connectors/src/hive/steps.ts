// What a commit has Hive do, around the moving of its files. A later run may repeat any of it.
import { PenstockError, say, type TableSchema } from '@penstock/core'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import type { Confirm, PartitionValues } from '../file-tables/host.ts'
import { unlessMissing } from './catalog.ts'
import { createTable, dropKeepingFiles } from './ddl.ts'
import { describe, trustsStatistics, type Description } from './description.ts'
import { partitionClause, settingsToAdd, settingsToName } from './partition-spec.ts'
import { byValues, idOf, listPartitions } from './partitions.ts'
import type { HiveServer } from './server.ts'
import { locationOf } from './stores.ts'
import { detailsOf, keysOf } from './table.ts'
import { literal, tableName } from './text.ts'

export interface WrittenPartition {
  readonly values: PartitionValues
  /** In full, or from the table's. */
  readonly location: string
  /** It has to be registered. */
  readonly isNew?: boolean
}

/** It holds no SQL, since whoever may write to the table's folder could put some there. */
export interface Steps {
  readonly database: string
  readonly target: TableSchema
  readonly creates?: 'new' | 'in-place'
  /** The partitions whose statistics the files will make wrong, as Hive spells them. No values is the table itself. */
  readonly outdated: readonly PartitionValues[]
  readonly dropped: readonly PartitionValues[]
  readonly written: readonly WrittenPartition[]
}

/** A thousand in one statement are too many for the metastore. */
const PARTITIONS_AT_ONCE = 100

function batchesOf<Item>(items: readonly Item[]): Item[][] {
  const count = Math.ceil(items.length / PARTITIONS_AT_ONCE)
  return Array.from({ length: count }, (_, i) => items.slice(i * PARTITIONS_AT_ONCE, (i + 1) * PARTITIONS_AT_ONCE))
}

/** Given its location, Hive does not take a new partition for an empty one when it counts rows. */
export function addPartitions(name: string, keys: readonly string[], partitions: readonly WrittenPartition[]): string {
  const clauses = partitions.map(
    ({ values, location }) => `${partitionClause(keys, values)} LOCATION ${literal(location)}`,
  )
  return `ALTER TABLE ${name} ADD IF NOT EXISTS ${clauses.join(' ')}`
}

export class StepRunner {
  /** Whether it may have taken away something that was there. */
  hasDropped = false
  private readonly server: HiveServer
  private readonly steps: Steps
  private readonly confirm: Confirm
  private readonly name: string
  private readonly keys: readonly string[]

  constructor(server: HiveServer, steps: Steps, confirm: Confirm) {
    this.server = server
    this.steps = steps
    this.confirm = confirm
    this.name = tableName(steps.database, steps.target.name)
    this.keys = steps.target.partitionKeys ?? []
  }

  async beforeMoves(): Promise<void> {
    const { creates, outdated, dropped, written } = this.steps
    if (creates) await this.create()
    await mapConcurrently(outdated, (values) => this.distrustStatistics(values).catch(unlessMissing))
    if (dropped.length > 0) await this.drop().catch(unlessMissing)
    // A metastore whose own database is Latin-1 refuses these, and until a file has moved the commit can be called off.
    await this.add(written.filter(({ values }) => /\P{ASCII}/u.test(values.join()))).catch(unlessMissing)
  }

  /** New partitions appear last, and so whole. A table that has since been dropped needs nothing. */
  async afterMoves(isResumed: boolean): Promise<void> {
    await this.register(isResumed).catch(async (error: unknown) => {
      unlessMissing(error)
      if (await describe(this.server, this.name).catch(unlessMissing)) throw error
    })
  }

  /** After a crash, Hive may have gathered statistics again while only some of the files were there. */
  private async register(isResumed: boolean): Promise<void> {
    const { target } = this.steps
    if (this.keys.length === 0 && isResumed) return this.checkStatistics([])
    const written = this.steps.written.filter(({ isNew }) => isNew || isResumed)
    const listed = written.length > 0 ? await listPartitions(this.server, this.name, keysOf(target)) : []
    const registered = byValues(listed)
    await this.add(written.filter(({ values }) => !registered.has(idOf(values))))

    const older = written.flatMap(({ values }) => registered.get(idOf(values)) ?? [])
    await mapConcurrently(older, ({ spelled }) => this.checkStatistics(spelled))
  }

  private async create(): Promise<void> {
    const { target, creates } = this.steps
    const found = await describe(this.server, this.name).catch(unlessMissing)
    if (found && creates === 'new' && !this.isAsDesigned(found)) {
      throw new PenstockError(
        'query',
        say(
          `Something else has created "${target.name}" during this load.`,
          `本次写入期间，“${target.name}”已被其他程序创建。`,
        ),
        say('Run the job again.', '请重新运行作业。'),
      )
    }
    if (found && creates === 'in-place') {
      for (const statement of dropKeepingFiles(this.name))
        await this.confirm().then(() => this.server.execute(statement))
      this.hasDropped = true
    }
    if (!found || creates === 'in-place')
      await this.confirm().then(() => this.server.execute(createTable(this.name, target)))
    if (this.keys.length === 0) await this.checkStatistics([])
  }

  private async drop(): Promise<void> {
    const { target, dropped } = this.steps
    for (const batch of batchesOf(dropped)) {
      const clauses = batch.map((values) => partitionClause(this.keys, values))
      await this.confirm()
      await this.server.execute(`ALTER TABLE ${this.name} DROP IF EXISTS ${clauses.join(', ')}`)
      this.hasDropped = true
    }
    // Hive cannot drop one such as month=05, which then stays, empty.
    const ids = new Set(dropped.map(idOf))
    const left = (await listPartitions(this.server, this.name, keysOf(target))).filter(({ spelled }) =>
      ids.has(idOf(spelled)),
    )
    await mapConcurrently(left, ({ spelled }) => this.checkStatistics(spelled))
  }

  private isAsDesigned({ columns, keys, facts }: Description): boolean {
    const { target } = this.steps
    const shape = (list: readonly { name: string; nativeType: string }[], url = ''): string =>
      JSON.stringify([locationOf(url), list.map(({ name, nativeType }) => [name, nativeType.toLowerCase()])])
    return shape([...columns, ...keys], facts.get('Location')) === shape(target.columns, detailsOf(target)!.url)
  }

  private async add(partitions: readonly WrittenPartition[]): Promise<void> {
    for (const [settings, alike] of Map.groupBy(partitions, ({ values }) => settingsToAdd(values))) {
      for (const batch of batchesOf(alike)) {
        await this.confirm()
        await this.server.execute(addPartitions(this.name, this.keys, batch), settings)
      }
    }
  }

  private partOf(spelled: PartitionValues): string {
    return spelled.length > 0 ? `${this.name} ${partitionClause(this.keys, spelled)}` : this.name
  }

  private async checkStatistics(spelled: PartitionValues): Promise<void> {
    if (trustsStatistics(await describe(this.server, this.partOf(spelled), settingsToName(spelled))))
      await this.distrustStatistics(spelled)
  }

  /** ANALYZE would count the rows again, and leave Hive sure of each column's old bounds. */
  private distrustStatistics(spelled: PartitionValues): Promise<void> {
    return this.server.execute(
      `ALTER TABLE ${this.partOf(spelled)} UPDATE STATISTICS SET ('numRows'='-1')`,
      settingsToName(spelled),
    )
  }
}
