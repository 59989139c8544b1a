import type { FieldPacket } from 'mysql2'

/** Column type codes of the client protocol. */
export const WIRE = {
  tiny: 1,
  short: 2,
  long: 3,
  float: 4,
  double: 5,
  null: 6,
  timestamp: 7,
  longLong: 8,
  int24: 9,
  date: 10,
  time: 11,
  dateTime: 12,
  year: 13,
  bit: 16,
  json: 245,
  decimal: 246,
  geometry: 255,
} as const

/** Bytes per value in a binary row. Every other type has its length before it. */
export const FIXED_WIDTHS: Readonly<Record<number, number>> = {
  [WIRE.tiny]: 1,
  [WIRE.short]: 2,
  [WIRE.year]: 2,
  [WIRE.long]: 4,
  [WIRE.int24]: 4,
  [WIRE.float]: 4,
  [WIRE.double]: 8,
  [WIRE.longLong]: 8,
}

const UNSIGNED_FLAG = 32
const BINARY_CHARSET = 63
const MAX_VARCHAR_BYTES = 65_535

/** The column type that holds a result column, for views and queries. */
export function nativeTypeOf(field: FieldPacket): string {
  const { columnType, columnLength = 0, decimals, characterSet } = field
  const unsigned = (Number(field.flags) & UNSIGNED_FLAG) !== 0
  const sign = unsigned ? ' unsigned' : ''
  const fraction = `(${Math.min(decimals, 6)})`
  const simple: Readonly<Record<number, string>> = {
    [WIRE.tiny]: `tinyint${sign}`,
    [WIRE.short]: `smallint${sign}`,
    [WIRE.int24]: `int${sign}`,
    [WIRE.long]: `int${sign}`,
    [WIRE.longLong]: `bigint${sign}`,
    [WIRE.float]: 'float',
    [WIRE.double]: 'double',
    [WIRE.null]: 'text',
    [WIRE.year]: 'year',
    [WIRE.date]: 'date',
    [WIRE.time]: `time${fraction}`,
    [WIRE.dateTime]: `datetime${fraction}`,
    [WIRE.timestamp]: `timestamp${fraction}`,
    [WIRE.bit]: `bit(${columnLength})`,
    [WIRE.json]: 'json',
    [WIRE.geometry]: 'geometry',
  }
  const known = field.extendedFormat === 'json' ? 'json' : (simple[columnType ?? -1] ?? field.extendedTypeName)
  if (known) return known
  if (columnType === WIRE.decimal) {
    const digits = columnLength - (unsigned ? 0 : 1) - (decimals > 0 ? 1 : 0)
    return `decimal(${Math.min(65, Math.max(digits, decimals, 1))},${decimals})`
  }
  const isLong = columnLength > MAX_VARCHAR_BYTES / 4
  if (characterSet === BINARY_CHARSET) return isLong ? 'longblob' : `varbinary(${columnLength})`
  // Results come in utf8mb4, whose lengths count four bytes a character.
  return isLong ? 'longtext' : `varchar(${Math.max(1, Math.ceil(columnLength / 4))})`
}
