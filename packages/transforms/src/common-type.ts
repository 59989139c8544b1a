import {
  decimalType,
  holdsRangeOf,
  intRange,
  isExact,
  isTemporal,
  scaleOf,
  typeText,
  type Exact,
  type LogicalType,
} from '@penstock/core'

/** A double holds every decimal of this many digits. */
const DOUBLE_DIGITS = 15

function wholeDigits(type: Exact): number {
  return type.kind === 'int' ? String(intRange(type)[1]).length : type.precision - type.scale
}

function commonExact(a: Exact, b: Exact): LogicalType {
  if (a.kind === 'int' && b.kind === 'int') {
    const holder = [a, b, { kind: 'int', bits: 64 } as const].find(
      (type) => holdsRangeOf(type, a) && holdsRangeOf(type, b),
    )
    if (holder) return holder
  }
  const scale = Math.max(scaleOf(a), scaleOf(b))
  return decimalType(Math.max(wholeDigits(a), wholeDigits(b)) + scale, scale)
}

function commonNumber(a: LogicalType, b: LogicalType): LogicalType | undefined {
  if (isExact(a) && isExact(b)) return commonExact(a, b)
  if (![a, b].every((type) => isExact(type) || type.kind === 'float' || type.kind === 'numeric')) return undefined
  const fitsDouble = (type: LogicalType): boolean =>
    type.kind === 'float' || (isExact(type) && wholeDigits(type) + scaleOf(type) <= DOUBLE_DIGITS)
  return fitsDouble(a) && fitsDouble(b) ? { kind: 'float', bits: 64 } : { kind: 'numeric' }
}

function commonNested(a: LogicalType, b: LogicalType): LogicalType | undefined {
  if (a.kind === 'array' && b.kind === 'array') {
    const element = commonType(a.element, b.element)
    return element && { kind: 'array', element }
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [commonType(a.key, b.key), commonType(a.value, b.value)]
    return key && value && { kind: 'map', key, value }
  }
  if (a.kind !== 'struct' || b.kind !== 'struct' || a.fields.length !== b.fields.length) return undefined
  const fields = a.fields.flatMap(({ name, type }, i) => {
    const common = name === b.fields[i]!.name && commonType(type, b.fields[i]!.type)
    return common ? { name, type: common } : []
  })
  return fields.length === a.fields.length ? { kind: 'struct', fields } : undefined
}

/** A type that holds every value of both. Undefined where they are of different sorts, and only text would. */
export function commonType(a: LogicalType, b: LogicalType): LogicalType | undefined {
  if (JSON.stringify(a) === JSON.stringify(b)) return a
  if ((a.kind === 'text' || a.kind === 'binary' || a.kind === 'bits') && b.kind === a.kind) {
    const length = Math.max(a.length ?? Infinity, b.length ?? Infinity)
    return length === Infinity ? { kind: a.kind } : { kind: a.kind, length }
  }
  if (isTemporal(a) && isTemporal(b)) {
    const kind =
      a.kind === b.kind ? a.kind : [a.kind, b.kind].sort().join() === 'duration,time' ? 'duration' : undefined
    return kind && { kind, precision: Math.max(a.precision, b.precision) }
  }
  if (a.kind === 'date' && b.kind === 'timestamp') return b
  if (a.kind === 'timestamp' && b.kind === 'date') return a
  return commonNested(a, b) ?? (typeText(a) === typeText(b) ? a : commonNumber(a, b))
}
