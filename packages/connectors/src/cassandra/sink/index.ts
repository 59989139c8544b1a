import type {
  Batch,
  Claim,
  Intake,
  Offer,
  Sink,
  Source,
  StoredRows,
  Storing,
  TableDesign,
  TableLoad,
  TableOptions,
  TableSchema,
  TaskWriter,
  Turn,
} from '@penstock/core'
import { userTypesOf } from '../catalog.ts'
import { Cluster } from '../cluster.ts'
import { quoteName } from '../cql.ts'
import { CassandraClaim, newLoadState } from './claim.ts'
import { designTable } from './design.ts'
import { intakeOf } from './keys.ts'
import { sinkOptionsOf } from './options.ts'
import { storedRows } from './stored.ts'
import { CassandraWriter, type LoadState } from './writer.ts'

export class CassandraSink implements Sink {
  private readonly cluster: Cluster
  private readonly source: Source
  private readonly states = new Map<string, LoadState>()

  constructor(cluster: Cluster, source: Source) {
    this.cluster = cluster
    this.source = source
  }

  intakeFor(offer: Offer): Intake {
    return intakeOf(offer)
  }

  asStored(batch: Batch, how: Storing): StoredRows | undefined {
    return storedRows(batch, how)
  }

  async designTable(
    wanted: TableSchema,
    types: ReadonlyMap<string, string>,
    options?: TableOptions,
  ): Promise<TableDesign> {
    const { name } = await this.cluster.keyspace()
    return designTable(name, await userTypesOf(this.cluster), wanted, types, sinkOptionsOf(options))
  }

  async claim(): Promise<Claim> {
    return new CassandraClaim(this.cluster, this.source, this.states)
  }

  /** On a client of their own, since a USE would outlive them. */
  async execute(statements: readonly string[], turn: Turn): Promise<void> {
    const own = new Cluster(this.cluster.options, this.cluster.context)
    try {
      await own.change(`USE ${quoteName((await own.keyspace()).name)}`)
      await turn.confirm()
      for (const statement of statements) {
        await own.change(statement, 'query')
        await turn.ran?.()
      }
    } finally {
      await own.close()
    }
  }

  async openTask(load: TableLoad): Promise<TaskWriter> {
    return new CassandraWriter(this.cluster, load, this.states.get(load.id) ?? (await newLoadState(this.cluster, load)))
  }

  async forget(): Promise<void> {}
}
