import { isUniqueOn, PenstockError, say } from '@penstock/core'
import type { Merge, SqlSession } from './dialect.ts'
import { columnOf } from './select.ts'
import type { SqlTarget } from './target.ts'

/** Fails where a merge would fold two rows into one, or write one over two. The server would do either silently. */
export async function refuseAmbiguousKeys(
  { dialect: { text } }: SqlTarget,
  session: SqlSession,
  merge: Merge,
): Promise<void> {
  const { target, keys, rows, match } = merge
  const repeated = async (from: string, alias: string): Promise<string | undefined> => {
    const list = keys.map((key) => `${alias}.${text.quote(key)}`).join(', ')
    const [row] = await session.query(`select ${list} from ${from} group by ${list} having count(*) > 1 limit 1`)
    return row && keys.map((key, i) => `${key}=${row[i]}`).join(', ')
  }
  const mayFold = keys.some((key) => columnOf(target, key).collation !== undefined)
  const folded = mayFold && (await repeated(`${rows} as s`, 's'))
  if (folded) {
    throw new PenstockError(
      'server',
      say(
        `Several source rows have the key (${folded}) as "${target.name}" compares it.`,
        `按“${target.name}”的比较规则，有多条源表数据的键都是（${folded}）。`,
      ),
      say(
        'Give the key a collation that tells them apart, such as utf8mb4_bin.',
        '请为键字段使用能区分它们的排序规则，例如 utf8mb4_bin。',
      ),
    )
  }
  if (isUniqueOn(target, keys)) return
  const shared = await repeated(
    `${text.ownRows(target)} as t where exists (select 1 from ${rows} as s where ${match})`,
    't',
  )
  if (!shared) return
  throw new PenstockError(
    'server',
    say(
      `"${target.name}" has several rows with the key (${shared}), so there is no one row to update.`,
      `“${target.name}”中有多行的键都是（${shared}），无法确定要更新哪一行。`,
    ),
    say('Keep one row for each key, or append instead.', '请为每个键只保留一行，或改用追加模式。'),
  )
}
