// One read: which files and parts may hold its rows, and those rows.
import { findByName, PenstockError, rowsWhere, say, takeRows } from '@penstock/core'
import type { Batch, ColumnSchema, ReadRequest, TableSchema } from '@penstock/core'
import { Condition } from './conditions.ts'
import { valueOf } from './fit-column.ts'
import type { DataFile, PartitionTest } from './host.ts'
import { spanByName, type TableFile } from './table-file.ts'

/** A file, or a run of its parts. */
export interface Piece {
  readonly file: DataFile
  readonly parts?: readonly [from: number, below: number]
}

export class Selection {
  readonly table: TableSchema
  /** Those asked for, then the one to order by. */
  readonly columns: readonly ColumnSchema[]
  private readonly conditions: readonly Condition[]

  constructor({ relation, columns, where = [], descendingBy }: ReadRequest) {
    this.table = relation.schema
    const ordering = descendingBy === undefined ? [] : [descendingBy]
    this.columns = [...columns, ...ordering].map((name) => this.columnOf(name))
    this.conditions = [...where, ...ordering.map((column) => ({ column }))].map(
      (range) => new Condition(range, this.columnOf(range.column)),
    )
  }

  readonly wantsPartition: PartitionTest = (values) =>
    this.conditions.every((condition) => {
      const { name, type } = condition.column
      const level = this.table.partitionKeys?.indexOf(name) ?? -1
      const text = values[level]
      const value = text === undefined ? undefined : valueOf(text, type)
      return !value || condition.rowTest(value)(0)
    })

  wantsFile(file: DataFile): boolean {
    const mayPass = (condition: Condition): boolean => {
      const span = spanByName(file, condition.column)
      return !span || condition.mayPass(span)
    }
    return this.wantsPartition(file.values) && this.conditions.every(mayPass)
  }

  partsOf(opened: TableFile, [from, below] = [0, Infinity] as NonNullable<Piece['parts']>): number[] {
    const mayPass = (part: number): boolean =>
      this.conditions.every((condition) => condition.mayPass(opened.spanOf(condition.column, part)))
    const { parts } = opened.reader
    return rowsWhere(parts.length, (part) => part >= from && part < below && parts[part]!.rows !== 0 && mayPass(part))
  }

  /** What `pick` must be given: `columns`, then those that are tested. */
  get needed(): ColumnSchema[] {
    return [...this.columns, ...this.conditions.map(({ column }) => column)]
  }

  /** A row that could not be read may be one of those wanted, so it is kept, to be rejected. */
  pick(batch: Batch): Batch | undefined {
    const { columns, conditions } = this
    const wanted = { ...batch, columns: batch.columns.slice(0, columns.length) }
    const tests = conditions.map((condition, i) => condition.rowTest(batch.columns[columns.length + i]!))
    const passes = (row: number): boolean => tests.every((test) => test(row)) || batch.unreadable?.has(row) === true
    const rows = tests.length > 0 ? rowsWhere(batch.length, passes) : undefined
    if (!rows || rows.length === batch.length) return wanted
    return rows.length > 0 ? takeRows(wanted, rows) : undefined
  }

  async *rowsOf(opened: TableFile, parts: readonly number[]): AsyncGenerator<Batch> {
    for await (const batch of opened.read(this.needed, parts)) {
      const picked = this.pick(batch)
      if (picked) yield picked
    }
  }

  private columnOf(name: string): ColumnSchema {
    const column = findByName(this.table.columns, name)
    if (column) return column
    const table = this.table.name
    throw new PenstockError('not-found', say(`"${table}" has no column "${name}".`, `“${table}”中没有字段“${name}”。`))
  }
}
