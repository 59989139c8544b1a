import { isDeepStrictEqual } from 'node:util'
import { decimalType, findByName, holdsRangeOf, intRange, isExact, isTemporal, scaleOf } from '@penstock/core'
import type { Exact, LogicalType, StructType } from '@penstock/core'

const INTEGERS = ([8, 16, 32, 64] as const).flatMap((bits): Exact[] => [
  { kind: 'int', bits },
  { kind: 'int', bits, unsigned: true },
])

function wholeDigits(type: Exact): number {
  return type.kind === 'int' ? String(intRange(type)[1]).length : type.precision - type.scale
}

function uniteExact(a: Exact, b: Exact): LogicalType {
  const integer =
    a.kind === 'int' && b.kind === 'int' && INTEGERS.find((to) => holdsRangeOf(to, a) && holdsRangeOf(to, b))
  const scale = Math.max(scaleOf(a), scaleOf(b))
  return integer || decimalType(Math.max(wholeDigits(a), wholeDigits(b)) + scale, scale)
}

function uniteStructs(a: StructType, b: StructType): LogicalType | undefined {
  const fields = [...a.fields]
  for (const field of b.fields) {
    const known = findByName(a.fields, field.name)
    const type = known ? uniteTypes(known.type, field.type) : field.type
    if (!type) return undefined
    if (known) fields[a.fields.indexOf(known)] = { name: known.name, type }
    else fields.push(field)
  }
  return { kind: 'struct', fields }
}

function uniteAlike(a: LogicalType, b: LogicalType): LogicalType | undefined {
  if (isTemporal(a) && isTemporal(b)) return a.precision > b.precision ? a : b
  if (a.kind === 'struct' && b.kind === 'struct') return uniteStructs(a, b)
  if (a.kind === 'array' && b.kind === 'array') {
    const element = uniteTypes(a.element, b.element)
    return element && { kind: 'array', element }
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [uniteTypes(a.key, b.key), uniteTypes(a.value, b.value)]
    return key && value && { kind: 'map', key, value }
  }
  if (a.kind === 'float') return { kind: 'float', bits: 64 }
  const isSized = a.kind === 'text' || a.kind === 'binary' || a.kind === 'bits' || a.kind === 'numeric'
  return isSized ? { kind: a.kind } : undefined
}

/** Only where `narrow` is the one that gives way. */
function uniteUnlike(narrow: LogicalType, wide: LogicalType): LogicalType | undefined {
  if (isExact(narrow) && wide.kind === 'numeric') return { kind: 'numeric' }
  // A 64-bit integer that a double cannot hold rejects its row when it is read.
  if (narrow.kind === 'int' && wide.kind === 'float') return { kind: 'float', bits: 64 }
  if (narrow.kind === 'date' && wide.kind === 'timestamp') return wide
  return (narrow.kind === 'json' || narrow.kind === 'uuid') && wide.kind === 'text' ? { kind: 'text' } : undefined
}

/** A type that holds the values of both; undefined if there is none. */
export function uniteTypes(a: LogicalType, b: LogicalType): LogicalType | undefined {
  if (isDeepStrictEqual(a, b)) return a
  if (isExact(a) && isExact(b)) return uniteExact(a, b)
  return a.kind === b.kind ? uniteAlike(a, b) : (uniteUnlike(a, b) ?? uniteUnlike(b, a))
}

/** What was inferred of two texts. Text holds whatever either file spells. */
export function uniteGuesses(a: LogicalType, b: LogicalType): LogicalType {
  const kinds = [a.kind, b.kind]
  const isNumber = ({ kind }: LogicalType): boolean => ['int', 'decimal', 'numeric', 'float'].includes(kind)
  if (a.kind !== b.kind && kinds.includes('float') && isNumber(a) && isNumber(b)) return { kind: 'numeric' }
  return uniteTypes(a, b) ?? { kind: 'text' }
}
