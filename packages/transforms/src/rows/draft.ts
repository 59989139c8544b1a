import { MAX_COLUMNS, say, type ColumnSchema, type TableSchema } from '@penstock/core'
import { followingTable, renamed } from '../derive.ts'
import { columnAt, fault, nameTaken, type Span } from '../faults.ts'
import { slotsOf } from '../made.ts'
import type { Path, RowOutput, Step } from '../step.ts'
import type { Op, Slot } from './ops.ts'

export interface Field {
  readonly column: ColumnSchema
  readonly slot: Slot
  /** The input's column that it holds unchanged. */
  readonly carries?: string
}

export function renamedField(field: Field, name: string): Field {
  return { ...field, column: renamed(field.column, name) }
}

/** A row-wise step's result while it is being put together. It starts as the input. */
export class RowDraft {
  readonly step: Step
  readonly input: TableSchema
  readonly ops: Op[] = []
  fields: Field[]

  constructor(step: Step) {
    const { table } = step.inputs[0]!
    const slots = slotsOf(table)
    this.step = step
    this.input = table.schema
    this.fields = table.schema.columns.map((column) => ({
      column,
      slot: slots.get(column.name)!,
      carries: column.name,
    }))
  }

  get columns(): ColumnSchema[] {
    return this.fields.map(({ column }) => column)
  }

  /** The one that the setting at `path` names. */
  field(path: Path, name: string, span?: Span): Field {
    const { columns } = this
    return this.fields[columns.indexOf(columnAt(this.step, path, { name: this.input.name, columns }, name, span))]!
  }

  has(name: string): boolean {
    return this.fields.some(({ column }) => column.name === name)
  }

  /** In the place of the field of its name, or else last. */
  put(field: Field): void {
    const place = this.fields.findIndex(({ column }) => column.name === field.column.name)
    this.fields[place < 0 ? this.fields.length : place] = field
  }

  /** Its name, which is the setting at `path`, must be new or that of the field that it is made from. */
  add(path: Path, field: Field, from?: Field): void {
    const { name } = field.column
    if (this.has(name) && !this.fields.some((own) => own === from && own.column.name === name))
      throw nameTaken(this.step, path, name)
    this.put(field)
  }

  finish(amend: (schema: TableSchema) => Partial<TableSchema> = () => ({})): RowOutput {
    const { fields } = this
    if (fields.length > Math.max(MAX_COLUMNS, this.input.columns.length)) {
      const message = say(
        `A table may have at most ${MAX_COLUMNS} columns.`,
        `一张表最多只能有 ${MAX_COLUMNS} 个字段。`,
      )
      throw fault(this.step, [], message, say('Drop some first.', '请先删除部分字段。'))
    }
    const carried = new Map(
      fields.flatMap(({ column, carries }) => (carries === undefined ? [] : [[column.name, carries]])),
    )
    const schema = followingTable(this.input, this.columns, carried)
    const slots = new Map(fields.map(({ column, slot }) => [column.name, slot]))
    return { schema: { ...schema, ...amend(schema) }, carried, plan: { ops: [...this.ops], slots } }
  }
}
