import type { RejectedRow, SharedState, StateEntry, StateStore } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import { storableText } from '../database/text.ts'
import type { StateEntry as StateRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import { writeAs, type Attempt } from './attempt.ts'
import { patiently } from './patiently.ts'

/** UTF-8 never holds the byte 0xff, so the range has exactly the keys that start with `prefix`. */
function rangeOf(prefix: string): [from: Buffer, below: Buffer] {
  const from = Buffer.from(prefix)
  return [from, Buffer.concat([from, Buffer.of(0xff)])]
}

export async function listState(db: Queries, prefix: string): Promise<StateEntry[]> {
  const [from, below] = rangeOf(prefix)
  const rows = await db.$queryRaw<StateRow[]>`
    SELECT key, value, revision FROM "StateEntry" WHERE key >= ${from} AND key < ${below} ORDER BY key`
  return rows.map((row) => ({ ...row, key: Buffer.from(row.key).toString() }))
}

export async function putState(db: Queries, name: string, value: string, revision: number): Promise<boolean> {
  const key = Buffer.from(name)
  const { count } = await (revision === 0
    ? db.stateEntry.createMany({ data: { key, value, revision: 1 }, skipDuplicates: true })
    : db.stateEntry.updateMany({ where: { key, revision }, data: { value, revision: revision + 1 } }))
  return count === 1
}

export async function removeState(db: Queries, prefix: string): Promise<void> {
  const [from, below] = rangeOf(prefix)
  await db.$executeRaw`DELETE FROM "StateEntry" WHERE key >= ${from} AND key < ${below}`
}

/** What connectors share across jobs, such as rate limits. It is no attempt's own, so it is not fenced. */
export function sharedState({ db }: Pick<Studio, 'db'>): SharedState {
  return { list: (prefix) => listState(db, prefix), put: (...entry) => putState(db, ...entry) }
}

/** The engine's state in the studio's database. Writes are refused once the attempt has lost its run. */
export class PrismaStateStore implements StateStore {
  readonly #studio: Studio
  readonly #attempt: Attempt

  constructor(studio: Studio, attempt: Attempt) {
    this.#studio = studio
    this.#attempt = attempt
  }

  list(prefix: string): Promise<StateEntry[]> {
    return patiently(this.#studio, () => listState(this.#studio.db, prefix))
  }

  put(key: string, value: string, revision: number): Promise<boolean> {
    return this.#write(async (tx, isRepeat) => {
      if (await putState(tx, key, value, revision)) return true
      // The write that was cut off may have landed.
      const where = { key: Buffer.from(key), value, revision: revision + 1 }
      return isRepeat && (await tx.stateEntry.count({ where })) === 1
    })
  }

  remove(prefix: string): Promise<void> {
    return this.#write((tx) => removeState(tx, prefix))
  }

  async keepRejects(runId: string, rows: readonly RejectedRow[]): Promise<void> {
    const data = rows.map((row) => ({ runId, table: storableText(row.table), row: JSON.stringify(row) }))
    await this.#write((tx) => tx.rejectedRow.createMany({ data }))
  }

  #write<Result>(write: (tx: Queries, isRepeat: boolean) => Promise<Result>): Promise<Result> {
    return patiently(this.#studio, (isRepeat) => writeAs(this.#studio, this.#attempt, (tx) => write(tx, isRepeat)))
  }
}
