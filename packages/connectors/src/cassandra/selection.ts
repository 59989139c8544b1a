// A table as its source options present it: some of its columns, and their write times.
import { listNames, PenstockError, say, type ColumnSchema, type TableSchema } from '@penstock/core'
import { quoteName, resolveName } from './cql.ts'
import { detailsOf, keyOf, type Details } from './details.ts'
import type { SourceOptions } from './manifest.ts'
import { columnOf, isMultiCell, scalar, typeOf } from './types.ts'

export const WRITE_TIME = '_writetime'

interface Selected {
  readonly column: ColumnSchema
  readonly selectors?: readonly string[]
}

function writeTimeOf(column: ColumnSchema): string {
  return `${isMultiCell(typeOf(column)) ? 'maxwritetime' : 'writetime'}(${quoteName(column.name)})`
}

function timedColumns(table: TableSchema): ColumnSchema[] {
  const key = keyOf(detailsOf(table))
  return table.columns.filter(({ name }) => !key.includes(name))
}

function select(table: TableSchema, given: string): Selected[] {
  if (given === '*') return table.columns.map((column) => ({ column }))
  const names = table.columns.map(({ name }) => name)
  const call = resolveName(names, given) ? null : /^(writetime|ttl)\s*\(\s*(.+?)\s*\)$/is.exec(given)
  const wanted = call?.[2] ?? given
  const column = table.columns.find(({ name }) => name === resolveName(names, wanted))
  if (!column) {
    throw new PenstockError(
      'not-found',
      say(`"${table.name}" has no column "${wanted}".`, `“${table.name}”中没有列“${wanted}”。`),
      say(`Its columns are: ${listNames(names, 30)}.`, `现有的列：${listNames(names, 30)}。`),
    )
  }
  if (!call) return [{ column }]
  if (!timedColumns(table).includes(column)) {
    throw new PenstockError(
      'invalid',
      say(`"${column.name}" is in the key, so it has no ${call[1]}.`, `“${column.name}”是主键列，没有 ${call[1]}。`),
      say('Choose a column outside the key.', '请选择非主键列。'),
    )
  }
  if (call[1]!.toLowerCase() === 'writetime') {
    const micros = { ...columnOf(`writetime(${column.name})`, scalar('bigint'), true), epochMicros: true }
    return [{ column: micros, selectors: [writeTimeOf(column)] }]
  }
  const type = isMultiCell(typeOf(column)) ? { kind: 'list' as const, parts: [scalar('int')] } : scalar('int')
  return [{ column: columnOf(`ttl(${column.name})`, type, true), selectors: [`ttl(${quoteName(column.name)})`] }]
}

function rowWriteTime(table: TableSchema): Selected {
  const type = { kind: 'instant', precision: 6, ticks: true } as const
  const column = { name: WRITE_TIME, type, nativeType: 'bigint', nullable: true }
  return { column, selectors: timedColumns(table).map(writeTimeOf) }
}

export function selectedTable(table: TableSchema, { column: wanted = ['*'], writeTime }: SourceOptions): TableSchema {
  const all = [...wanted.flatMap((given) => select(table, given)), ...(writeTime ? [rowWriteTime(table)] : [])]
  // Of two with one name, the later stays in the place of the first.
  const selected = [...new Map(all.map((each) => [each.column.name, each])).values()]
  const has = (name: string): boolean => selected.some(({ column }) => column.name === name)
  const own = detailsOf(table)
  const key = keyOf(own).every(has) ? keyOf(own) : []
  const mayBeNull = own.statics.length > 0
  const details: Details = {
    ...own,
    computed: selected.flatMap(({ column, selectors }) => (selectors ? [[column.name, selectors] as const] : [])),
  }
  return {
    ...table,
    columns: selected.map(({ column }) => column),
    primaryKey: mayBeNull ? [] : key,
    uniqueKeys: mayBeNull && key.length > 0 ? [key] : [],
    indexed: table.indexed.filter(has),
    details,
  }
}
