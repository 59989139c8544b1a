// A batch's rows as the values of prepared statements.
import { PenstockError, rowTexts, say, type Batch, type Cells, type Localized, type TableSchema } from '@penstock/core'
import { nameList, quoteName } from '../cql.ts'
import { detailsOf, tableCql } from '../details.ts'
import { typeOf } from '../types.ts'
import { cellAt, encodeColumn, joinCells } from './encode.ts'

const MOST_SHOWN_CHARACTERS = 80

export function insertCql(table: TableSchema, columns: readonly string[], ttl: number | undefined): string {
  const marks = columns.map(() => '?').join(', ')
  return `INSERT INTO ${tableCql(table)} (${nameList(columns)}) VALUES (${marks})${ttl === undefined ? '' : ` USING TTL ${ttl}`}`
}

/** Its values are those of the key. */
export function oneRowCql(table: TableSchema, key = table.primaryKey): string {
  return `FROM ${tableCql(table)} WHERE ${key.map((name) => `${quoteName(name)} = ?`).join(' AND ')}`
}

/** Fails as `rejected` if Cassandra cannot hold a value, before any row is sent. */
export class EncodedRows {
  readonly length: number
  private readonly table: TableSchema
  private readonly names: readonly string[]
  private readonly batch: Batch
  private readonly cells: readonly Cells[]

  constructor(table: TableSchema, names: readonly string[], batch: Batch) {
    this.length = batch.length
    this.table = table
    this.names = names
    this.batch = batch
    this.cells = names.map((name, i) => {
      const column = table.columns.find((each) => each.name === name)!
      return encodeColumn(batch.columns[i]!, typeOf(column), (row, { en, zh }) => {
        const { nativeType } = column
        throw this.rejection(row, say(`"${name}" (${nativeType}) ${en}.`, `“${name}”（${nativeType}）的值${zh}。`))
      })
    })
  }

  rejection(row: number, { en, zh }: Localized, remedy?: Localized): PenstockError {
    const { primaryKey } = this.table
    const columns = primaryKey.map((name) => this.batch.columns[this.names.indexOf(name)]!)
    const [texts] = rowTexts({ length: this.length, columns }, [row])
    const key = primaryKey
      .map((name, i) => `${name}=${texts![i]?.slice(0, MOST_SHOWN_CHARACTERS).toWellFormed() ?? 'NULL'}`)
      .join(', ')
    return new PenstockError(
      'rejected',
      say(`Row (${key}): ${en}`, `行（${key}）：${zh}`),
      remedy ?? say('Correct the value, or give the column another type.', '请修正该值，或为该列选择其他类型。'),
    )
  }

  isNull(name: string, row: number): boolean {
    return this.cellsOf(name).lengths[row]! < 0
  }

  /** `absent` is what stands for NULL. */
  values(names: readonly string[], absent?: number): Cells {
    return joinCells(
      names.map((name) => this.cellsOf(name)),
      this.length,
      absent,
    )
  }

  /** The bytes that a partition's token comes from. Each part of a composite key has its length before it, and a zero after. */
  routingKey(row: number): Buffer {
    const parts = detailsOf(this.table).partitionKey.map((name) => cellAt(this.cellsOf(name), row))
    if (parts.length === 1) return Buffer.from(parts[0]!)
    return Buffer.concat(
      parts.flatMap((part) => [Uint8Array.of(part.length >> 8, part.length), part, Uint8Array.of(0)]),
    )
  }

  private cellsOf(name: string): Cells {
    return this.cells[this.names.indexOf(name)]!
  }
}
