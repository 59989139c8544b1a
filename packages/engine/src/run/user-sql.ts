import { isPerTableSql, say, type SinkNode, type TableLoad } from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'

export function perTableSql({ sqlBefore, sqlAfter }: SinkNode): Pick<TableLoad, 'sqlBefore' | 'sqlAfter'> {
  return { sqlBefore: sqlBefore.filter(isPerTableSql), sqlAfter: sqlAfter.filter(isPerTableSql) }
}

/** Runs each sink's other statements, once however often the run is resumed. Says whether it ran any. */
export async function runJobSql(
  units: readonly Unit[],
  when: 'sqlBefore' | 'sqlAfter',
  { journal, progress }: RunContext,
): Promise<boolean> {
  let ranAny = false
  for (const [node, [unit]] of Map.groupBy(units, ({ into }) => into.node)) {
    const statements = node[when].filter((statement) => !isPerTableSql(statement))
    if (statements.length === 0) continue
    const [en, zh] = when === 'sqlBefore' ? ['before', '前置'] : ['after', '后置']
    const ran = await journal.once([when, unit!.into.address, statements], when === 'sqlBefore', (turn) =>
      unit!.into.sink.execute(statements, turn),
    )
    progress.log(
      'info',
      ran
        ? say(`Ran the SQL ${en} the load.`, `已执行${zh} SQL。`)
        : say(`The unfinished run had already run the SQL ${en} the load.`, `${zh} SQL 已由之前未完成的运行执行。`),
    )
    ranAny ||= ran
  }
  return ranAny
}
