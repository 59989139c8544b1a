// Each batch is a query of its own, and would otherwise have its own now().
import { functionName, type Duck } from '@penstock/duckdb'
import { argumentsOf, constant, namesOf, template, type Node } from './syntax.ts'

const INSTANT = '$1::timestamptz'
const WALL_CLOCK = `${INSTANT}::timestamp`

const WORDS: ReadonlyMap<string, string> = new Map([
  ['current_timestamp', INSTANT],
  ['current_date', `${WALL_CLOCK}::date`],
  ['current_time', `${WALL_CLOCK}::time`],
  ['localtimestamp', WALL_CLOCK],
  ['localtime', `${WALL_CLOCK}::time`],
])

const CALLS: ReadonlyMap<string, string> = new Map([
  ['now', INSTANT],
  ['get_current_timestamp', INSTANT],
  ['transaction_timestamp', INSTANT],
  ['today', `${WALL_CLOCK}::date`],
  ['current_date', `${WALL_CLOCK}::date`],
  ['current_localtimestamp', WALL_CLOCK],
  ['current_localtime', `${WALL_CLOCK}::time`],
])

/** A constant in the place of a node that reads the clock. Undefined for any other node. */
export function pinnedClock(duck: Duck, node: Node, now: number): Promise<Node> | undefined {
  const word = WORDS.get(namesOf(node)?.join('.').toLowerCase() ?? '')
  const sql = word ?? (argumentsOf(node).length === 0 ? CALLS.get(functionName(node) ?? '') : undefined)
  return sql === undefined ? undefined : template(duck, sql, constant('STRING', new Date(now).toISOString()))
}
