// A file's values as the table's types.
import { isDeepStrictEqual } from 'node:util'
import { cast, entryType, findByName, forElements, makeColumn, nullColumn, parseColumn, TimeZone } from '@penstock/core'
import type { Column, Conversion, LogicalType } from '@penstock/core'

const UTC = new TimeZone('UTC')

export function exactly(misfit: Conversion['misfit']): Conversion {
  return { zone: UTC, round: false, misfit }
}

/** Like `cast`, but a struct's fields are matched by name, and those that it lacks are NULL. */
export function fitColumn(column: Column, to: LogicalType, how: Conversion): Column {
  const { type: from, fields, elements, length } = column
  if (isDeepStrictEqual(from, to)) return column
  if (from.kind === 'struct' && to.kind === 'struct') {
    const own = from.fields.map(({ name }, i) => ({ name, values: fields![i]! }))
    const fitted = to.fields.map(({ name, type }) => {
      const found = findByName(own, name)
      return found ? fitColumn(found.values, type, how) : nullColumn(type, length)
    })
    return makeColumn({ ...column, type: to, fields: fitted })
  }
  if (from.kind !== to.kind || (to.kind !== 'array' && to.kind !== 'map')) return cast(column, to, how)
  const element = to.kind === 'array' ? to.element : entryType(to)
  return makeColumn({ ...column, type: to, elements: fitColumn(elements!, element, forElements(column.offsets, how)) })
}

/** One value, read as `type` and then made `to`; undefined if either would change it. */
export function valueOf(text: string | null, type: LogicalType, to = type): Column | undefined {
  let fits = true
  const how = exactly(() => (fits = false))
  const value = fitColumn(parseColumn([text], type, how), to, how)
  return fits ? value : undefined
}
