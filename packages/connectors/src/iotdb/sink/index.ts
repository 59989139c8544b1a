import type {
  Batch,
  Claim,
  Intake,
  NameRules,
  Offer,
  Purpose,
  Sink,
  Source,
  StoredRows,
  Storing,
  TableDesign,
  TableLoad,
  TableOptions,
  TableSchema,
  TableSummary,
  TaskWriter,
  Turn,
} from '@penstock/core'
import { TIME_DIGITS } from '@penstock/formats/series/types'
import type { IotdbServer } from '../server.ts'
import { IotdbClaim } from './claim.ts'
import { describeTarget, listTargets } from './describe.ts'
import { designTarget } from './design.ts'
import { intakeOf, tableNameRules } from './intake.ts'
import { layoutOf } from './layout.ts'
import { sinkOptionsOf } from './options.ts'
import { storedRows } from './points.ts'
import { latestTime } from './read-back.ts'
import { IotdbWriter, LoadState, type TimesNote } from './writer.ts'

export class IotdbSink implements Sink {
  readonly tableNames: NameRules
  private readonly server: IotdbServer
  private readonly source: Source
  private readonly states = new Map<string, LoadState>()

  constructor(server: IotdbServer, source: Source) {
    this.server = server
    this.source = source
    this.tableNames = tableNameRules(server.options)
  }

  listTargets(purpose: Purpose): Promise<TableSummary[]> {
    return listTargets(this.server, sinkOptionsOf(purpose.optionsOf('')))
  }

  async describeTargets(names: readonly string[], purpose: Purpose): Promise<TableSchema[]> {
    const found: (TableSchema | undefined)[] = []
    for (const name of names)
      found.push(await describeTarget(this.server, name, sinkOptionsOf(purpose.optionsOf(name))))
    return found.filter((schema) => schema !== undefined)
  }

  intakeFor(offer: Offer): Intake {
    return intakeOf(this.server.options, offer)
  }

  asStored(batch: Batch, how: Storing): StoredRows | undefined {
    return storedRows(batch, how)
  }

  async designTable(
    wanted: TableSchema,
    types: ReadonlyMap<string, string>,
    options?: TableOptions,
  ): Promise<TableDesign> {
    const { precision } = await this.server.facts()
    return designTarget(this.server.options, precision, wanted, types, sinkOptionsOf(options))
  }

  async claim(): Promise<Claim> {
    return new IotdbClaim(this.server, await this.server.pool.acquire(), this.states)
  }

  async execute(statements: readonly string[], turn: Turn): Promise<void> {
    await this.server.pool.use(async (session) => {
      await turn.confirm()
      for (const statement of statements) {
        await session.execute(statement)
        await turn.ran?.()
      }
      // A USE or SET must not outlive them.
      await session.end()
    })
  }

  /** Generated times start now, or after the target's latest if an earlier run has counted past the clock. */
  async noteFor(load: TableLoad): Promise<TimesNote | undefined> {
    const layout = layoutOf(load.target, load.columns)
    if (layout.time !== undefined) return undefined
    const { precision } = await this.server.facts()
    const now = BigInt(Date.now()) * 10n ** BigInt(TIME_DIGITS[precision] - TIME_DIGITS.ms)
    const keepsRows = load.mode !== 'overwrite' && !load.create
    const latest = keepsRows ? await latestTime(this.source, layout, precision, now) : undefined
    return { start: String(latest === undefined ? now : latest + 1n), fence: load.fence }
  }

  async openTask(load: TableLoad): Promise<TaskWriter> {
    const state = this.states.get(load.id) ?? new LoadState()
    return new IotdbWriter(this.server, this.source, await this.server.facts(), load, state)
  }

  async forget(): Promise<void> {}
}
