// Jobs that write a table kept as files, and what each must leave. Any connector built on file tables can be the target.
import { rmSync } from 'node:fs'
import { rowTexts, type Connection, type DatabaseSync, type TableOptions } from '@penstock/core'
import { openEndpoint } from '@penstock/connectors'
import { scratchFolder, type Rows, type ScratchFolder, type Store } from '@penstock/testing'
import { expect } from 'vitest'
import { isVisible, readWithPyarrow } from '../../../../connectors/test/support/pyarrow-tables.ts'
import { MemoryStore, runSync, type SyncOptions } from '../../support/run.ts'
import { faultsIn, NO_FAULTS } from '../checker.ts'
import { expectSuccess } from '../in-process.ts'

/** An empty namespace, with a client that shares no code with Penstock. */
export interface Target {
  readonly connection: Connection
  readonly options?: TableOptions
  /** As text, with the columns id, label, changed and region. None if there is no such table. */
  rows(table: string): Promise<Rows>
  /** Every file that is not part of a table. */
  leftOver(): Promise<string[]>
  drop(): Promise<void>
}

export async function folderTarget(store: Store): Promise<Target> {
  const folder = await scratchFolder(store)
  return {
    ...folder,
    rows: (table) => readWithPyarrow(folder, table),
    leftOver: async () => (await folder.list()).filter((name) => !isVisible(name) && !name.endsWith('.json')),
  }
}

interface Scenario {
  readonly job: DatabaseSync
  /** What filled the table beforehand: the job itself, or another that appends or creates as this says. */
  readonly before?: 'itself' | DatabaseSync['sink']
  readonly table?: string
  readonly result: (old: Rows, fresh: Rows) => Rows
}

const byRegion = { partitions: [{ name: 'region' }] }
const added = (old: Rows, fresh: Rows) => [...old, ...fresh]
const replaced = (_old: Rows, fresh: Rows) => fresh

export const SCENARIOS = {
  'new table': { job: { sink: byRegion }, result: added },
  append: { job: {}, before: {}, result: added },
  overwrite: { job: { sink: { mode: 'overwrite' } }, before: {}, result: replaced },
  'overwrite of partitions': {
    job: { sink: { mode: 'overwrite', ...byRegion } },
    before: byRegion,
    result: (old, fresh) => [...old.filter((row) => row[3] === 'north'), ...fresh],
  },
  recreate: { job: { sink: { create: 'recreate' } }, before: byRegion, result: replaced },
  'later incremental run': { job: { source: { cursor: 'changed' }, sink: byRegion }, before: 'itself', result: added },
  'only new files': { job: { source: { onlyNewFiles: true } }, before: 'itself', result: added },
  'append to one file': { job: {}, before: {}, table: 'orders.csv', result: added },
} satisfies Record<string, Scenario>

export type ScenarioName = keyof typeof SCENARIOS

function orders(first: number, count: number, day: number, regions: readonly string[]): Rows {
  return Array.from({ length: count }, (_, i) => [
    String(first + i),
    `row ${first + i} 西`,
    `2024-01-0${day} 01:00:00`,
    regions[i % regions.length]!,
  ])
}

const OLD = orders(1, 6, 1, ['north', 'east'])
/** Two files, so that a load has two tasks. The first shares its time with the old rows. */
const FRESH = [orders(7, 5, 1, ['east']), orders(12, 5, 2, ['east', 'south'])]

const csvOf = (rows: Rows) => ['id,label,changed,region', ...rows.map(String), ''].join('\n')

export class FilesRig implements AsyncDisposable {
  readonly source: ScratchFolder
  readonly target: Target
  readonly table: string
  readonly job: DatabaseSync
  readonly before: Rows
  readonly after: Rows
  private readonly store = new MemoryStore()

  private constructor(source: ScratchFolder, target: Target, scenario: Scenario) {
    const { job, before, table = 'orders', result } = scenario
    this.source = source
    this.target = target
    this.table = table
    this.job = {
      source: { ...job.source, tables: [{ name: 'orders', splits: 2 }] },
      sink: { ...job.sink, options: target.options, tables: [{ source: 'orders', name: table }] },
      // One task at a time, so that changes come in much the same order in every run.
      settings: { parallelism: 1 },
    }
    this.before = before ? OLD : []
    this.after = result(this.before, FRESH.flat())
  }

  /** `runFirst` runs the job itself, for a test whose runs keep their state elsewhere. */
  static async setUp(name: ScenarioName, target: Target, runFirst?: (rig: FilesRig) => Promise<void>) {
    const scenario: Scenario = SCENARIOS[name]
    const { before } = scenario
    const source = await scratchFolder('local')
    const rig = new FilesRig(source, target, scenario)
    if (before) await source.put('orders/0.csv', csvOf(OLD))
    if (before === 'itself') await (runFirst?.(rig) ?? rig.run().then(expectSuccess))
    else if (before) {
      const { options, tables } = rig.job.sink!
      expectSuccess(await runSync(source, target, { sink: { options, tables, ...before } }))
      rmSync(`${source.path}/orders/0.csv`)
    }
    for (const [i, rows] of FRESH.entries()) await source.put(`orders/${i + 1}.csv`, csvOf(rows))
    return rig
  }

  run(options: SyncOptions = {}) {
    return runSync(this.source, this.target, { ...this.job, store: this.store, ...options })
  }

  /** Another job appends these rows to the same table. */
  async runRival(rows: Rows, options: SyncOptions = {}) {
    await this.source.put('rival/orders.csv', csvOf(rows))
    const { mode: _mode, create: _create, ...sink } = this.job.sink!
    return runSync(this.source, this.target, { source: { folder: 'rival' }, sink, ...options })
  }

  /** What Penstock's own reader finds. Undefined if it says to come back later. */
  async ownRows(): Promise<Rows | undefined> {
    const context = { signal: new AbortController().signal, notice: () => {} }
    const { catalog, source, close } = await openEndpoint(this.target.connection, {}, context)
    try {
      const [schema] = await catalog.describeTables([this.table])
      if (!schema) return []
      expect(schema.unreadable).toBeUndefined()
      const read = source!.read({ relation: { schema }, columns: ['id', 'label', 'changed', 'region'] })
      return (await Array.fromAsync(read)).flatMap((batch) => rowTexts(batch))
    } catch (error) {
      if (String(error).includes('is being recreated')) return undefined
      throw error
    } finally {
      await close()
    }
  }

  /** To Penstock the table is as it was or as it will be, whatever lies in its folder. */
  async expectNoHalfLoad(moment: string) {
    const rows = await this.ownRows()
    if (rows)
      expect(
        [this.before, this.after].map((state) => faultsIn(rows, state)),
        moment,
      ).toContainEqual(NO_FAULTS)
  }

  async expectRows(rows: Rows, moment: string) {
    expect(faultsIn(await this.target.rows(this.table), rows), moment).toEqual(NO_FAULTS)
  }

  async expectDelivered(moment: string, rows = this.after) {
    await this.expectRows(rows, moment)
    expect(await this.target.leftOver(), moment).toEqual([])
  }

  async [Symbol.asyncDispose]() {
    await Promise.all([this.source.drop(), this.target.drop()])
  }
}

export const RIVAL_ROWS = orders(100, 3, 1, ['west'])
