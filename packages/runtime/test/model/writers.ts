// The applications that write to one source table, on a clock of their own.
import type { ScratchDatabase } from '@penstock/testing'
import { openTransaction } from '../crash/open-transaction.ts'
import type { Random } from '../crash/random.ts'
import type { CursorKind } from './cursor-kinds.ts'
import { Oracle, type Row } from './oracle.ts'

const FIRST_ROWS = 24

export class Writers {
  readonly oracle: Oracle
  readonly database: ScratchDatabase
  private readonly kind: CursorKind
  private readonly random: Random
  private readonly keyed: boolean
  private clock: number
  private lastId = 0
  private versions = 0
  private unsent: string[] = []
  private open: { row: Row; end: Awaited<ReturnType<typeof openTransaction>> } | undefined

  constructor(database: ScratchDatabase, kind: CursorKind, random: Random, keyed: boolean, lag: number) {
    this.database = database
    this.kind = kind
    this.random = random
    this.keyed = keyed
    this.clock = kind.start - lag
    this.oracle = new Oracle(kind)
  }

  async createTable() {
    const type = this.kind.sourceType[this.database.connection.connector]
    this.unsent.push(
      `create table events (id int not null ${this.keyed ? 'primary key' : ''}, label varchar(20), changed ${type})`,
      'create index by_id on events (id)',
      'create index by_cursor on events (changed)',
    )
    for (let i = 0; i < FIRST_ROWS; i++) this.write(this.newRow(this.clock - this.upTo(5 * this.kind.lookback)))
    await this.send()
  }

  /** Ends the open transaction, makes some changes, and may leave another open while later rows commit. */
  async work() {
    await this.endTransaction(this.random.share() < 0.9 ? 'commit' : 'rollback')
    for (let left = 3 + this.random.below(8); left > 0; left--) this.change()
    if (this.random.share() < 0.5) {
      await this.send()
      const row = this.random.pick([this.newRow(this.clock), this.nextVersion(this.anyRow(), this.clock)])
      this.open = { row, end: await openTransaction(this.database, this.statementFor(row)) }
      this.clock += this.upTo(this.kind.lookback)
      this.write(this.newRow(this.clock))
    }
    await this.send()
  }

  /** While a run reads: the first rows change, and more than a lookback later so do the last. */
  async overtakeRun() {
    await this.endTransaction('commit')
    const rows = [...this.oracle.current.values()].toSorted((a, b) => a.id - b.id)
    for (const row of rows.slice(0, 2)) this.write(this.nextVersion(row, this.clock))
    this.clock += 2 * this.kind.lookback + this.kind.tick
    this.write(this.nextVersion(rows.at(-1)!, this.clock))
    this.write(this.newRow(this.clock))
    await this.send()
  }

  async endTransaction(ending: 'commit' | 'rollback') {
    const { open } = this
    this.open = undefined
    await open?.end(ending)
    if (open && ending === 'commit') this.oracle.commit(open.row)
  }

  private change() {
    const { random, oracle } = this
    const row = this.anyRow()
    const latest = [...oracle.current.values()].find(({ cursor }) => cursor === oracle.greatest) ?? row
    const insert = () => this.write(this.newRow(this.anyCursor()))
    const update = () => this.write(this.nextVersion(row, this.anyCursor()))
    const updateWithinTick = () => this.write(this.nextVersion(latest, latest.cursor))
    const copy = () => this.keyed || this.write({ ...latest, copies: latest.copies + 1 })
    const remove = () => {
      this.unsent.push(`delete from events where id = ${row.id}`)
      oracle.current.delete(row.id)
    }
    random.pick([insert, insert, insert, update, update, update, updateWithinTick, copy, remove])()
  }

  private anyCursor() {
    const { lookback, tick, future } = this.kind
    const { greatest } = this.oracle
    this.clock += this.random.pick([0, tick, this.upTo(lookback / 4)])
    const cursors = {
      now: this.clock,
      tie: greatest,
      slowClock: this.clock - this.upTo(lookback),
      fastClock: this.clock + this.upTo(lookback / 4),
      lastCovered: greatest - lookback,
      backdated: greatest - lookback - tick - this.upTo(lookback),
      future: future ?? this.clock,
      none: null,
    }
    return this.random.pick([this.clock, this.clock, ...Object.values(cursors)])
  }

  /** A whole number of ticks. */
  private upTo(span: number) {
    return this.random.below(Math.floor(span / this.kind.tick) + 1) * this.kind.tick
  }

  private anyRow() {
    return this.random.pick([...this.oracle.current.values()])
  }

  private newRow(cursor: number | null) {
    return this.nextVersion({ id: ++this.lastId, copies: 1 }, cursor)
  }

  private nextVersion({ id, copies }: Pick<Row, 'id' | 'copies'>, cursor: number | null): Row {
    return { id, copies, cursor, label: `row-${++this.versions}` }
  }

  private statementFor({ id, label, cursor, copies }: Row) {
    const value = cursor === null ? 'null' : this.kind.literal(cursor)
    return this.oracle.current.get(id)?.copies === copies
      ? `update events set label = '${label}', changed = ${value} where id = ${id}`
      : `insert into events values (${id}, '${label}', ${value})`
  }

  private write(row: Row) {
    this.unsent.push(this.statementFor(row))
    this.oracle.commit(row)
  }

  private async send() {
    await this.database.sql(`${this.unsent.splice(0).join(';\n')};`)
  }
}
