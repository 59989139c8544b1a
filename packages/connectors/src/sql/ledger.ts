// The target's own record of loads in progress: their fences, their staged tasks and whether they committed.
import { hasCode, PenstockError, say, type LoadKey, type Receipt, type TableLoad } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'

/** Starts the name of every table that Penstock keeps in a target. */
export const OWN_PREFIX = '_penstock_'
const LEDGER = `${OWN_PREFIX}loads`
/** The task number of the row that stands for the load as a whole. */
const WHOLE_LOAD = -1

export function stagingName(loadId: string): string {
  return OWN_PREFIX + loadId
}

/** Holds one row per key of the staging table. */
export function thinnedName(loadId: string): string {
  return `${stagingName(loadId)}_keyed`
}

/** Where a recreated table goes until it is dropped. */
export function replacedName(loadId: string): string {
  return `${stagingName(loadId)}_old`
}

/** Where DDL cannot share the record's transaction, the load counts as committed once `renamedFrom` is gone. */
export interface CommitRecord extends Receipt {
  readonly renamedFrom?: string
  /** Once the user's statements have run, they may have moved the rows on, so an empty table proves nothing. */
  readonly sqlAfter?: 'due' | 'ran'
}

export function commitRecord(
  { sqlAfter }: Pick<TableLoad, 'sqlAfter'>,
  receipt: Receipt,
  renamedFrom?: string,
): CommitRecord {
  const state = renamedFrom === undefined ? 'ran' : 'due'
  return { ...receipt, renamedFrom, sqlAfter: sqlAfter?.length ? state : undefined }
}

export function fencedError(table: string): PenstockError {
  return new PenstockError(
    'fenced',
    say(`A later attempt has taken over table "${table}".`, `表“${table}”已由之后的一次尝试接管。`),
    say('This attempt committed nothing to it; see the later run.', '本次尝试未向该表提交任何数据，请查看之后的运行。'),
  )
}

export interface LoadRecord extends LoadKey {
  readonly tasks: number
  readonly signature: string
  readonly committed?: CommitRecord
  readonly staged: ReadonlyMap<number, Receipt>
}

export class Ledger {
  private readonly dialect: Dialect
  private readonly table: string

  constructor(dialect: Dialect) {
    this.dialect = dialect
    this.table = dialect.text.table(LEDGER)
  }

  /** Creates the ledger if it is missing. False when this user may not keep one. */
  async setUp(session: SqlSession): Promise<boolean> {
    const { createNamespace, ledgerOptions } = this.dialect.sink
    const probe = async (): Promise<unknown> => session.execute(`delete from ${this.table} where 1 = 0 and task = 0`)
    const create = async (): Promise<unknown> =>
      session.execute(
        `create table if not exists ${this.table} (table_name varchar(64) not null, load_id varchar(16) not null,
           task integer not null, fence bigint not null, tasks integer not null, signature varchar(64) not null,
           receipt text, primary key (table_name, load_id, task)) ${ledgerOptions}`,
      )
    const ifMissing = (next: () => Promise<unknown>) => (error: unknown) => {
      if (!hasCode(error, 'not-found')) throw error
      return next()
    }
    try {
      await probe().catch(
        ifMissing(() => create().catch(ifMissing(() => session.execute(createNamespace).then(create)))),
      )
      return true
    } catch (error) {
      if (hasCode(error, 'denied')) return false
      throw error
    }
  }

  /** Every load of this table that the ledger knows. */
  async read(session: SqlSession, table: string): Promise<LoadRecord[]> {
    const rows = await session.query(
      `select load_id, task, fence, tasks, signature, receipt from ${this.table}
       where table_name = ${this.dialect.text.literal(table)} order by task`,
    )
    const receiptOf = (text: string): Receipt => JSON.parse(text) as Receipt
    return [...Map.groupBy(rows, ([id]) => String(id))].map(([id, [whole = [], ...tasks]]) => ({
      id,
      table,
      fence: Number(whole[2]),
      tasks: Number(whole[3]),
      signature: String(whole[4]),
      committed: whole[5] ? receiptOf(whole[5]) : undefined,
      staged: new Map(tasks.map((row) => [Number(row[1]), receiptOf(String(row[5]))])),
    }))
  }

  async add(session: SqlSession, key: LoadKey, task = WHOLE_LOAD, receipt?: Receipt): Promise<void> {
    const { literal } = this.dialect.text
    await session.execute(
      `insert into ${this.table} (table_name, load_id, task, fence, tasks, signature, receipt)
       values (${literal(key.table)}, ${literal(key.id)}, ${task}, ${key.fence}, 1, '', ${this.json(receipt)})`,
    )
  }

  /** Waits for any commit in flight; after it, no earlier attempt can commit. */
  async raiseFence(session: SqlSession, key: LoadKey): Promise<void> {
    await this.update(session, key, `fence = ${key.fence}`, '<=')
  }

  /** Holds the fence as it is until the transaction ends. */
  async holdFence(session: SqlSession, key: LoadKey): Promise<void> {
    await this.update(session, key, 'fence = fence')
  }

  /** Forgets staged tasks, and says what the next ones will belong to. */
  async restart(session: SqlSession, load: TableLoad): Promise<void> {
    await this.update(session, load, `tasks = ${load.tasks}, signature = ${this.dialect.text.literal(load.signature)}`)
    await session.execute(`delete from ${this.table} where ${this.rowsOf(load)} and task <> ${WHOLE_LOAD}`)
  }

  /** Marks the load committed or, with no receipt, not committed. */
  async mark(session: SqlSession, key: LoadKey, receipt: CommitRecord | undefined): Promise<void> {
    await this.update(session, key, `receipt = ${this.json(receipt)}`)
  }

  async remove(session: SqlSession, key: LoadKey): Promise<void> {
    await session.execute(`delete from ${this.table} where ${this.rowsOf(key)}`)
  }

  /** Spares what an attempt above `fence` has taken over. */
  async forget(session: SqlSession, keys: readonly Omit<LoadKey, 'fence'>[], fence: number): Promise<void> {
    const loads = keys.map((key) => `(${this.rowsOf(key)})`).join(' or ')
    await session.execute(`delete from ${this.table} where (${loads}) and fence <= ${fence}`)
  }

  /** Leaves the target with the user's tables alone. It fails, harmlessly, if another run is using the ledger. */
  async dropIfEmpty(session: SqlSession): Promise<void> {
    const { lockWholeTable } = this.dialect.sink
    for (const statement of lockWholeTable(this.table)) await session.execute(statement)
    const rows = await session.query(`select 1 from ${this.table} limit 1`)
    if (rows.length === 0) await session.execute(`drop table ${this.table}`)
    await session.execute('commit')
  }

  private json(receipt: Receipt | undefined): string {
    return receipt ? this.dialect.text.literal(JSON.stringify(receipt)) : 'null'
  }

  private rowsOf({ table, id }: Omit<LoadKey, 'fence'>): string {
    const { literal } = this.dialect.text
    return `table_name = ${literal(table)} and load_id = ${literal(id)}`
  }

  private async update(session: SqlSession, key: LoadKey, changes: string, comparison = '='): Promise<void> {
    const matched = await session.execute(
      `update ${this.table} set ${changes}
       where ${this.rowsOf(key)} and task = ${WHOLE_LOAD} and fence ${comparison} ${key.fence}`,
    )
    if (matched !== 1) throw fencedError(key.table)
  }
}
