import { decimalType, type ColumnSchema, type LogicalType, type ValueLimits } from '@penstock/core'

export type ColumnType = Pick<ColumnSchema, 'type' | 'limits' | 'customType'>

const INT_BITS = { tinyint: 8, smallint: 16, mediumint: 32, int: 32, bigint: 64 } as const
const LOB_BYTES = { tiny: 255, '': 65_535, medium: 16_777_215, long: undefined } as const
const ALIASES: Readonly<Record<string, string>> = {
  integer: 'int',
  numeric: 'decimal',
  real: 'double',
  boolean: 'tinyint',
  bool: 'tinyint',
}
const GEOMETRY = /^(?:geometry|point|linestring|polygon|multi(?:point|linestring|polygon)|geom(?:etry)?collection)$/
const LABEL = String.raw`'(?:[^'\\]|''|\\.)*'`
/** All that a type may be. Nothing else reaches a CREATE TABLE. */
const NATIVE_TYPE = new RegExp(
  String.raw`^([a-z]+\d?)\s*(?:\(\s*(?:(\d+)(?:\s*,\s*(\d+))?|(${LABEL}(?:\s*,\s*${LABEL})*))\s*\))?( unsigned)?( zerofill)?$`,
  'is',
)

/** A last argument that only MySQL 8 reads, and without which it would put latitude first. */
export const LONGITUDE_FIRST = "/*!80001 , 'axis-order=long-lat' */"

const DATES: ValueLimits = { outliers: ['invalid-date'] }
const RESPELLED: ValueLimits = { respells: true }

export function baseName(nativeType: string): string {
  return /^[a-z]+\d?/i.exec(nativeType)?.[0].toLowerCase() ?? ''
}

export function isGeometry({ nativeType }: ColumnSchema): boolean {
  return GEOMETRY.test(baseName(nativeType))
}

function labelsOf(list: string): string[] {
  const escapes: Readonly<Record<string, string>> = { n: '\n', r: '\r', 0: '\0' }
  return [...list.matchAll(new RegExp(LABEL, 'gs'))].map(([label]) =>
    label.slice(1, -1).replace(/''|\\(.)/gs, (_, letter?: string) => (letter ? (escapes[letter] ?? letter) : "'")),
  )
}

function numberType(
  name: string,
  size: number | undefined,
  scale: number | undefined,
  unsigned: boolean,
): ColumnType | undefined {
  if (name in INT_BITS) {
    const type: LogicalType = { kind: 'int', bits: INT_BITS[name as keyof typeof INT_BITS], unsigned }
    if (name !== 'mediumint') return { type }
    return { type, limits: { range: unsigned ? ['0', '16777215'] : ['-8388608', '8388607'] } }
  }
  if (name === 'decimal') return { type: decimalType(size ?? 10, scale ?? 0) }
  if (name !== 'float' && name !== 'double') return undefined
  const isDouble = name === 'double' || (scale === undefined && (size ?? 0) > 24)
  return { type: { kind: 'float', bits: isDouble ? 64 : 32 }, limits: { finite: true, decimals: scale } }
}

