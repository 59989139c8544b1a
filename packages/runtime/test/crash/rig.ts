// A source and a target behind wiretaps, set up for one scenario at a time and read through their own clients.
import type { DatabaseSync } from '@penstock/core'
import { scratchDatabase, type Rows, type ScratchDatabase, type Server } from '@penstock/testing'
import { afterAll, beforeAll, expect } from 'vitest'
import { isPostgres, numbers, tableNames, type SqlServer } from '../support/databases.ts'
import { faultsIn, NO_FAULTS, sumOf } from './checker.ts'
import { SCENARIOS, type Scenario, type ScenarioName } from './scenarios.ts'
import { Wiretap } from './wiretap.ts'

export const ROUTES = [
  ['mariadb', 'postgres'],
  ['postgres', 'mariadb'],
] as const

const TABLES = ['orders', 'items']
const ROW_COUNT = 400

type Tables = Map<string, Rows>

function createTable(database: ScratchDatabase, name: string, keyed: boolean) {
  const time = isPostgres(database) ? 'timestamp(0)' : 'datetime'
  return `create table ${name} (id int ${keyed ? 'primary key' : ''}, label varchar(40), amount decimal(12, 2), changed ${time});`
}

function insertRows(name: string, count: number, firstId: number, label: string, day: string) {
  return `insert into ${name} select n + ${firstId - 1}, concat('row-', n, ' ${label} 西'), nullif(n % 50, 7) * 1.25,
    timestamp '${day} 01:00:00' from ${numbers(count)};`
}

/** Reads the tables after running `first`, all in one client. */
async function read(database: ScratchDatabase, names: readonly string[], first = ''): Promise<Tables> {
  const rows = await database.sql(first + names.map((name) => `select '${name}', t.* from ${name} t;`).join(''))
  return new Map(names.map((name) => [name, rows.filter(([table]) => table === name).map((row) => row.slice(1))]))
}

/** The user's tables, and the names of any others. */
async function contents(database: ScratchDatabase) {
  const names = await tableNames(database)
  const own = names.filter((name) => TABLES.includes(name))
  return { tables: await read(database, own), others: names.filter((name) => !own.includes(name)) }
}

export class Rig {
  source!: ScratchDatabase
  target!: ScratchDatabase
  from!: Wiretap
  to!: Wiretap
  /** One task at a time unless a test says otherwise, so that moments come in a known order. */
  job: DatabaseSync = {}
  private before: Tables = new Map()
  private after: Tables = new Map()

  /** Lasts for the suite that calls this. */
  static forSuite(from: SqlServer, to: SqlServer) {
    const rig = new Rig()
    beforeAll(() => rig.open(from, to))
    afterAll(() => rig.close())
    return rig
  }

  async open(from: SqlServer, to: SqlServer | Server) {
    ;[this.source, this.target] = await Promise.all([scratchDatabase(from), scratchDatabase(to)])
    ;[this.from, this.to] = await Promise.all([Wiretap.before(this.source), Wiretap.before(this.target)])
  }

  async close() {
    for (const tap of [this.from, this.to]) tap[Symbol.dispose]()
    await Promise.all([this.source.drop(), this.target.drop()])
  }

  /** `run` runs the job to its end, for a scenario that has run before. */
  async setUp(name: ScenarioName, run: () => Promise<unknown> = async () => {}, parallelism = 1) {
    const { job, existing = [], ranBefore, result }: Scenario = SCENARIOS[name]
    const { source, target } = this
    const names = job.source!.tables!.map((table) => table.name)
    this.job = { ...job, settings: { parallelism } }
    for (const tap of [this.from, this.to]) {
      tap.goDown()
      tap.resume()
      tap.reset()
    }
    const dropAll = `drop table if exists ${TABLES.join(', ')}, _penstock_loads;`
    const fresh = (table: string) =>
      createTable(source, table, true) + insertRows(table, ROW_COUNT, 1, table, '2024-01-01')
    // Without a key, nothing but the engine stands between an append and a duplicate.
    const stale = (table: string) =>
      createTable(target, table, job.sink?.mode === 'upsert') +
      insertRows(table, 60, ROW_COUNT - 29, 'stale', '2020-01-01')
    let [given, found] = await Promise.all([
      read(source, names, dropAll + names.map(fresh).join('')),
      read(target, existing, dropAll + existing.map(stale).join('')),
    ])
    if (ranBefore) {
      await run()
      const changes = `update orders set label = concat(label, ' again') where id % 9 = 0;
        ${insertRows('orders', 100, ROW_COUNT + 1, 'new', '2024-01-02')}`
      ;[given, found] = await Promise.all([read(source, names, changes), read(target, names)])
      for (const tap of [this.from, this.to]) tap.reset()
    }
    this.before = found
    this.after = new Map(names.map((table) => [table, result(found.get(table) ?? [], given.get(table)!)]))
  }

  /** Each table is as it was or as it will be. One that the job's own SQL clears may also be empty. */
  async expectNoHalfLoad() {
    const { tables } = await contents(this.target)
    for (const [name, after] of this.after) {
      const [rows, before] = [tables.get(name), this.before.get(name)]
      if (!rows) expect(before, `${name} is gone`).toBeUndefined()
      else {
        const states = [after, ...(before ? [before] : []), ...(this.job.sink?.sqlBefore ? [[]] : [])]
        expect(
          states.map((state) => faultsIn(rows, state)),
          `a reader saw part of ${name}`,
        ).toContainEqual(NO_FAULTS)
      }
    }
  }

  async audit() {
    const { tables, others } = await contents(this.target)
    return {
      rows: [...this.after.values()].flat().length,
      faults: sumOf([...this.after].map(([name, rows]) => faultsIn(tables.get(name) ?? [], rows))),
      leftOver: others,
    }
  }

  async expectDelivered() {
    expect(await this.audit()).toMatchObject({ faults: NO_FAULTS, leftOver: [] })
  }
}
