import duckdb, { type Appender, type DataChunk } from '@duckdb/node-bindings'
import type { Batch, Column } from '@penstock/core'
import { sliceColumn } from '@penstock/formats/columnar/rows'
import { pack, storedType } from './carried.ts'
import type { Connection } from './connection.ts'
import type { Field, SqlTable } from './contract.ts'
import { sortError } from './errors.ts'
import { quoteName, sqlType } from './sql-text.ts'
import { StringHeap } from './vectors/memory.ts'
import { writeVector } from './vectors/write.ts'

const VECTOR_ROWS = duckdb.vector_size()

export function createTable({ name, fields }: SqlTable): string {
  const columns = fields.map((field) => `${quoteName(field.name)} ${sqlType(storedType(field))}`)
  return `CREATE OR REPLACE TEMP TABLE ${quoteName(name)} (${columns.join(', ')})`
}

/** Appends batches to a table that `createTable` made. */
export class TableWriter {
  private readonly connection: Connection
  private readonly fields: readonly Field[]
  private readonly appender: Appender
  private readonly chunk: DataChunk
  private readonly heap = new StringHeap()

  constructor(connection: Connection, { name, fields }: SqlTable) {
    this.connection = connection
    this.fields = fields
    this.appender = duckdb.appender_create_ext(connection.handle, 'temp', 'main', name)
    this.chunk = duckdb.create_data_chunk(fields.map((_, i) => duckdb.appender_column_type(this.appender, i)))
  }

  /** A column of another type or length would be copied past the end of its vector. */
  private storedColumns({ length, columns }: Batch): Column[] {
    return this.fields.map((field, i) => {
      const column = columns[i]
      if (column?.length !== length || sqlType(column.type) !== sqlType(field.type)) {
        throw new Error(`The batch does not fit the column ${field.name}`)
      }
      return field.carried ? pack(column) : column
    })
  }

  private appendChunks(columns: readonly Column[]): void {
    const { chunk, heap } = this
    const { length } = columns[0]!
    for (let start = 0; start < length; start += VECTOR_ROWS) {
      const end = Math.min(start + VECTOR_ROWS, length)
      for (const [i, column] of columns.entries()) {
        writeVector(duckdb.data_chunk_get_vector(chunk, i), sliceColumn(column, start, end), heap)
      }
      duckdb.data_chunk_set_size(chunk, end - start)
      duckdb.append_data_chunk(this.appender, chunk)
      duckdb.data_chunk_reset(chunk)
      heap.release()
    }
  }

  append(batches: readonly Batch[]): void {
    const { chunk, appender } = this
    this.connection.checkOpen()
    const stored = batches.map((batch) => this.storedColumns(batch))
    try {
      for (const columns of stored) this.appendChunks(columns)
      duckdb.appender_flush_sync(appender)
    } catch (error) {
      duckdb.data_chunk_reset(chunk)
      duckdb.appender_clear(appender)
      throw sortError(error)
    }
  }
}