/** What a MySQL type holds; undefined if the text is not one. */
export function parseType(
  nativeType: string,
  collation: string | undefined,
  isMariaDb: boolean,
): ColumnType | undefined {
  const match = NATIVE_TYPE.exec(nativeType)
  if (!match) return undefined
  const name = ALIASES[baseName(nativeType)] ?? baseName(nativeType)
  const [size, scale] = [match[2], match[3]].map((digits) => (digits === undefined ? undefined : Number(digits)))
  const precision = size ?? 0
  const lob = /^(tiny|medium|long|)(text|blob)$/.exec(name)
  if (lob) {
    const maxBytes = LOB_BYTES[lob[1] as keyof typeof LOB_BYTES]
    if (lob[2] === 'blob') return { type: { kind: 'binary' }, limits: { maxBytes } }
    return { type: { kind: 'text' }, limits: (collation?.startsWith('utf8') ?? true) ? { maxBytes } : undefined }
  }
  if (GEOMETRY.test(name)) return { type: { kind: 'text' }, limits: RESPELLED }
  switch (name) {
    case 'char':
    case 'varchar':
      return name === 'char' || size !== undefined
        ? { type: { kind: 'text', length: size ?? 1, fixed: name === 'char' } }
        : undefined
    case 'binary':
    case 'varbinary':
      return { type: { kind: 'binary', length: size ?? 1, fixed: name === 'binary' } }
    case 'bit':
      return { type: { kind: 'bits', length: size ?? 1, fixed: true } }
    case 'enum':
    case 'set': {
      // The catalog shows a character beyond its three-byte encoding as "?", so such a definition cannot be copied.
      const labels = labelsOf(match[4] ?? '')
      const limits = name === 'enum' ? { labels } : { members: labels, ...RESPELLED }
      return { type: { kind: 'text' }, limits, customType: labels.some((label) => label.includes('?')) || undefined }
    }
    case 'year':
      // The server would take 1 to 99 for years near 2000.
      return { type: { kind: 'int', bits: 16 }, limits: { range: ['1901', '2155'], orZero: true } }
    case 'date':
      return { type: { kind: 'date' }, limits: { ...DATES, range: ['0001-01-01', '9999-12-31'] } }
    case 'datetime':
      return {
        type: { kind: 'timestamp', precision },
        limits: { ...DATES, range: ['0001-01-01 00:00:00', '9999-12-31 23:59:59.999999'] },
      }
    case 'timestamp':
      // Newer MariaDB goes on to 2106; the server itself refuses what lies beyond its own end.
      return {
        type: { kind: 'instant', precision },
        limits: {
          ...DATES,
          range: [
            '1970-01-01 00:00:01+00',
            isMariaDb ? '2106-02-07 06:28:15.999999+00' : '2038-01-19 03:14:07.999999+00',
          ],
        },
      }
    case 'time':
      return { type: { kind: 'duration', precision }, limits: { range: ['-838:59:59.999999', '838:59:59.999999'] } }
    case 'json':
      return { type: { kind: 'json' }, limits: { doubleJsonNumbers: !isMariaDb } }
    case 'uuid':
      return isMariaDb ? { type: { kind: 'uuid' }, customType: true } : undefined
    case 'inet4':
    case 'inet6':
      return isMariaDb ? { type: { kind: 'text', length: 45 }, limits: RESPELLED, customType: true } : undefined
    case 'vector':
      return { type: { kind: 'binary' }, customType: true }
    default:
      return numberType(name, size, scale, Boolean(match[5] ?? match[6]))
  }
}

const MAX_PRECISION = 65
const MAX_SCALE = 30
const MAX_VARCHAR = 16_383
const MAX_BITS = 64

/** Whether a server of the family takes another's type as it is spelled. */
export function isPortable({ type, customType }: ColumnSchema, isMariaDb: boolean): boolean {
  if (customType) return type.kind === 'uuid' && isMariaDb
  return isMariaDb || !('scale' in type) || (type.scale ?? 0) <= MAX_SCALE
}

/** The nearest MySQL type that loses nothing. */
export function nativeTypeFor(type: LogicalType): string {
  switch (type.kind) {
    case 'boolean':
      return 'tinyint(1)'
    case 'int':
      return { 8: 'tinyint', 16: 'smallint', 32: 'int', 64: 'bigint' }[type.bits] + (type.unsigned ? ' unsigned' : '')
    case 'float':
      return type.bits === 32 ? 'float' : 'double'
    case 'decimal':
    case 'numeric': {
      const scale = Math.max(type.scale ?? 0, 0)
      const precision = Math.max((type.precision ?? Infinity) - Math.min(type.scale ?? 0, 0), scale)
      return precision <= MAX_PRECISION && scale <= MAX_SCALE ? `decimal(${precision},${scale})` : 'longtext'
    }
    case 'text':
      if (type.length === undefined || type.length > MAX_VARCHAR) return 'longtext'
      return type.fixed && type.length <= 255 ? `char(${type.length})` : `varchar(${type.length})`
    case 'binary':
      return type.length !== undefined && type.length <= MAX_VARCHAR ? `varbinary(${type.length})` : 'longblob'
    case 'bits':
      return type.fixed && type.length && type.length <= MAX_BITS
        ? `bit(${type.length})`
        : nativeTypeFor({ kind: 'text', length: type.length })
    case 'date':
      return 'date'
    case 'time':
      return type.precision > 6 ? 'varchar(18)' : `time(${type.precision})`
    case 'duration':
      return `time(${Math.min(type.precision, 6)})`
    // TIMESTAMP ends in 2038, so an instant becomes a reading in the job's time zone.
    case 'instant':
    case 'timestamp':
      return `datetime(${Math.min(type.precision, 6)})`
    case 'uuid':
      return 'char(36)'
    case 'json':
    case 'array':
    case 'map':
    case 'struct':
      return 'json'
  }
}
