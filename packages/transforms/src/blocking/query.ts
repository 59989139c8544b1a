import { PenstockError, type Batch, type Column, type LogicalType } from '@penstock/core'
import { endOfPiece, SqlError, type Session } from '@penstock/duckdb'
import type { Reading, Step } from '../step.ts'
import { withKinds, type InputTable } from './input-table.ts'
import { BLOCK_BYTES, type Numbers, type RowStore } from './row-store.ts'

const BATCH_BYTES = 1 << 20
const DOUBLE: LogicalType = { kind: 'float', bits: 64 }

/** Loads the tables, one after another, into a session that lasts while its rows are read. */
export async function* withTables(
  { duck, node }: Pick<Step, 'duck' | 'node'>,
  tables: readonly InputTable[],
  reading: Reading,
  read: (session: Session) => AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  const session = await (await duck()).session(reading.signal)
  try {
    for (const table of tables) await table.load(session, reading)
    yield* read(session)
  } catch (error) {
    throw error instanceof SqlError ? PenstockError.from({ ...error.problem, at: { node: node.id } }) : error
  } finally {
    await Promise.all([session.close(), ...tables.map((table) => table.close())])
  }
}

const numbersIn = ({ data, length }: Column): Numbers => new Float64Array(data.buffer, data.byteOffset, length)

/** The values of `items`, in pieces whose `bytes` add up to at most `most`, or of one row. `rest` is the query from FROM on. */
async function* numbers(
  session: Session,
  items: readonly string[],
  bytes: string,
  rest: string,
  most: number,
): AsyncGenerator<Numbers[]> {
  const all = [bytes, ...items]
  for await (const { length, columns } of session.query(
    `select ${all.join(', ')} ${rest}`,
    all.map(() => ({ type: DOUBLE })),
  )) {
    const [sizes, ...values] = columns.map(numbersIn) as [Numbers, ...Numbers[]]
    for (let start = 0, end = 0; start < length; start = end) {
      end = endOfPiece(sizes, start, most)
      yield values.map((each) => each.subarray(start, end))
    }
  }
}

/** The kept rows of `table` that a query, from FROM on, leaves, in their order. */
export async function* keptRows(session: Session, table: string, store: RowStore, rest: string): AsyncGenerator<Batch> {
  const take = store.inOrder()
  for await (const [rows] of numbers(
    session,
    [`${table}.rowid`],
    `${table}.bytes`,
    `${rest} order by ${table}.rowid`,
    BATCH_BYTES,
  ))
    yield withKinds(await take(rows!))
}

export interface Paired {
  readonly left: Batch
  /** NULLs where there is no match. */
  readonly right: Batch
  readonly extra: Numbers
}

/** The kept rows of a join of `l` with `r`, in the order of the left table and then of the right. */
export async function* pairedRows(
  session: Session,
  left: RowStore,
  right: RowStore,
  from: string,
  extra = '0',
): AsyncGenerator<Paired> {
  const order = 'l.rowid, r.rowid'
  const takeLeft = left.inOrder()
  const takeRight = await right.inAnyOrder(async function* () {
    const rest = `${from} where r.rowid is not null order by r.part, ${order}`
    for await (const [rows] of numbers(session, ['r.rowid'], 'r.bytes', rest, BLOCK_BYTES)) yield rows!
  })
  const items = ['l.rowid', 'coalesce(r.rowid, -1)', extra]
  const bytes = `l.bytes + coalesce(r.bytes, ${16 * right.types.length})`
  for await (const [l, r, more] of numbers(session, items, bytes, `${from} order by ${order}`, BATCH_BYTES))
    yield { left: withKinds(await takeLeft(l!)), right: withKinds(await takeRight(r!)), extra: more! }
}
