import {
  isPresent,
  parseColumn,
  smallInteger,
  TimeZone,
  viewOf,
  widthOf,
  type Column,
  type LogicalType,
} from '@penstock/core'

/** A cursor's value as a number: steps, days or microseconds. Undefined for NULL and for outliers. */
export function positionAt({ type, data, validity }: Column, row: number): bigint | undefined {
  if (!isPresent(validity, row)) return undefined
  const view = viewOf(data)
  const width = widthOf(type)
  const at = row * width
  const unsigned = type.kind === 'int' && type.unsigned === true
  if (width <= 4) return BigInt(smallInteger(view, at, width, unsigned))
  if (width === 16) return (view.getBigInt64(at + 8, true) << 64n) + view.getBigUint64(at, true)
  return unsigned ? view.getBigUint64(at, true) : view.getBigInt64(at, true)
}

const UTC = new TimeZone('UTC')

/** The same, from canonical text. */
export function positionOf(text: string | undefined, type: LogicalType): bigint | undefined {
  let fits = true
  const column = parseColumn([text ?? null], type, { zone: UTC, round: true, misfit: () => (fits = false) })
  return fits ? positionAt(column, 0) : undefined
}
