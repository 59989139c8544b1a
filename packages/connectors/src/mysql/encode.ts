// Columns to the text of LOAD DATA or of an INSERT. Both send the same text, and convert it by the same SQL.
import { makeColumn, retype, toTextColumn, viewOf, type Batch, type Column, type ColumnSchema } from '@penstock/core'
import { escapeTable, joinRows, TAB_SEPARATED, type RowSyntax, type Wrapping } from '../sql/delimited.ts'
import { quote } from './text.ts'
import { baseName, isGeometry, LONGITUDE_FIRST } from './types.ts'

const TUPLES: RowSyntax = {
  rowStart: '(',
  separator: ',',
  rowEnd: '),',
  nullText: 'NULL',
  escapes: escapeTable({ '\\': '\\', "'": "'", '\0': '0' }),
}

/** SQL around a value's text. A geometry needs its text twice, so it is handled where it is used. */
function conversionOf(column: ColumnSchema): Wrapping | undefined {
  if (column.type.kind === 'bits') return ['cast(conv(', ', 2, 10) as unsigned)']
  // As text, 0 would mean the year 2000.
  return baseName(column.nativeType) === 'year' ? ['cast(', ' as signed)'] : undefined
}

/** SQL that only MariaDB reads. */
const onMariaDb = (sql: string): string => `/*M! ${sql} */`

function geometryFrom(text: string): string {
  const srid = `if(${text} like 'SRID=%', cast(substring_index(substring(${text}, 6), ';', 1) as unsigned), 0)`
  // MariaDB does not read the brackets that others put around each point of a MULTIPOINT.
  const unbracket = onMariaDb(`, '(?<=[(,]) ?[(]([^(),]+)[)]', concat(char(92 using ascii), '1'))`)
  const shape = `${onMariaDb('regexp_replace(')} substring_index(${text}, ';', -1) ${unbracket}`
  // For text that it cannot read it gives NULL, with no warning. Offered the text instead, the column refuses it.
  return `${onMariaDb('coalesce(')} st_geomfromtext(${shape}, ${srid} ${LONGITUDE_FIRST}) ${onMariaDb(`, cast(${text} as binary))`)}`
}

/** The shortest text of the largest FLOAT is above it, and the server refuses that; a double's text is exact. */
function widenFloats(column: Column): Column {
  const from = viewOf(column.data)
  const values = Float64Array.from({ length: column.length }, (_, row) => from.getFloat32(row * 4, true))
  return makeColumn({ ...column, type: { kind: 'float', bits: 64 }, data: new Uint8Array(values.buffer) })
}

function inputText(column: Column): Column {
  const { type } = column
  if (type.kind === 'float' && type.bits === 32) return toTextColumn(widenFloats(column))
  // The session is in UTC while it loads instants.
  return toTextColumn(type.kind === 'instant' ? retype(column, { ...type, kind: 'timestamp' }) : column)
}

export function loadDataStatement(table: string, columns: readonly ColumnSchema[]): string {
  const assignments: string[] = []
  const targets = columns.map((column, i) => {
    const { kind } = column.type
    const variable = `@value_${i}`
    const asText = `convert(${variable} using utf8mb4)`
    const conversion = conversionOf(column)
    // The stream is declared binary, so text for a column in any other character set must be converted.
    const isForeignText =
      kind === 'json' || kind === 'uuid' || (kind === 'text' && !column.collation?.startsWith('utf8mb4'))
    let expression = isForeignText ? asText : conversion?.join(variable)
    if (isGeometry(column)) expression = geometryFrom(asText)
    if (expression === undefined) return quote(column.name)
    assignments.push(`${quote(column.name)} = ${expression}`)
    return variable
  })
  const set = assignments.length > 0 ? ` set ${assignments.join(', ')}` : ''
  return `load data local infile 'penstock' into table ${table} character set binary (${targets.join(', ')})${set}`
}

export function encodeLoadData(batch: Batch): Buffer {
  const columns = batch.columns.map((column) => (column.type.kind === 'binary' ? column : inputText(column)))
  return joinRows(columns, TAB_SEPARATED)
}

export function insertStatement(table: string, columns: readonly ColumnSchema[], batch: Batch): string {
  const wrappings = columns.map((column, i): Wrapping => {
    // Canonical bytes are \x and hex digits.
    if (column.type.kind === 'binary') return ["unhex(substring('", "', 3))"]
    if (isGeometry(column)) return [`(select ${geometryFrom(`text_${i}`)} from (select '`, `' as text_${i}) as given)`]
    const [before, after] = conversionOf(column) ?? ['', '']
    return [`${before}'`, `'${after}`]
  })
  const tuples = joinRows(batch.columns.map(inputText), TUPLES, wrappings)
  const names = columns.map(({ name }) => quote(name)).join(', ')
  return `insert into ${table} (${names}) values ${tuples.toString('utf8', 0, tuples.length - 1)}`
}
