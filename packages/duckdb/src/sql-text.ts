import type { LogicalType } from '@penstock/core'

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** A NUL would end the statement early, so it is spelt out. */
export function quoteText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`
  return text.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted
}

const INTEGERS = { 8: 'TINYINT', 16: 'SMALLINT', 32: 'INTEGER', 64: 'BIGINT' }
const CLOCKS = { time: 'TIME', timestamp: 'TIMESTAMP', instant: 'TIMESTAMPTZ' }

function spell(type: LogicalType, bits: string): string {
  switch (type.kind) {
    case 'int':
      return (type.unsigned ? 'U' : '') + INTEGERS[type.bits]
    case 'float':
      return type.bits === 32 ? 'FLOAT' : 'DOUBLE'
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`
    case 'text':
    case 'numeric':
      return 'VARCHAR'
    case 'binary':
      return 'BLOB'
    case 'bits':
      return bits
    case 'time':
    case 'timestamp':
    case 'instant':
      return CLOCKS[type.kind] + (type.precision > 6 ? '_NS' : '')
    case 'duration':
      return 'INTERVAL'
    case 'boolean':
    case 'date':
    case 'json':
    case 'uuid':
      return type.kind.toUpperCase()
    case 'array':
      return `${spell(type.element, bits)}[]`
    case 'map':
      return `MAP(${spell(type.key, bits)}, ${spell(type.value, bits)})`
    case 'struct':
      return `STRUCT(${type.fields.map((field) => `${quoteName(field.name)} ${spell(field.type, bits)}`).join(', ')})`
  }
}

/** The type that a column has in a query. */
export function sqlType(type: LogicalType): string {
  return spell(type, 'BIT')
}

/** The type in which a result is read: bits leave as their digits. */
export function outgoingType(type: LogicalType): string {
  return spell(type, 'VARCHAR')
}
