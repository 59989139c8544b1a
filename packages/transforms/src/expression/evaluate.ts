import { textsOf } from '@penstock/core'
import type { Duck } from '@penstock/duckdb'

/** The text of an expression of our own that reads no column. */
export async function evaluate(duck: Duck, expression: string): Promise<string | null> {
  const session = await duck.session()
  try {
    const [batch] = await Array.fromAsync(session.query(`select ${expression}`, [{ type: { kind: 'text' } }]))
    return textsOf(batch!.columns[0]!)[0]!
  } finally {
    await session.close()
  }
}
