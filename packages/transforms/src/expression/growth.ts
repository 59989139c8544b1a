// DuckDB's memory limit does not count what a function returns, and it computes 2,048 rows at a time.
import { formatCount } from '@penstock/core'
import { functionName, type Duck } from '@penstock/duckdb'
import { argumentsOf, template, withArguments, type Node } from './syntax.ts'

const MOST_GENERATED = 10_000
const MESSAGE = `it would make more than ${formatCount(MOST_GENERATED)} characters or elements`
const TOO_LONG = `'${MESSAGE}'`

/** By function and number of arguments: the one to guard, and the length that the call would make. */
const LENGTHS: readonly (readonly [call: RegExp, place: number, length: string])[] = [
  [/^repeat 2$/, 1, 'len($1::varchar)::double * $2'],
  [/^(?:[lr]pad|bitstring|(?:list|array)_resize) [23]$/, 1, '$2'],
  [/^(?:range|generate_series) 1$/, 0, '$1'],
  [/^(?:range|generate_series) 2$/, 1, '$2::double - $1::double'],
  [/^(?:range|generate_series) 3$/, 1, '($2::double - $1::double) / $3::double'],
]

const OVER_TIME = '(epoch($2::timestamp) - epoch($1::timestamp)) / epoch($3::interval)'

/** The call, made to fail where it would generate a huge text or list. Any other node is given back. */
export async function boundGrowth(duck: Duck, call: Node, isOverTime: (step: Node) => Promise<boolean>): Promise<Node> {
  const [name, given] = [functionName(call), argumentsOf(call)]
  const [, place, own] = LENGTHS.find(([pattern]) => pattern.test(`${name} ${given.length}`)) ?? []
  if (place === undefined) return call
  const length = /range|series/.test(name!) && given[2] && (await isOverTime(given[2])) ? OVER_TIME : own
  // Unlike error(), a cast that fails may stand within TRY.
  const failure = `(${TOO_LONG} || left((${length})::varchar, 0))::boolean`
  const guard = `case when case when ${length} > ${MOST_GENERATED} then ${failure} else true end then $${place + 1} end`
  return withArguments(call, given.with(place, await template(duck, guard, ...given)))
}

/** Gives the guard's own words for the cast by which it fails. */
export function growthDetail(detail: string): string {
  return detail.includes(TOO_LONG) ? MESSAGE : detail
}
