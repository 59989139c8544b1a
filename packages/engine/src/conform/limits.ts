// What a column's type and limits allow. Some servers would cut, round or pad these values and report success.
import {
  checkLengths,
  forElements,
  floatText,
  holdsText,
  isDated,
  isPresent,
  makeColumn,
  mapLiteral,
  outlierKind,
  parseColumn,
  SECONDS_PER_DAY,
  secondsAt,
  textsOf,
  viewOf,
  widthOf,
} from '@penstock/core'
import type { Column, Conversion, LogicalType, ValueLimits } from '@penstock/core'
import {
  flagTexts,
  trimmed,
  withDecimals,
  labelFinder,
  asSets,
  checkNul,
  checkReserved,
  checkRefused,
  withoutNullTexts,
  checkJsonNumbers,
} from './text-limits.ts'

const ZERO = new DataView(new ArrayBuffer(8))

function checkedFloats(column: Column, bits: 32 | 64, { finite, decimals }: ValueLimits, how: Conversion): Column {
  const data = decimals === undefined ? column.data : column.data.slice()
  const view = viewOf(data)
  for (let row = 0; row < column.length; row++) {
    const value = bits === 32 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)
    if (!Number.isFinite(value)) {
      if (finite) how.misfit(row, 'non-finite')
    } else if (decimals !== undefined) {
      const rounded = Number(Number(floatText(value, bits)).toFixed(decimals))
      if (!how.round && (bits === 32 ? Math.fround(rounded) : rounded) !== value) how.misfit(row, 'needs-rounding')
      if (bits === 32) view.setFloat32(row * 4, rounded, true)
      else view.setFloat64(row * 8, rounded, true)
    }
  }
  return makeColumn({ ...column, data })
}

/** Whether the signed integer at `a` is less than that at `b`. */
export function isLess(a: DataView, atA: number, b: DataView, atB: number, width: number): boolean {
  if (width === 2) return a.getInt16(atA, true) < b.getInt16(atB, true)
  const [highA, highB] = [a.getInt32(atA + width - 4, true), b.getInt32(atB + width - 4, true)]
  return highA === highB && width === 8 ? a.getUint32(atA, true) < b.getUint32(atB, true) : highA < highB
}

/** A nested column's limits reach all its leaves, but a range is only for those of its own kind. */
function isRangeOf([least]: readonly [string, string], type: LogicalType): boolean {
  return widthOf(type) > 0 && isDated(type) === /^\d+-/.test(least) && type.kind !== 'uuid'
}

function checkRange(column: Column, range: readonly [string, string], orZero: boolean, how: Conversion): void {
  const width = widthOf(column.type)
  const ends = viewOf(parseColumn(range, column.type, { ...how, round: true, misfit: () => {} }).data)
  const view = viewOf(column.data)
  for (let row = 0; row < column.length; row++) {
    const at = row * width
    if (!isLess(view, at, ends, 0, width) && !isLess(ends, width, view, at, width)) continue
    const isZero = orZero && !isLess(view, at, ZERO, 0, width) && !isLess(ZERO, 0, view, at, width)
    if (!isZero && isPresent(column.validity, row)) how.misfit(row, 'out-of-range')
  }
}

function checkGap({ type, length, data, validity }: Column, gap: readonly [string, string], how: Conversion): void {
  const ends = viewOf(parseColumn(gap, { kind: 'timestamp', precision: 6 }, how).data)
  const [from, to] = [0, 8].map((at) => secondsAt(ends, at) / SECONDS_PER_DAY) as [number, number]
  const view = viewOf(data)
  for (let row = 0; row < length; row++) {
    const isOutside =
      type.kind === 'date'
        ? view.getInt32(row * 4, true) < from || view.getInt32(row * 4, true) > to
        : isLess(ends, 8, view, row * 8, 8) || isLess(view, row * 8, ends, 0, 8)
    if (!isOutside && isPresent(validity, row)) how.misfit(row, 'out-of-range')
  }
}

function checkOutliers({ type, outliers }: Column, limits: ValueLimits, how: Conversion): void {
  for (const [row, text] of outliers ?? []) {
    const kind = outlierKind(text)
    // A decimal of fixed size holds NaN at most, never an infinity.
    const isEndless = kind === 'non-finite' && text !== 'NaN' && 'scale' in type && type.precision !== undefined
    if (!limits.outliers?.includes(kind) || isEndless) how.misfit(row, kind)
  }
}

/** The elements of an array of any shape follow the rules of their type. */
function checkedArrays(column: Column, elements: Column, limits: ValueLimits, how: Conversion): Column {
  const outliers = new Map<number, string>()
  for (const [row, literal] of column.outliers ?? []) {
    const inRow: Conversion = { ...how, misfit: (_, why) => how.misfit(row, why) }
    const checked = (items: (string | null)[]): Column =>
      checkLimits(parseColumn(items, elements.type, inRow), limits, inRow)
    outliers.set(
      row,
      mapLiteral(literal, (items) => textsOf(checked(items))),
    )
  }
  return makeColumn({ ...column, outliers, elements: checkLimits(elements, limits, forElements(column.offsets, how)) })
}

/** Reports each value that the column cannot hold. With `round`, the result has them as the target would store them. */
export function checkLimits(given: Column, limits: ValueLimits, how: Conversion): Column {
  let column = given
  const { type } = column
  const { decimals, labels, members, range } = limits
  checkOutliers(column, limits, how)
  if (limits.nullTexts && holdsText(type)) column = withoutNullTexts(column, limits.nullTexts, how)
  if (column.elements) return checkedArrays(column, column.elements, limits, how)
  if (column.fields)
    return makeColumn({ ...column, fields: column.fields.map((field) => checkLimits(field, limits, how)) })
  if (limits.reservedCharacters && holdsText(type)) checkReserved(column, limits.reservedCharacters, how)
  if (type.kind === 'text' && type.fixed) column = trimmed(column, how)
  if (type.kind === 'text' && decimals !== undefined) column = withDecimals(column, decimals, how)
  if (type.kind === 'float' && (limits.finite || decimals !== undefined)) {
    column = checkedFloats(column, type.bits, limits, how)
  }
  if (members) column = asSets(column, members, how)
  if (column.offsets.length > 0) checkLengths(column, limits, how)
  if (limits.noNul) checkNul(column, how)
  if (range && isRangeOf(range, type)) checkRange(column, range, limits.orZero === true, how)
  if (isDated(type)) for (const gap of limits.gaps ?? []) checkGap(column, gap, how)
  if (limits.doubleJsonNumbers) checkJsonNumbers(column, how)
  if (limits.refuses && holdsText(type)) checkRefused(column, limits.refuses.pattern, how)
  if (labels) {
    const placeOf = labelFinder(labels)
    flagTexts(column, 'unknown-label', how, (text) => placeOf(text) < 0)
  }
  return column
}
