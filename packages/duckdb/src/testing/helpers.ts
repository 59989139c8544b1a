import { rowTexts, type Batch, type Column } from '@penstock/core'
import type { Duck, Field, Session } from '../index.ts'

export const batchOf = (...columns: Column[]): Batch => ({ length: columns[0]!.length, columns })

export const rowsOf = async (batches: AsyncIterable<Batch>) =>
  (await Array.fromAsync(batches)).flatMap((batch) => rowTexts(batch))

export async function inSession<Result>(duck: Duck, use: (session: Session) => Promise<Result>): Promise<Result> {
  const session = await duck.session()
  try {
    return await use(session)
  } finally {
    await session.close()
  }
}

/** The rows of a query over the table `t`, whose one column is `v`, in the types that `describe` gives. */
export async function ask(duck: Duck, sql: string, column?: Column) {
  const fields: Field[] = column ? [{ name: 'v', type: column.type }] : []
  const results = await duck.describe(sql, column ? [{ name: 't', fields }] : [])
  return inSession(duck, async (session) => {
    if (column) await session.load({ name: 't', fields }, [batchOf(column)])
    return rowsOf(session.query(sql, results))
  })
}
