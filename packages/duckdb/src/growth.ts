// DuckDB makes a function's values outside its memory limit and deaf to interrupts, 2,048 rows at a time. So macros
// stand before the functions that make a huge value from small ones, and check its size.
import { formatCount } from '@penstock/core'

const MOST_GENERATED = 10_000
export const TOO_LONG = `it would make more than ${formatCount(MOST_GENERATED)} characters or elements`

const number = (name: string): string => `try_cast(${name} AS DOUBLE)`
const seconds = (name: string, type = 'TIMESTAMP'): string => `epoch(try_cast(${name} AS ${type}))`

/** For each list of parameters, the length that the call would make. `n` is the one that is guarded. */
type Lengths = Readonly<Record<string, string>>

const STEPPED: Lengths = {
  n: number('n'),
  'n, b': `${number('b')} - ${number('n')}`,
  'n, b, c': `coalesce(
    (${number('b')} - ${number('n')}) / nullif(${number('c')}, 0),
    (${seconds('b')} - ${seconds('n')}) / nullif(${seconds('c', 'INTERVAL')}, 0))`,
}
const PADDED: Lengths = { 'a, n, c': number('n') }
const RESIZED: Lengths = { 'a, n': number('n'), ...PADDED }

const GROWING: Readonly<Record<string, Lengths>> = {
  range: STEPPED,
  generate_series: STEPPED,
  repeat: { 'a, n': `len(a::VARCHAR) * ${number('n')}` },
  lpad: PADDED,
  rpad: PADDED,
  bitstring: { 'a, n': number('n') },
  list_resize: RESIZED,
  array_resize: RESIZED,
}

function overload(name: string, parameters: string, length: string): string {
  // Unlike error(), a cast that fails may stand within TRY.
  const fits = `(CASE WHEN ${length} > ${MOST_GENERATED} THEN '${TOO_LONG}' ELSE 'true' END)::BOOLEAN`
  return `(${parameters}) AS system.main.${name}(${parameters.replace('n', `CASE WHEN ${fits} THEN n END`)})`
}

/** By function, the statement that guards it. */
export const GUARDS: ReadonlyMap<string, string> = new Map(
  Object.entries(GROWING).map(([name, lengths]) => {
    const overloads = Object.entries(lengths).map(([parameters, length]) => overload(name, parameters, length))
    return [name, `CREATE OR REPLACE TEMP MACRO ${name}${overloads.join(', ')}`]
  }),
)
